package plan

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/secret"
)

// Dump writes the plan as a file that says the same without the command line.
// Every setting is there with its description; those left at their defaults are comments.
func (p *Plan) Dump(w io.Writer, schema Schema) error {
	d := dumper{schema: schema, unexpanded: p.unexpanded, variables: map[string]int{}}
	d.line("# Run this plan with: benchgraph run --plan FILE")
	d.line("# A setting comes from the benchmark entry, else the target entry, else the command line, else these defaults.")
	d.line("# A number can be a list or {from: 1, to: 9, step: 2}; any value can be $VARIABLE.")
	d.line("version: %d", formatVersion)
	d.line("\ndefaults:")
	defaults := merge(p.Defaults, p.CommandLine)
	for _, flag := range schema.All() {
		d.line("  # %s", strings.ReplaceAll(flag.Usage, "`", ""))
		if !d.setting("  ", flag, defaults) {
			if flag.Kind == cliargs.Switch {
				flag.Default = "false"
			}
			d.line("  # %s", strings.TrimSpace(flag.Name+": "+flag.Default))
		}
	}
	if len(p.Targets) > 0 {
		d.line("\ntargets:")
	}
	for _, t := range p.Targets {
		d.line("  - name: %s", quote(t.Name))
		d.entry(t.Settings)
	}
	d.line("\nbenchmarks:")
	for _, b := range p.Benchmarks {
		d.line("  - select: %s", list(b.Selectors, quote))
		if len(b.Targets) > 0 {
			d.line("    targets: %s", list(b.Targets, quote))
		}
		d.entry(b.Settings)
	}
	_, err := io.WriteString(w, d.text.String())
	return err
}

type dumper struct {
	schema     Schema
	unexpanded map[string]string
	// variables has the number of each secret that is written as a variable of the dump's making.
	variables map[string]int
	text      strings.Builder
}

func (d *dumper) line(format string, args ...any) {
	fmt.Fprintf(&d.text, format+"\n", args...)
}

func (d *dumper) entry(settings Settings) {
	for _, flag := range d.schema.All() {
		d.setting("    ", flag, settings)
	}
}

// setting writes a flag's value and reports whether it has one.
func (d *dumper) setting(indent string, flag cliargs.Setting, settings Settings) bool {
	names := settings.namesOf(flag.Name)
	for i, name := range names {
		_, key := splitName(name)
		spell := func(text string) string { return d.spell(&flag, key, text) }
		value := list(settings[name].Texts, spell)
		if len(settings[name].Texts) == 1 && flag.Kind != cliargs.Repeated {
			value = spell(settings[name].Texts[0])
		}
		if key == "" {
			d.line("%s%s: %s", indent, name, value)
			continue
		}
		if i == 0 {
			d.line("%s%s:", indent, flag.Name)
		}
		d.line("%s  %s: %s", indent, quote(key), value)
	}
	return len(names) > 0
}

// spell writes a secret as the variable that it came from, or else as one that the user is to set.
func (d *dumper) spell(flag *cliargs.Setting, key, text string) string {
	if secret.Shown(cmp.Or(key, flag.Name), text) == text {
		// The plan may be saved in any directory.
		return quote(anchor(flag, text, "."))
	}
	if written, ok := d.unexpanded[text]; ok {
		return strconv.Quote(written)
	}
	d.variables[text] = cmp.Or(d.variables[text], len(d.variables)+1)
	return fmt.Sprintf("$SECRET_%d", d.variables[text])
}

func list(texts []string, spell func(string) string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = spell(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789./_-"
	if text != "" && text != "null" && text[0] != '-' && strings.Trim(text, plain) == "" {
		return text
	}
	return strconv.Quote(strings.ReplaceAll(text, "$", "$$"))
}
