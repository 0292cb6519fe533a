package answers

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
)

type rows = [][]any

// table builds what a statement with the columns a and b, or a alone, would record.
func table(t testing.TB, text string, values rows, rule Rule) *Table {
	t.Helper()
	result := &database.Result{Columns: []string{"a", "b"}, Rows: values}
	if !strings.Contains(text, "b") {
		result.Columns = result.Columns[:1]
	}
	table, err := newTable(result, rule.ending(text), rule)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func record(target string, tables ...*Table) *Record {
	return &Record{Target: target, Samples: 1, Queries: []*Query{{Name: "d/v/g/q", Answers: []Answer{{Tables: tables}}}}}
}

func verdict(want, got *Table) Verdict {
	return Compare(record("x", want), record("y", got)).Outcomes[0].Verdict
}

func node(id string, label string, props map[string]any) dbtype.Node {
	return dbtype.Node{ElementId: id, Labels: strings.Fields(label), Props: props}
}

func hop(from, to, start, end string) dbtype.Path {
	return dbtype.Path{
		Nodes:         []dbtype.Node{node(from, "A", nil), node(to, "B", nil)},
		Relationships: []dbtype.Relationship{{ElementId: from + to, StartElementId: start, EndElementId: end, Type: "T"}},
	}
}

func TestValues(t *testing.T) {
	noon := time.Date(2024, 1, 31, 12, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		a, b any
		want Verdict
	}{
		"integer and float":      {int64(1), 1.0, Differs},
		"integer and string":     {int64(1), "1", Differs},
		"null and its name":      {nil, "null", Differs},
		"large integers":         {int64(1<<62 + 1), int64(1 << 62), Differs},
		"rounding":               {0.30000000000000004, 0.3, Same},
		"eighth digit":           {1.0000001, 1.0, Differs},
		"small floats":           {1e-8, 2e-8, Differs},
		"cancellation":           {5e-17, 0.0, Same},
		"NaN":                    {math.NaN(), math.NaN(), Same},
		"NaN and a number":       {math.NaN(), 0.0, Differs},
		"infinity":               {math.Inf(1), math.MaxFloat64, Differs},
		"list order":             {[]any{"x", "y"}, []any{"y", "x"}, Differs},
		"list and one string":    {[]any{"x", "y"}, []any{`x", "y`}, Differs},
		"ids and label order":    {node("1", "A B", map[string]any{"f": 0.3}), node("9", "B A", map[string]any{"f": 0.30000000000000004}), Same},
		"labels":                 {node("1", "A", nil), node("1", "A B", nil), Differs},
		"node and map":           {node("1", "", map[string]any{"k": "v"}), map[string]any{"k": "v"}, Differs},
		"path ids":               {hop("1", "2", "1", "2"), hop("7", "8", "7", "8"), Same},
		"path direction":         {hop("1", "2", "1", "2"), hop("1", "2", "2", "1"), Differs},
		"zone names":             {noon, noon.In(time.FixedZone("Etc/UTC", 0)), Same},
		"zone offsets":           {noon, noon.In(time.FixedZone("", 3600)), Differs},
		"zoned and local":        {noon, dbtype.LocalDateTime(noon), Differs},
		"date and its text":      {dbtype.Date(noon), "2024-01-31", Differs},
		"days and hours":         {dbtype.Duration{Days: 1, Seconds: 1}, dbtype.Duration{Seconds: 86401}, Same},
		"negative nanoseconds":   {dbtype.Duration{Nanos: -5e8}, dbtype.Duration{Seconds: -1, Nanos: 5e8}, Same},
		"months and days":        {dbtype.Duration{Months: 1}, dbtype.Duration{Days: 30}, Differs},
		"point rounding":         {dbtype.Point2D{X: 0.3, SpatialRefId: 7203}, dbtype.Point2D{X: 0.30000000000000004, SpatialRefId: 7203}, Same},
		"point reference system": {dbtype.Point2D{SpatialRefId: 7203}, dbtype.Point2D{SpatialRefId: 4326}, Differs},
	} {
		if got := verdict(table(t, "RETURN a", rows{{c.a}}, Rule{}), table(t, "RETURN a", rows{{c.b}}, Rule{})); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestRules(t *testing.T) {
	xy, yx := []any{"x", "y"}, []any{"y", "x"}
	newYear := func(year int) dbtype.Date { return dbtype.Date(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) }
	aged := func(name string, age float64) []any {
		return []any{node(name, "P", map[string]any{"name": name, "age": age})}
	}
	for name, c := range map[string]struct {
		text string
		rule Rule
		a, b rows
		want Verdict
	}{
		"any order":            {"RETURN a", Rule{}, rows{{"x"}, {"y"}}, rows{{"y"}, {"x"}}, Same},
		"duplicates count":     {"RETURN a", Rule{}, rows{{"x"}, {"x"}, {"y"}}, rows{{"x"}, {"y"}, {"y"}}, Differs},
		"a row more":           {"RETURN a", Rule{}, rows{{"x"}}, rows{{"x"}, {"x"}}, Differs},
		"no rows":              {"RETURN a", Rule{}, nil, nil, Empty},
		"order":                {"RETURN a ORDER BY a", Rule{}, rows{{"x"}, {"y"}}, rows{{"y"}, {"x"}}, Differs},
		"ties swap":            {"RETURN a, b ORDER BY a", Rule{}, rows{{"k", "x"}, {"k", "y"}}, rows{{"k", "y"}, {"k", "x"}}, Same},
		"rows change ties":     {"RETURN a, b ORDER BY a", Rule{}, rows{{"k", "x"}, {"l", "y"}}, rows{{"k", "y"}, {"l", "x"}}, Differs},
		"key by expression":    {"RETURN n.k AS a, b ORDER BY n.k", Rule{}, rows{{"k", "x"}, {"k", "y"}}, rows{{"k", "y"}, {"k", "x"}}, Same},
		"key is a property":    {"RETURN a ORDER BY a.age", Rule{}, rows{aged("x", 1), aged("y", 1)}, rows{aged("y", 1), aged("x", 1)}, Same},
		"property order":       {"RETURN a ORDER BY a.age", Rule{}, rows{aged("x", 1), aged("y", 2)}, rows{aged("y", 2), aged("x", 1)}, Differs},
		"part of a date":       {"RETURN a ORDER BY a.year", Rule{}, rows{{newYear(2020)}, {newYear(2021)}}, rows{{newYear(2021)}, {newYear(2020)}}, Differs},
		"key not returned":     {"RETURN a ORDER BY z", Rule{}, rows{{"x"}, {"y"}}, rows{{"y"}, {"x"}}, Differs},
		"collect":              {"RETURN collect(n) AS a", Rule{}, rows{{xy}}, rows{{yx}}, Same},
		"sorted collect":       {"WITH n ORDER BY n RETURN collect(n) AS a", Rule{}, rows{{xy}}, rows{{yx}}, Differs},
		"declared set":         {"RETURN a", Rule{Sets: []string{"a"}}, rows{{xy}}, rows{{yx}}, Same},
		"sets keep duplicates": {"RETURN a", Rule{Sets: []string{"a"}}, rows{{xy}}, rows{{[]any{"x", "y", "y"}}}, Differs},
		"internal id":          {"RETURN elementId(n) AS a, b", Rule{}, rows{{"4:1", "x"}}, rows{{"7", "x"}}, Same},
		"ignored column":       {"RETURN a, b", Rule{Ignore: []string{"b"}}, rows{{"k", "x"}}, rows{{"k", "y"}}, Same},
		"ignored property":     {"RETURN a", Rule{Ignore: []string{"age"}}, rows{aged("x", 1)}, rows{aged("x", 2)}, Same},
		"floats sort apart":    {"RETURN a, b", Rule{}, rows{{0.3, 2.0}, {0.30000000000000004, 1.0}}, rows{{0.3, 1.0}, {0.30000000000000004, 2.0}}, Same},
	} {
		if got := verdict(table(t, c.text, c.a, c.rule), table(t, c.text, c.b, c.rule)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestChoices(t *testing.T) {
	const text = "RETURN a, b ORDER BY a LIMIT 2"
	first, x, y, z := []any{"1", "f"}, []any{"2", "x"}, []any{"2", "y"}, []any{"2", "z"}
	side := func(values, choices rows) *Table {
		side := table(t, text, values, Rule{})
		side.Choices, side.TooManyChoices = table(t, text, choices, Rule{}).Rows, choices == nil
		return side
	}
	for name, c := range map[string]struct {
		a, b *Table
		want Verdict
	}{
		"both chose well":      {side(rows{first, x}, rows{x, y}), side(rows{first, y}, rows{x, y}), Same},
		"second made a row":    {side(rows{first, x}, rows{x, y}), side(rows{first, z}, rows{x, z}), Differs},
		"first made a row":     {side(rows{first, z}, rows{x, z}), side(rows{first, x}, rows{x, y}), Differs},
		"first had no choice":  {side(rows{first, x}, rows{}), side(rows{first, y}, rows{x, y}), Differs},
		"before the cut":       {side(rows{first, x}, rows{x, y}), side(rows{{"1", "g"}, x}, rows{x, y}), Differs},
		"too many":             {side(rows{first, x}, nil), side(rows{first, y}, nil), Unproven},
		"too many on one side": {side(rows{first, x}, nil), side(rows{first, z}, rows{x, z}), Unproven},
		"too many, other key":  {side(rows{first, x}, nil), side(rows{first, {"3", "y"}}, nil), Differs},
		"too many, earlier":    {side(rows{first, x}, nil), side(rows{{"1", "g"}, x}, nil), Differs},
	} {
		if got := verdict(c.a, c.b); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAToleranceOfZeroIsNotTheDefault(t *testing.T) {
	want, got := record("x", table(t, "RETURN a", rows{{1.0}}, Rule{})), record("y", table(t, "RETURN a", rows{{1 + 1e-10}}, Rule{}))
	for tolerance, verdict := range map[*float64]Verdict{nil: Same, new(0.0): Differs} {
		got.Queries[0].Tolerance = tolerance
		if outcome := Compare(want, got).Outcomes[0]; outcome.Verdict != verdict {
			t.Errorf("got %+v, want %s", outcome, verdict)
		}
	}
}

func TestAMovedRelationshipIsAChange(t *testing.T) {
	endingAt := func(end string) *Graph {
		return &Graph{
			nodes: map[string]dbtype.Node{"1": node("1", "A", nil), "2": node("2", "B", nil), "3": node("3", "C", nil)},
			edges: map[string]dbtype.Relationship{"7": {ElementId: "7", StartElementId: "1", EndElementId: end, Type: "T"}},
		}
	}
	effect, err := endingAt("2").effect(endingAt("3"), Rule{})
	const want = `[["added", <(:A)-[:T]->(:C)>] ["removed", <(:A)-[:T]->(:B)>]]`
	if got := fmt.Sprint(effect.Changes.Rows); err != nil || got != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestShufflingAgreesAndAnyChangeDiffers(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		a := rapid.SliceOfN(rapid.SliceOfN(driverValue(2), 2, 2), 1, 8).Draw(rt, "rows")
		b := rapid.Permutation(a).Draw(rt, "shuffled")
		want := table(t, "RETURN a, b", a, Rule{})
		if got := verdict(want, table(t, "RETURN a, b", b, Rule{})); got != Same {
			rt.Fatalf("shuffled: %s", got)
		}
		b[0] = []any{b[0][0], []any{b[0][1]}}
		if got := verdict(want, table(t, "RETURN a, b", b, Rule{})); got != Differs {
			rt.Fatalf("changed: %s", got)
		}
	})
}

func TestReportShowsTheFirstDifferingRow(t *testing.T) {
	const text = "RETURN a, b ORDER BY a"
	long := strings.Repeat("é", 400)
	want := record("neo4j", table(t, text, rows{{int64(1), "x"}, {int64(2), long + "y"}, {int64(3), "z"}}, Rule{}))
	got := record("memgraph", table(t, text, rows{{int64(1), "x"}, {int64(2), long + "Y"}, {int64(3), "Z"}}, Rule{}))
	want.Queries = append(want.Queries, &Query{Name: "d/v/g/s", Skipped: "no \x1b[31mvector\nindex"})
	got.Queries = append(got.Queries, &Query{Name: "d/v/g/s", Answers: []Answer{{}}})
	report := Compare(want, got)
	var out strings.Builder
	if err := report.Write(&out); err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"differs   d/v/g/q", "row 2 differs", `éy"]`, `éY"]`, "neo4j: no [31mvector index", "1 differs, 1 skipped"} {
		if !strings.Contains(out.String(), part) {
			t.Errorf("no %q in\n%s", part, &out)
		}
	}
	if strings.Contains(out.String(), long) {
		t.Error("a long row was not shortened")
	}
}

func TestExitCodes(t *testing.T) {
	for code, verdicts := range map[int][]Verdict{
		fault.ExitOK:    {Same, Empty, Unproven, Skipped},
		fault.ExitGate:  {Same, Failed, Differs},
		fault.ExitInput: {Skipped},
		fault.ExitRun:   {Same, Failed},
	} {
		var report Report
		for v := range slices.Values(verdicts) {
			report.Outcomes = append(report.Outcomes, Outcome{Verdict: v})
		}
		if got := fault.ExitCode(report.Err()); got != code {
			t.Errorf("%v: exit %d, want %d", verdicts, got, code)
		}
	}
}

func BenchmarkCompareUnordered(b *testing.B) {
	values := make(rows, 100_000)
	for i := range values {
		values[i] = []any{0.5, float64(i*7919%len(values)) / 3}
	}
	all := table(b, "RETURN a, b", values, Rule{})
	for b.Loop() {
		if verdict(all, all) != Same {
			b.Fatal("a table differs from itself")
		}
	}
}
