package cliargs

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/terminal"
)

// The flags that every command has, as Normalise writes them.
const (
	helpFlag    = "help"
	helpAllFlag = "help-all"
)

// Help describes a command.
type Help struct {
	// Name is the command as it is typed, and Summary what it does.
	Name, Summary string
	// Usage has a line for each form of the command.
	Usage string
	// Description has a line for each paragraph. Lines after an empty one are examples, which are never wrapped.
	Description string
	Commands    []*cli.Command
	Flags       []cli.Flag
	// Common names the flags that most people need, in the spelling to show. Without any, all are shown.
	Common []string
}

// AsksForHelp says whether normalised arguments ask for help, and whether for every flag.
func AsksForHelp(args []string) (asks, all bool) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	all = slices.Contains(args, "--"+helpAllFlag)
	return all || slices.Contains(args, "--"+helpFlag), all
}

// Write prints the help at the width of w, with the common flags or with all.
func (h Help) Write(w io.Writer, all bool) error {
	page := helpPage{width: min(terminal.Width(w), terminal.PageWidth)}
	page.paragraph(0, h.Name+": "+h.Summary)
	page.heading("Usage")
	for line := range strings.SplitSeq(h.Usage, "\n") {
		page.WriteString(terminal.Paragraph("  ", line, 4, page.width))
	}
	prose, examples, _ := strings.Cut(h.Description, "\n\n")
	if prose != "" {
		page.WriteString("\n")
		page.paragraph(0, strings.ReplaceAll(prose, "\n", " "))
	}
	if examples != "" {
		page.heading("Examples")
		for line := range strings.SplitSeq(examples, "\n") {
			page.example(line)
		}
	}
	var commands []entry
	for _, c := range h.Commands {
		commands = append(commands, entry{c.Name, c.Usage})
	}
	page.list("Commands", commands)
	flags := slices.DeleteFunc(slices.Clone(h.Flags), func(f cli.Flag) bool { return !f.(cli.VisibleFlag).IsVisible() })
	if all || len(h.Common) == 0 {
		page.everyFlag(flags)
	} else {
		page.list("Flags", commonEntries(flags, h.Common))
		page.WriteString("\n")
		page.paragraph(0, fmt.Sprintf("For all %d flags: %s --%s", len(flags), h.Name, helpAllFlag))
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// An entry is a flag or a command, and what it does.
type entry struct{ name, meaning string }

// flagEntry shows a flag under some of its names.
func flagEntry(flag cli.Flag, names ...string) entry {
	spelt, meaning, _ := strings.Cut(flag.String(), "\t")
	var dashed []string
	for _, name := range names {
		dashed = append(dashed, strings.Repeat("-", min(len(name), 2))+name)
	}
	// The library writes "--name VALUE, -n VALUE", and all of that again in brackets if it can repeat.
	spelt, _, _ = strings.Cut(spelt, " [ ")
	spelt, _, _ = strings.Cut(spelt, ", -")
	_, placeholder, _ := strings.Cut(spelt, " ")
	return entry{strings.TrimSpace(strings.Join(dashed, ", ") + " " + placeholder), strings.TrimSpace(meaning)}
}

func commonEntries(flags []cli.Flag, common []string) (entries []entry) {
	for _, name := range common {
		for _, flag := range flags {
			if slices.Contains(flag.Names(), name) {
				entries = append(entries, flagEntry(flag, name))
			}
		}
	}
	return entries
}

type helpPage struct {
	strings.Builder
	width int
}

func (p *helpPage) heading(title string) { p.WriteString("\n" + title + ":\n") }

func (p *helpPage) paragraph(indent int, text string) {
	p.WriteString(terminal.Paragraph(strings.Repeat(" ", indent), text, indent, p.width))
}

// example continues a long command with backslashes before its flags, so that it can still be pasted.
func (p *helpPage) example(command string) {
	if comment, isComment := strings.CutPrefix(command, "# "); isComment {
		for _, line := range terminal.Wrap(comment, p.width-4, p.width-4) {
			p.WriteString("  # " + line + "\n")
		}
		return
	}
	const continued = ` \`
	parts := strings.Split(command, " --")
	line := "  " + parts[0]
	for _, part := range parts[1:] {
		if len(line+" --"+part+continued) > p.width {
			p.WriteString(line + continued + "\n")
			line = "   "
		}
		line += " --" + part
	}
	p.WriteString(strings.TrimRight(line, " ") + "\n")
}

func (p *helpPage) everyFlag(flags []cli.Flag) {
	var groups []string
	entries := map[string][]entry{}
	for _, flag := range flags {
		group := cmp.Or(flag.(cli.CategorizableFlag).GetCategory(), "Flags")
		if entries[group] == nil {
			groups = append(groups, group)
		}
		entries[group] = append(entries[group], flagEntry(flag, flag.Names()...))
	}
	for _, group := range groups {
		p.list(group, entries[group])
	}
}

// list sets meanings beside their names. A name that is too long for that has a line to itself.
func (p *helpPage) list(title string, entries []entry) {
	if len(entries) == 0 {
		return
	}
	const indent, gap = 2, 2
	column := 2 * (indent + gap)
	for _, e := range entries {
		if needs := indent + len(e.name) + gap; needs <= p.width*2/5 {
			column = max(column, needs)
		}
	}
	p.heading(title)
	for _, e := range entries {
		lead := strings.Repeat(" ", indent) + e.name
		if len(lead)+gap > column {
			p.WriteString(terminal.Paragraph("  ", e.name, 2*indent, p.width))
			lead = ""
		}
		p.WriteString(terminal.Paragraph(fmt.Sprintf("%-*s", column, lead), e.meaning, column, p.width))
	}
}
