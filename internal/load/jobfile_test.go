package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func readJobText(t *testing.T, text string) (Job, error) {
	path := filepath.Join(t.TempDir(), "job.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadJob(path)
}

func TestAJobAsWindowsSavesIt(t *testing.T) {
	if job, err := readJobText(t, "\uFEFF{\r\n\"Options\": {\"workers\": 4}\r\n}\r\n\r\n"); err != nil || job.Options.Workers != 4 {
		t.Error(job, err)
	}
}

func TestABadJobIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"job.json is not a job: it is empty":                    " \n",
		"job.json:2: this is not a job: invalid character":      "{\n\"options\": {workers: 1}}",
		"job.json:3: this is not a job: options.workers cannot": "{\n\"options\":\n{\"workers\": \"4\"}}",
		`job.json is not a job: unknown field "wrokers"`:        `{"options": {"wrokers": 4}}`,
		"unexpected EOF":         `{"options": {`,
		"duplicate":              `{"options": {"workers": 4, "workers": 8}}`,
		"more follows":           `{} {}`,
		"nests more than 128":    strings.Repeat("[", 200),
		"more than 20000 object": "[" + strings.Repeat("{},", maxJobObjects+1),
		"more than 1000 queries": `{"pool": {"parts": [{"queries": [` + strings.Repeat("{},", maxJobQueries) + "{}]}]}}",
	} {
		if _, err := readJobText(t, text); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
