// Package cliargs declares settings with the fields that they fill, and rewrites a command line,
// as people write it for Python's argparse or for gflags, into the strict form that urfave/cli parses.
package cliargs

import (
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// A List is a flag that takes several space-separated values.
type List struct {
	// Name is the flag's first name.
	Name string
	// Accepts, when set, says whether a further word is a value; the first that is not ends the list.
	// Without it, only the next flag or "--" does.
	Accepts func(word string) bool
	// Join passes the values of one occurrence as one, with spaces between them, so that a flag
	// can repeat. Without it, each value is an occurrence of its own.
	Join bool
}

// A Syntax is what a command's flags do not say about how they are written.
type Syntax struct {
	Lists []List
	// Later names flags that came after a release. A prefix that meant another flag then still means that one.
	Later []string
}

// Normalise returns the arguments of one command (without its name) as flags in the form
// --name=value, followed by "--" and the operands if there are any.
//
// Flags may stand anywhere, with one dash or two, with _ for -, or cut to a unique prefix.
// A switch can be turned off as --noname or --no-name. -h, --help and --help-all are always known.
func Normalise(args []string, flags []cli.Flag, syntax Syntax) ([]string, error) {
	p := parser{rest: args, Syntax: syntax, flags: map[string]cli.Flag{}}
	for _, flag := range slices.Concat([]cli.Flag{cli.HelpFlag, &cli.BoolFlag{Name: helpAllFlag}}, flags) {
		for _, name := range flag.Names() {
			p.flags[dashed(name)] = flag
		}
	}
	var operands []string
	for len(p.rest) > 0 {
		switch word := p.pop(); {
		case word == "--":
			operands, p.rest = append(operands, p.rest...), nil
		case !isFlag(word):
			operands = append(operands, word)
		default:
			if err := p.flag(word); err != nil {
				return nil, err
			}
		}
	}
	if len(operands) == 0 {
		return p.out, nil
	}
	return slices.Concat(p.out, []string{"--"}, operands), nil
}

type parser struct {
	rest  []string
	out   []string
	flags map[string]cli.Flag
	Syntax
}

func (p *parser) pop() string {
	word := p.rest[0]
	p.rest = p.rest[1:]
	return word
}

func (p *parser) flag(word string) error {
	spelt, value, attached := strings.Cut(strings.TrimLeft(word, "-"), "=")
	spelt = dashed(spelt)
	if negated := p.negated(spelt); negated != nil && !attached {
		p.emit(negated, "false")
		return nil
	}
	flag, err := p.find(spelt)
	if err != nil {
		return err
	}
	switch {
	case attached:
	case isSwitch(flag):
		p.out = append(p.out, "--"+flag.Names()[0])
		return nil
	case len(p.rest) == 0 || strings.HasPrefix(p.rest[0], "--"):
		return fault.Input("--%s needs a value", flag.Names()[0])
	default:
		value = p.pop()
	}
	for _, v := range p.values(flag, value) {
		p.emit(flag, v)
	}
	return nil
}

// values returns a flag's first value together with those that follow it, if it is a list.
func (p *parser) values(flag cli.Flag, first string) []string {
	values := []string{first}
	i := slices.IndexFunc(p.Lists, func(l List) bool { return l.Name == flag.Names()[0] })
	if i < 0 {
		return values
	}
	list := p.Lists[i]
	for len(p.rest) > 0 && !isFlag(p.rest[0]) && (list.Accepts == nil || list.Accepts(p.rest[0])) {
		values = append(values, p.pop())
	}
	if list.Join {
		return []string{strings.Join(values, " ")}
	}
	return values
}

func (p *parser) emit(flag cli.Flag, value string) {
	p.out = append(p.out, "--"+flag.Names()[0]+"="+value)
}

// negated returns the switch that name turns off, unless name is a flag itself.
func (p *parser) negated(name string) cli.Flag {
	rest, found := strings.CutPrefix(name, "no")
	if flag := p.flags[strings.TrimPrefix(rest, "-")]; found && p.flags[name] == nil && flag != nil && isSwitch(flag) {
		return flag
	}
	return nil
}

func (p *parser) find(name string) (cli.Flag, error) {
	if flag := p.flags[name]; flag != nil {
		return flag, nil
	}
	var known, matches, released []string
	// A hidden flag is a visible one with a suffix, so it would make every prefix of that ambiguous.
	for _, visible := range []bool{true, false} {
		if len(matches) > 0 {
			break
		}
		for _, candidate := range slices.Sorted(maps.Keys(p.flags)) {
			flag := p.flags[candidate]
			if flag.(cli.VisibleFlag).IsVisible() != visible {
				continue
			}
			known = append(known, "--"+candidate)
			if name == "" || !strings.HasPrefix(candidate, name) || slices.ContainsFunc(matches, func(m string) bool { return p.flags[m] == flag }) {
				continue
			}
			matches = append(matches, candidate)
			if candidate != helpAllFlag && !slices.Contains(p.Later, candidate) {
				released = append(released, candidate)
			}
		}
	}
	switch {
	case len(matches) == 0:
		return nil, fault.Input("unknown flag --%s: %s", name, suggest.Hint("--"+name, known))
	case len(matches) == 1:
		return p.flags[matches[0]], nil
	case len(released) == 1:
		return p.flags[released[0]], nil
	}
	return nil, fault.Input("--%s could be any of --%s", name, strings.Join(matches, ", --"))
}

// Plain keeps help from saying of every switch that it is off by default.
func Plain(flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		if off, ok := flag.(*cli.BoolFlag); ok && !off.Value {
			off.DisableDefaultText = true
		}
	}
	return flags
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

// isFlag is false for "-", which names standard input, and for negative numbers.
func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')
}

func isSwitch(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && !documented.TakesValue()
}
