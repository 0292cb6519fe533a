package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

// vendorKeys are the keys under which a definition gives one vendor's own text.
func vendorKeys() []string { return []string{"memgraph", "neo4j", "falkordb"} }

// languageOf returns what a vendor is asked in.
func languageOf(vendor string) database.Language {
	if vendor == "postgresql" {
		return database.SQL
	}
	return database.Cypher
}

// A Text is a query for every vendor.
type Text struct {
	At       yamlfile.Position `json:"-"`
	Cypher   Script            `yaml:"cypher" short:"true" doc:"The text for every vendor that has none of its own. Several statements make one transaction."`
	Memgraph VendorText        `yaml:"memgraph" doc:"The text for Memgraph, or what else differs there."`
	Neo4j    VendorText        `yaml:"neo4j" doc:"The text for Neo4j, or what else differs there."`
	FalkorDB VendorText        `yaml:"falkordb" json:",omitzero" doc:"The text for FalkorDB, or what else differs there."`
	SQL      SQLText           `yaml:"sql" json:",omitzero" doc:"The text for PostgreSQL."`
}

// vendors returns the fields of the vendorKeys, in their order.
func (t *Text) vendors() []*VendorText { return []*VendorText{&t.Memgraph, &t.Neo4j, &t.FalkorDB} }

// fingerprinted returns the texts that a pool is known by. Stored results depend on their being just these.
func (t Text) fingerprinted() []any {
	if !t.hasCypher() {
		return []any{t.SQL.Text}
	}
	return []any{t.For("memgraph"), t.For("neo4j")}
}

// A VendorText is what differs on one vendor.
type VendorText struct {
	Cypher Script  `yaml:"cypher" short:"true" doc:"The text for this vendor."`
	Prefix string  `yaml:"prefix" doc:"Text to put before each statement, such as a runtime option."`
	Since  version `yaml:"since" json:"-" doc:"The first release that can run it."`
	Skip   string  `yaml:"skip" json:"-" doc:"Why this vendor cannot run it."`
}

// For returns the statements for a vendor, or nil if it has none.
func (t Text) For(name string) []string {
	vendor := t.vendor(name)
	statements := slices.Clone(vendor.Cypher)
	for i, statement := range statements {
		if vendor.Prefix != "" {
			statements[i] = vendor.Prefix + " " + statement
		}
	}
	return statements
}

// vendor has the statements that a vendor runs. One without a key gets the common text or, if there is none, the standard Cypher that Neo4j's is.
func (t Text) vendor(name string) VendorText {
	if languageOf(name) == database.SQL {
		return VendorText{Cypher: Script(t.SQL.Text), Since: t.SQL.Since, Skip: t.SQL.Skip}
	}
	if i := slices.Index(vendorKeys(), name); i >= 0 {
		own := *t.vendors()[i]
		own.Cypher = own.Cypher.or(t.Cypher)
		return own
	}
	return VendorText{Cypher: t.Cypher.or(t.Neo4j.Cypher)}
}

// all returns the different Cypher statements of every vendor.
func (t Text) all() (statements []string) {
	for _, name := range vendorKeys() {
		statements = append(statements, t.For(name)...)
	}
	return slices.Compact(append(statements, t.Cypher...))
}

// size counts the bytes of all the texts, without making them.
func (t Text) size() (bytes int) {
	for _, vendor := range t.vendors() {
		for _, statement := range vendor.Cypher.or(t.Cypher) {
			bytes += len(vendor.Prefix) + len(statement)
		}
	}
	for _, statement := range t.SQL.Text {
		bytes += len(statement)
	}
	return bytes
}

// parameters returns the names that any vendor's statements use, in order.
func (t Text) parameters() []string {
	return sorted(parametersIn(database.Cypher, t.all()), parametersIn(database.SQL, t.SQL.Text))
}

// writes reports whether any vendor's statements visibly change something.
func (t Text) writes() bool {
	return slices.ContainsFunc(t.all(), writes) || slices.ContainsFunc(t.SQL.Text, sql.Writes)
}

func (t Text) hasText() bool { return t.hasCypher() || t.SQL.Text != nil }

func (t Text) hasCypher() bool {
	return t.Cypher != nil || slices.ContainsFunc(t.vendors(), func(v *VendorText) bool { return v.Cypher != nil })
}

func (t Text) unsupported(dialect database.Dialect, serverVersion string) string {
	vendor, title := t.vendor(dialect.Name()), dialect.Title()
	switch {
	case vendor.Skip != "":
		return vendor.Skip
	case vendor.Cypher == nil:
		return "it has no text for " + title
	case vendor.Since != "" && !release.AtLeast(serverVersion, string(vendor.Since)):
		return fmt.Sprintf("it needs %s %s or later", title, vendor.Since)
	case len(vendor.Cypher) > 1 && !dialect.Traits("").Transactions:
		return title + " has no transactions of several statements"
	}
	return ""
}

// over fills the gaps in t from base. A new common text replaces the base's
// texts for single vendors too, which would otherwise win over it.
func (t Text) over(base Text) Text {
	for i, inherited := range base.vendors() {
		if t.Cypher != nil {
			inherited.Cypher = nil
		}
		own := t.vendors()[i]
		*own = own.over(*inherited)
	}
	if t.Cypher != nil {
		base.SQL.Text = nil
	}
	t.SQL = t.SQL.over(base.SQL)
	t.Cypher = t.Cypher.or(base.Cypher)
	return t
}

func (v VendorText) over(base VendorText) VendorText {
	if v.Cypher == nil {
		v.Cypher, v.Skip = base.Cypher, cmp.Or(v.Skip, base.Skip)
	}
	v.Prefix, v.Since = cmp.Or(v.Prefix, base.Prefix), cmp.Or(v.Since, base.Since)
	return v
}

// checkLookup refuses a text that is unfit to run outside the measurement.
func (t Text) checkLookup() error {
	switch {
	case len(t.SQL.Text) > 1 || slices.ContainsFunc(vendorKeys(), func(name string) bool { return len(t.For(name)) > 1 }):
		return errors.New("give one statement")
	case !t.hasText():
		return errors.New("the Cypher text is missing")
	case t.writes():
		return errors.New("this statement must not write: it would change the data under test")
	}
	return nil
}

// A Script is the statements of one transaction.
type Script []string

// UnmarshalYAML reads a text or a list of texts, and splits each at its semicolons.
func (s *Script) UnmarshalYAML(decode func(any) error) error {
	var texts []string
	if err := decode(&texts); err != nil {
		return err
	}
	for _, text := range texts {
		// The semicolons keep the splitter from taking each line for a statement.
		statements, err := cypher.Split(";;\n"+text, "")
		if errors.Is(err, cypher.ErrTooDeep) {
			return cypher.ErrTooDeep
		} else if err != nil {
			return errors.New("a quote or a comment in the Cypher is never closed")
		}
		for _, statement := range statements {
			if statement.Command {
				return fmt.Errorf("leave out %s: the statements of a query already run in one transaction", statement.Text)
			}
			*s = append(*s, statement.Text)
		}
	}
	if len(*s) == 0 {
		return errors.New("there is no statement")
	}
	return nil
}

func (s Script) or(other Script) Script {
	if s == nil {
		return other
	}
	return s
}

type version string

var versionPattern = regexp.MustCompile(`^\d+(\.\d+){0,2}$`)

func (v version) Validate() error {
	if !versionPattern.MatchString(string(v)) {
		return fmt.Errorf("%.60q is not a release number such as 3.2", string(v))
	}
	return nil
}
