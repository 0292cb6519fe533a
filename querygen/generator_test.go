package querygen

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

func decodeParams(text string) (p Params, err error) {
	documents, err := yamlfile.Parse(yamlfile.Position{File: "f", Line: 1}, text)
	if err == nil && len(documents) > 0 {
		err = documents[0].Decode(&p)
	}
	return p, err
}

func params(t testing.TB, text string) Params {
	t.Helper()
	p, err := decodeParams(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func record(t testing.TB, text string) Record {
	t.Helper()
	r, err := params(t, text).Compile(1, "test")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const everyGenerator = `
constant: [1, 2.0, three, null, true]
uniform: {uniform: [-5, 5]}
zipf: {zipf: [1, 1000], scatter: true}
hotspot: {hotspot: [1, 1000]}
sequence: {sequence: [7], step: 2}
unique: {unique: [1, 1000000000000]}
a, b: {distinct: [1, 3]}
float: {float: [2, 3]}
choice: {choice: [x, 1, 1.0], weights: [1, 2, 3]}
c, d: {rows: [[1, one], [2, two]], pick: zipf}
string: {string: [0, 300], alphabet: aé界}
concat: {concat: [user, {sequence: [0]}], separator: "-"}
date: {date: ["1969-12-30", "1970-01-02"]}
local: {localdatetime: ["2020-01-01", "2021-01-01"]}
zoned: {datetime: ["2020-01-01T00:00:00+02:00"]}
list: {list: {map: {n: {uniform: [1, 2]}}}, length: [0, 20]}
vector: {vector: 3}
`

func TestDistributions(t *testing.T) {
	zipf := func(skew float64) []float64 {
		weights := make([]float64, 20)
		for i := range weights {
			weights[i] = math.Pow(float64(i+1), -skew)
		}
		return weights
	}
	for recipe, weights := range map[string][]float64{
		"x: {uniform: [0, 4]}":                         {1, 1, 1, 1, 1},
		"x: {zipf: [0, 19]}":                           zipf(0.99),
		"x: {zipf: [0, 19], skew: 1}":                  zipf(1),
		"x: {zipf: [0, 19], skew: 0}":                  zipf(0),
		"x: {zipf: [0, 19], skew: 0.3}":                zipf(0.3),
		"x: {zipf: [0, 19], skew: 2.5}":                zipf(2.5),
		"x: {hotspot: [0, 4]}":                         {16, 1, 1, 1, 1},
		"x: {hotspot: [0, 3], hot: 0.5, traffic: 0.9}": {9, 9, 1, 1},
		"x: {choice: [0, 1, 2], weights: [5, 0.5, 2]}": {5, 0.5, 2},
		"w, x: {distinct: [0, 2]}":                     {1, 1, 1},
	} {
		r, counts := record(t, recipe), make([]float64, len(weights))
		for i := range int64(20_000) {
			counts[r.Values(i)["x"].(int64)]++
		}
		checkFit(t, recipe, counts, weights)
	}
}

// checkFit is Pearson's chi-squared test. The samples are seeded, so it cannot flake.
func checkFit(t *testing.T, name string, counts, weights []float64) {
	t.Helper()
	var draws, total, statistic float64
	for i := range counts {
		draws, total = draws+counts[i], total+weights[i]
	}
	for i, count := range counts {
		expected := draws * weights[i] / total
		statistic += (count - expected) * (count - expected) / expected
	}
	if p := (distuv.ChiSquared{K: float64(len(counts) - 1)}).Survival(statistic); p < 0.001 {
		t.Errorf("%s: counts %v do not fit weights %v (p = %g)", name, counts, weights, p)
	}
}

func TestValues(t *testing.T) {
	r := record(t, everyGenerator)
	days := map[string]bool{}
	for i := range int64(200) {
		v := r.Values(i)
		days[v["date"].(dbtype.Date).Time().Format(time.DateOnly)] = true
		for name, ok := range map[string]bool{
			"constant": reflect.DeepEqual(v["constant"], []any{int64(1), 2.0, "three", nil, true}),
			"sequence": v["sequence"] == 7+2*i,
			"distinct": v["a"] != v["b"],
			"rows":     (v["c"] == int64(1)) == (v["d"] == "one"),
			"float":    v["float"].(float64) >= 2 && v["float"].(float64) < 3,
			"string":   strings.Trim(v["string"].(string), "aé界") == "",
			"local":    v["local"].(dbtype.LocalDateTime).Time().Year() == 2020,
			"zoned":    v["zoned"].(time.Time).Equal(time.Date(2019, 12, 31, 22, 0, 0, 0, time.UTC)),
			"vector":   len(v["vector"].([]any)) == 3,
		} {
			if !ok {
				t.Fatalf("%s is wrong in %v", name, v)
			}
		}
	}
	if got := r.Values(41)["concat"]; got != "user-41" {
		t.Errorf("concat gave %v", got)
	}
	if len(days) != 4 || !days["1969-12-30"] || !days["1970-01-02"] {
		t.Errorf("dates are %v", days)
	}
}

// A load on another host gets its generators as JSON.
func TestJSONKeepsValues(t *testing.T) {
	const recipes = everyGenerator + "flat: {zipf: [1, 1000000], skew: 0}"
	var back Params
	if err := json.Unmarshal(must(json.Marshal(params(t, recipes))), &back); err != nil {
		t.Fatal(err)
	}
	if got, want := must(back.Compile(1, "test")).Values(5), record(t, recipes).Values(5); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOptionOfZeroIsNotItsDefault(t *testing.T) {
	r := record(t, "cold: {hotspot: [1, 10], traffic: 0}\nhot: {hotspot: [1, 100], hot: 0, traffic: 1}\nstill: {sequence: [7, 9], step: 0}")
	for i := range int64(50) {
		if v := r.Values(i); v["cold"].(int64) <= 2 || v["hot"] != int64(1) || v["still"] != int64(7) {
			t.Fatalf("entry %d is %v", i, v)
		}
	}
}

func TestParametersAreIndependent(t *testing.T) {
	alone := record(t, "b: {uniform: [1, 1000000]}").Values(3)
	both := record(t, "a: {uniform: [1, 1000000]}\nb: {uniform: [1, 1000000]}").Values(3)
	if alone["b"] != both["b"] || both["a"] == both["b"] {
		t.Errorf("alone %v, together %v", alone, both)
	}
}

func TestListsDoNotRepeatUniqueValues(t *testing.T) {
	r := record(t, "ids: {list: {unique: [1, 100]}, length: [7]}")
	seen := map[any]bool{}
	for i := range r.Limit() {
		for _, id := range r.Values(i)["ids"].([]any) {
			seen[id] = true
		}
	}
	if r.Limit() != 14 || len(seen) != 98 {
		t.Errorf("%d lists hold %d different values", r.Limit(), len(seen))
	}
}

func TestBadGenerators(t *testing.T) {
	for recipe, want := range map[string]string{
		"x: {uniform: [5, 1]}":                 "is empty",
		"x: {uniform: [5]}":                    "such as [1, 5]",
		"x: {uniform: [1, 2, 3]}":              "has 3 values",
		"x: {uniform: [1, 2], zipf: [1, 2]}":   "both uniform and zipf",
		"x: {uniform: [1, 2], skew: 2}":        "skew goes only with zipf",
		"x: {uniform: [1, 2], pick: zipf}":     "pick and weights go only",
		"x: {skew: 2}":                         "no generator",
		"x: {distinct: [1, 5]}":                "from, to",
		"x, y: {distinct: [1, 1]}":             "fewer than 2",
		"x, y: {uniform: [1, 5]}":              "several names",
		"x, x: {distinct: [1, 5]}":             "given twice",
		"x, y: {rows: [[1, 2], [3]]}":          "row 2 has 1 values",
		"x: {choice: [1, 2], weights: [1]}":    "1 weights for 2",
		"x: {choice: [1, 2], weights: [1, 0]}": "above 0",
		"x: {choice: [1], pick: uniqe}":        "did you mean unique?",
		"x: {date: ['01/02/2024']}":            "not a date",
		"x: {concat: [{float: [0, 1]}]}":       "neither strings nor integers",
		"x: {list: {concat: ['', ''], separator: abcdefghijklmnopqrs}, length: [1000000]}": "could hold over",

		"x: {list: 1}": "length is missing",
		"x: {list: {unique: [1, 3]}, length: [4]}":     "cannot fill",
		"x: {list: {vector: 10000}, length: [100000]}": "could hold over",

		"x: {uniform: [-9223372036854775808, 9223372036854775807]}": "2^63",
	} {
		p, err := decodeParams(recipe)
		if err == nil {
			_, err = p.Compile(0, "")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", recipe, err, want)
		}
	}
}

func TestPermutationIsABijection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint64Range(1, 2000).Draw(t, "n")
		p, seen := NewPermutation(rapid.Uint64().Draw(t, "key"), n), make([]bool, n)
		for i := range n {
			if seen[p.At(i)] {
				t.Fatalf("%d comes twice", p.At(i))
			}
			seen[p.At(i)] = true
		}
	})
}

func TestPermutationsAreEquallyLikely(t *testing.T) {
	const n = 4
	orders := map[[n]uint64]float64{}
	for key := range uint64(12_000) {
		p := NewPermutation(key, n)
		orders[[n]uint64{p.At(0), p.At(1), p.At(2), p.At(3)}]++
	}
	var counts, weights []float64
	for _, count := range orders {
		counts, weights = append(counts, count), append(weights, 1)
	}
	if len(counts) != 24 {
		t.Fatalf("%d of 24 orders occur", len(counts))
	}
	checkFit(t, "orders", counts, weights)
}
