package cliargs

import (
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func normalise(line string) (string, error) {
	flags := []cli.Flag{
		&cli.IntFlag{Name: "num-workers", Aliases: []string{"num-threads"}}, &cli.IntFlag{Name: "seed"}, &cli.StringFlag{Name: "seed-file"},
		&cli.BoolFlag{Name: "use-ssl"}, &cli.BoolFlag{Name: "import"}, &cli.BoolFlag{Name: "no-import"},
		&cli.StringSliceFlag{Name: "mix"}, &cli.StringSliceFlag{Name: "set"},
	}
	out, err := Normalise(strings.Fields(line), flags, Syntax{Lists: []List{
		{Name: "mix", Join: true, Accepts: func(word string) bool { return word[0] <= '9' }},
		{Name: "set", Accepts: func(word string) bool { return strings.Contains(word, "=") }},
	}})
	return strings.Join(out, "|"), err
}

func TestCommandLinesAreNormalised(t *testing.T) {
	for line, want := range map[string]string{
		"":                                 "",
		"a -num_workers 4 b --use_ssl c":   "--num-workers=4|--use-ssl|--|a|b|c",
		"--num 4 --seed=-1 --seed -2":      "--num-workers=4|--seed=-1|--seed=-2",
		"--nouse_ssl --no-import -h":       "--use-ssl=false|--no-import|--help",
		"--use-ssl=False --seed-file= -":   "--use-ssl=False|--seed-file=|--|-",
		"--mix 5 30 70 pokec --mix=1 2":    "--mix=5 30 70|--mix=1 2|--|pokec",
		"--set a=1 b_c=x=y pokec --seed 1": "--set=a=1|--set=b_c=x=y|--seed=1|--|pokec",
		"--mix 1 -- 2 --seed":              "--mix=1|--|2|--seed",
	} {
		if got, err := normalise(line); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestMistakesAreInputErrors(t *testing.T) {
	for line, want := range map[string]string{
		"--num-wrokers 4":  "did you mean --num-workers?",
		"--see 1":          "could be any of --seed, --seed-file",
		"--seed":           "--seed needs a value",
		"--seed --use-ssl": "--seed needs a value",
		"--noseed":         "unknown flag",
		"---":              "unknown flag",
	} {
		if _, err := normalise(line); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}
