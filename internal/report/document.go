// Package report shows runs, comparisons and histories to people and to other programs.
//
// For people, a subject is first laid out as a Document: a verdict followed by
// sections of tables, notes and charts. Text, Markdown and HTML each render
// that one model, so they never disagree. For programs there are JUnit XML,
// CSV, the Go benchmark format and Prometheus metrics.
//
// Names and messages come from users and servers. The model holds them as they
// are, and each renderer makes them harmless in its own syntax.
package report

// A Document is a report that has been laid out and can be rendered in several forms.
type Document struct {
	title   string
	verdict verdict
	// context is what every figure of the document shares, in a few short phrases.
	context  []string
	sections []section
	// timelines name the positions on the axes that many charts share.
	timelines [][]string
}

// A verdict is the answer that the reader came for.
type verdict struct {
	tone     tone
	headline string
	detail   string
}

// A tone says how to read a piece of text. Words always say the same, so that colour is never needed.
type tone string

const (
	neutral tone = ""
	good    tone = "good"
	bad     tone = "bad"
	warning tone = "warning"
	muted   tone = "muted"
)

// A depth is how much detail a reader must want before something is shown.
type depth int

const (
	// everywhere includes the terminal.
	everywhere depth = iota
	// inDocuments is Markdown and HTML.
	inDocuments
	// onPage is HTML alone.
	onPage
)

// A section has any of a table, notes, facts and a command. An empty one is left out.
type section struct {
	title string
	depth depth
	// folded asks Markdown to hide the section until the reader opens it.
	folded bool
	// caveats has the top of the page point to the section.
	caveats bool
	// anchor lets the charts of the page link to the section.
	anchor string
	table  table
	// longTable, if set, makes the table, and only where the section is shown.
	longTable func() table
	notes     []note
	facts     []fact
	command   string
	// panels are for the page alone.
	panels []panel
}

func (s section) empty() bool {
	return len(s.table.rows)+len(s.notes)+len(s.facts)+len(s.panels) == 0 && s.command == ""
}

// sectionsAt returns the sections that have something to show at a depth, with their tables as shown there.
func (d *Document) sectionsAt(limit depth) []section {
	var shown []section
	for _, s := range d.sections {
		if s.depth > limit {
			continue
		}
		if s.longTable != nil {
			s.table = s.longTable()
		}
		if limit < onPage {
			s.panels = nil
		}
		if s.table = s.table.at(limit); !s.empty() {
			shown = append(shown, s)
		}
	}
	return shown
}

// A note is a statement about some measurements.
type note struct {
	tone tone
	// label is a word that sorts the note, such as "failed".
	label string
	// text may have several lines, as when it quotes a server's log.
	text string
	// subjects are what the note is about. None means everything.
	subjects []string
	// similar notes differ from this one only in their figures. Only the page spells them out.
	similar []note
	// among is the number of subjects that there could be, if that is known.
	among int
}

// A panel is something large that the reader opens: listings side by side, or a flame graph.
type panel struct {
	title    string
	listings []listing
	flame    func() *flame
}

// A listing is text whose lines must stay as they are.
type listing struct {
	title string
	lines []string
}

// A fact is a named value.
type fact struct {
	name, value string
}

// knownFacts leaves out the facts without a value.
func knownFacts(facts ...fact) []fact {
	return filtered(facts, func(f fact) bool { return f.value != "" })
}
