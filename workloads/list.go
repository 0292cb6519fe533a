package workloads

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/terminal"
	"github.com/benchgraph/benchgraph/querygen"
)

// WriteOverview writes a line for each workload.
func (c *Catalog) WriteOverview(w io.Writer) error {
	table := new(strings.Builder)
	fmt.Fprintln(table, "WORKLOAD\tVARIANTS (* default)\tDESCRIPTION")
	for _, name := range c.names() {
		variants, standard, err := c.variants(c.workloads[name])
		if err != nil {
			return err
		}
		variants[slices.Index(variants, standard)] += "*"
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, strings.Join(variants, " "), phrase.OneLine(c.workloads[name].Description))
	}
	return terminal.WriteTable(w, table.String())
}

// A listing is one query, for people and for scripts.
type listing struct {
	Selector    string              `json:"selector"`
	Class       querygen.Class      `json:"class"`
	Weight      float64             `json:"weight"`
	Writes      bool                `json:"writes"`
	Description string              `json:"description,omitempty"`
	Cypher      map[string][]string `json:"cypher"`
	SQL         []string            `json:"sql,omitempty"`
	// Limits says why a vendor, or an old release of it, skips the query.
	Limits    map[string]string `json:"limits,omitempty"`
	Variables map[string]string `json:"variables,omitempty"`
}

func (s *Selection) listings(dialects []database.Dialect) []listing {
	var all []listing
	for _, group := range s.Groups {
		for _, q := range group.Selected {
			l := listing{
				Selector: strings.Join([]string{s.Name, s.Variant, q.Group, q.Name}, "/"),
				Class:    q.Class, Weight: q.Weight, Writes: q.Writes, Description: q.Description, Variables: s.Values,
				Cypher: map[string][]string{}, Limits: map[string]string{},
			}
			for _, dialect := range dialects {
				const oldest = "0"
				inSQL := dialect.Traits("").Language == database.SQL
				if inSQL && q.Text.SQL.Text == nil && q.Text.SQL.Skip == "" {
					// Most queries have no SQL, which is not worth a note on each.
					continue
				}
				if reason := q.Unsupported(dialect, oldest); reason != "" {
					l.Limits[dialect.Name()] = reason
				}
				if supported := q.Unsupported(dialect, "") == ""; supported && inSQL {
					l.SQL = q.Text.For(dialect.Name())
				} else if supported {
					l.Cypher[dialect.Name()] = q.Text.For(dialect.Name())
				}
			}
			all = append(all, l)
		}
	}
	return all
}

func (l listing) notes() string {
	var notes []string
	if l.Description != "" {
		notes = append(notes, l.Description)
	}
	if l.Weight != 1 {
		notes = append(notes, fmt.Sprint("weight ", l.Weight))
	}
	for _, dialect := range slices.Sorted(maps.Keys(l.Limits)) {
		notes = append(notes, l.Limits[dialect])
	}
	return phrase.OneLine(strings.Join(notes, "; "))
}

// WriteQueries writes a line for each selected query and each scenario, under its workload's variables.
func WriteQueries(w io.Writer, selections []*Selection, dialects []database.Dialect) error {
	table := new(strings.Builder)
	for i, s := range selections {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintln(table, strings.TrimSpace(s.Name+"/"+s.Variant+" "+assignments(s.Values)))
		for _, l := range s.listings(dialects) {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", l.Selector, l.Class, l.notes())
		}
		for _, scenario := range s.Scenarios {
			fmt.Fprintf(table, "  --scenario %s\tscenario\t%s\n", scenario.Name, scenario.summary())
		}
	}
	return terminal.WriteTable(w, table.String())
}

// WriteCypher writes the text of each selected query.
func WriteCypher(w io.Writer, selections []*Selection, dialects []database.Dialect) error {
	var out strings.Builder
	for _, s := range selections {
		for _, l := range s.listings(dialects) {
			same := len(l.Cypher) > 1 && len(slices.CompactFunc(slices.Collect(maps.Values(l.Cypher)), slices.Equal)) == 1
			for i, dialect := range slices.Sorted(maps.Keys(l.Cypher)) {
				if !same {
					fmt.Fprintf(&out, "// %s on %s\n%s;\n\n", l.Selector, dialect, strings.Join(l.Cypher[dialect], ";\n"))
				} else if i == 0 {
					fmt.Fprintf(&out, "// %s\n%s;\n\n", l.Selector, strings.Join(l.Cypher[dialect], ";\n"))
				}
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteJSON writes the selected queries as a JSON array.
func WriteJSON(w io.Writer, selections []*Selection, dialects []database.Dialect) error {
	all := []listing{}
	for _, s := range selections {
		all = append(all, s.listings(dialects)...)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}
