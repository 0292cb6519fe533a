package plan

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// Dump writes the plan as a file that says the same without the command line.
// Every setting is there with its description; those left at their defaults are comments.
func (p *Plan) Dump(w io.Writer, schema Schema) error {
	d := dumper{schema: schema, unexpanded: p.unexpanded}
	d.line("# Run this plan with: benchgraph run --plan FILE")
	d.line("# A setting comes from the benchmark entry, else the target entry, else the command line, else these defaults.")
	d.line("# A number can be a list or {from: 1, to: 9, step: 2}; any value can be $VARIABLE.")
	d.line("version: %d", formatVersion)
	d.line("\ndefaults:")
	defaults := merge(p.Defaults, p.CommandLine)
	for _, flag := range schema.all() {
		d.line("  # %s", strings.ReplaceAll(flag.(cli.DocGenerationFlag).GetUsage(), "`", ""))
		if !d.setting("  ", flag, defaults) {
			d.line("%s", strings.TrimRight(fmt.Sprintf("  # %s: %s", nameOf(flag), shownDefault(flag)), " "))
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
	text       strings.Builder
}

func (d *dumper) line(format string, args ...any) {
	fmt.Fprintf(&d.text, format+"\n", args...)
}

func (d *dumper) entry(settings Settings) {
	for _, flag := range d.schema.all() {
		d.setting("    ", flag, settings)
	}
}

// setting writes a flag's value and reports whether it has one.
func (d *dumper) setting(indent string, flag cli.Flag, settings Settings) bool {
	written := false
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		flagName, key := splitName(name)
		switch {
		case flagName != nameOf(flag):
			continue
		case key == "":
			d.line("%s%s: %s", indent, name, d.value(flag, name, settings[name]))
		default:
			if !written {
				d.line("%s%s:", indent, flagName)
			}
			d.line("%s  %s: %s", indent, quote(key), d.value(flag, name, settings[name]))
		}
		written = true
	}
	return written
}

func (d *dumper) value(flag cli.Flag, name string, value Value) string {
	spell := func(text string) string {
		if written, ok := d.unexpanded[text]; ok && d.schema.IsSecret != nil && d.schema.IsSecret(name, text) {
			return strconv.Quote(written)
		}
		// The plan may be saved in any directory.
		return quote(d.schema.anchor(flag, text, "."))
	}
	if len(value.Texts) == 1 && !d.schema.repeats(flag) {
		return spell(value.Texts[0])
	}
	return list(value.Texts, spell)
}

func shownDefault(flag cli.Flag) string {
	if _, ok := flag.(*cli.BoolFlag); ok {
		return "false"
	}
	return defaultText(flag)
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
