package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

const separator = " · "

func plain(text string) string { return phrase.Plain(text) }

// plainLines is plain for text that keeps its lines.
func plainLines(text string) []string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(plain(line), " ")
	}
	return lines
}

// known leaves out the parts that are empty.
func known(parts ...string) []string {
	return filtered(parts, func(s string) bool { return s != "" })
}

func joinKnown(separator string, parts ...string) string {
	return strings.Join(known(parts...), separator)
}

// some lists a few names and counts the rest.
func some(names []string) string {
	if len(names) <= namedSubjects+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namedSubjects], ", "), len(names)-namedSubjects)
}

// bareFigure writes a metric's value without the "/s" that a heading makes needless.
func bareFigure(metric results.Metric, value float64) string {
	return strings.TrimSuffix(metric.Format(value), "/s")
}

// countRange writes "5 runs" or "3 to 5 runs", or nothing without counts.
func countRange(counts []int, noun string) string {
	if len(counts) == 0 {
		return ""
	}
	fewest, most := slices.Min(counts), slices.Max(counts)
	return when(fewest < most, phrase.Grouped(fewest)+" to ") + phrase.Counted(most, noun)
}

// ifAny returns the phrase unless n is zero.
func ifAny[N int | int64 | float64](n N, phrase string) string {
	if n == 0 {
		return ""
	}
	return phrase
}

func when(condition bool, phrase string) string {
	if condition {
		return phrase
	}
	return ""
}

func signedPercent(fraction float64) string {
	text := phrase.Percent(fraction)
	return when(fraction > 0 && text != "0%", "+") + text
}

func moment(t time.Time) string { return when(!t.IsZero(), t.UTC().Format("2006-01-02 15:04 UTC")) }

// shellCommand quotes a command so that a POSIX shell runs it with these very arguments.
func shellCommand(args []string) string {
	bare := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	quoted := slices.Clone(args)
	for i, arg := range args {
		if !bare.MatchString(arg) {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
