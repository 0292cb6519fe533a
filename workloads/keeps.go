package workloads

import (
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
)

// keeps returns the columns that each statement keeps for later ones, or nil if none does, and the parameters
// that have no value. A parameter without a generator comes from the last statement before its own that returns it.
func keeps(language database.Language, statements []string, generated func(name string) bool) (kept [][]string, missing []string) {
	returnedBy := map[string]int{}
	for i, statement := range statements {
		for _, name := range language.Parameters(statement) {
			from, returned := returnedBy[name]
			switch {
			case generated(name):
			case !returned:
				missing = append(missing, name)
			case kept == nil:
				kept = make([][]string, len(statements))
				fallthrough
			case !slices.Contains(kept[from], name):
				kept[from] = append(kept[from], name)
			}
		}
		if i < len(statements)-1 {
			for _, name := range language.Columns(statement) {
				returnedBy[name] = i
			}
		}
	}
	return kept, missing
}

// alwaysReturned lists the parameters that need no generator, because in every vendor's text an earlier statement returns them.
func (t Text) alwaysReturned() map[string]bool {
	scripts := [][]string{t.Cypher}
	for _, vendor := range vendorKeys() {
		scripts = append(scripts, t.For(vendor))
	}
	returned := map[string]bool{}
	var missing []string
	add := func(language database.Language, script []string) {
		kept, lacking := keeps(language, script, func(string) bool { return false })
		missing = append(missing, lacking...)
		for _, name := range slices.Concat(kept...) {
			returned[name] = true
		}
	}
	for _, script := range scripts {
		add(database.Cypher, script)
	}
	add(database.SQL, t.SQL.Text)
	for _, name := range missing {
		delete(returned, name)
	}
	return returned
}
