package answers

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// driverValue generates every type of value that the driver returns.
func driverValue(depth int) *rapid.Generator[any] {
	moment := time.Date(2024, 2, 29, 23, 59, 1, 5, time.FixedZone("", -3600))
	scalars := rapid.OneOf(rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny(),
		rapid.SampledFrom([]any{
			nil, 1.0, 1e21, math.NaN(), math.Inf(-1), "\xff", []byte{0, 255}, moment, dbtype.Date(moment), dbtype.Time(moment),
			dbtype.LocalTime(moment), dbtype.LocalDateTime(moment), dbtype.Duration{Months: 1, Nanos: 7},
			dbtype.Point2D{X: 1, Y: 2}, dbtype.Point3D{Z: 0.5}, hop("1", "2", "2", "1"),
		}))
	if depth == 0 {
		return scalars
	}
	inner := driverValue(depth - 1)
	entries := rapid.MapOfN(rapid.SampledFrom([]string{"k", "date", "a b", ""}), inner, 0, 3)
	return rapid.OneOf(scalars, rapid.SliceOfN(inner, 0, 3).AsAny(), entries.AsAny(),
		rapid.Map(entries, func(m map[string]any) any { return node("1", "B A", m) }),
		rapid.Map(entries, func(m map[string]any) any { return dbtype.Relationship{Type: "T", Props: m} }))
}

func TestValuesSurviveJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, err := ValueOf(driverValue(3).Draw(t, "value"))
		if err != nil {
			t.Fatal(err)
		}
		data, _ := json.Marshal(value)
		var back Value
		if err := json.Unmarshal(data, &back); err != nil || back.String() != value.String() {
			t.Fatalf("%s became %s through %s: %v", value, back, data, err)
		}
	})
}

const savedFile = `{"format":"benchgraph-answers","version":1,"target":"neo4j","seed":18446744073709551615,"samples":1,"queries":2}
{"name":"d/v/g/q","answers":[{"parameters":{"map":{"id":7}},"tables":[{"columns":["a"],"rows":[[1],[1.0],[null],[{"node":[["A"],{"map":{}}]}]]}]}]}
{"name":"d/v/g/s","skipped":"why"}
`

func load(t *testing.T, content string) (*Record, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(savedFile)
	for name, content := range map[string]string{
		"as written": savedFile,
		"BOM":        "\ufeff" + savedFile,
		"CRLF":       strings.ReplaceAll(savedFile, "\n", "\r\n\r\n"),
		"indented":   strings.ReplaceAll(savedFile, ",", ",\n  "),
		"UTF-16":     utf16,
	} {
		record, err := load(t, content)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		path := filepath.Join(t.TempDir(), "b.json")
		if err := record.Save(path); err != nil {
			t.Fatal(err)
		}
		if again, _ := os.ReadFile(path); string(again) != savedFile {
			t.Errorf("%s: saved again as\n%s", name, again)
		}
	}
}

// A release saved this file from workloads/testdata/released/metro.yaml. Never edit it.
func TestReleasedFileOpensWhole(t *testing.T) {
	const released = "testdata/released.json"
	record, err := Load(released)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "again.json")
	if err := record.Save(path); err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(released)
	if got, _ := os.ReadFile(path); string(got) != string(want) {
		t.Errorf("saved again as\n%s", got)
	}
}

func TestBadFiles(t *testing.T) {
	edit := func(old, replacement string) string { return strings.Replace(savedFile, old, replacement, 1) }
	for content, want := range map[string]string{
		"":                                                  "a.json:1: this is not a file of answers",
		`{"measurements": []}`:                              "a.json:1: this is not a file of answers",
		edit(`"version":1`, `"version":2`):                  "a.json:1: the file has version 2",
		edit(`"version":1`, `"version":"1"`):                "a.json:1: json: cannot unmarshal string",
		edit(`"samples":1`, `"samples":0`):                  "a.json:1: samples must be",
		edit(`"queries":2`, `"queries":3`):                  "announces 3 queries and the file holds 2",
		savedFile[:len(savedFile)-9]:                        "a.json:3: unexpected EOF",
		edit("d/v/g/s", "d/v/g/q"):                          "a.json:3: d/v/g/q is there twice",
		edit(`,"skipped":"why"`, ""):                        "a.json:3: d/v/g/s: an answer is missing",
		edit(`"rows"`, `"rowz"`):                            `a.json:2: json: unknown field "rowz"`,
		edit("[1]", "[1,2]"):                                "a.json:2: d/v/g/q: a row has 2 values for 1 columns",
		edit(`["A"],`, ""):                                  `a.json:2: an object with the key "node" is not`,
		edit("[1]", "[99999999999999999999]"):               "a.json:2: strconv.ParseInt",
		edit(`"rows"`, `"sort_keys":[{"column":1}],"rows"`): "a sort key names no column",
		edit("[1]", strings.Repeat("[", 100)+strings.Repeat("]", 100)):         "nests deeper than 64",
		edit("[1]", strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)): "a.json:2: ",
	} {
		_, err := load(t, content)
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTooManyValues(t *testing.T) {
	for want, rows := range map[string]string{
		"limit of 10000000 values": strings.Repeat("1,", 10_000_000),
		"limit of 20000000 lists":  strings.Repeat(strings.Repeat("[", 50)+strings.Repeat("]", 50)+",", 400_000),
	} {
		_, err := load(t, strings.Replace(savedFile, "[1]", "["+rows+"1]", 1))
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzSavedFile(f *testing.F) {
	f.Add([]byte(savedFile))
	f.Add([]byte(strings.Replace(savedFile, `"rows"`, `"ordered":true,"sort_keys":[{"column":0,"property":"k"}],"choices":[[2]],"rows"`, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		record, _, err := parse(data)
		if err != nil {
			return
		}
		if n := Compare(record, record).Count(Differs); n > 0 {
			t.Fatalf("%d queries differ from themselves", n)
		}
		clean, _, _ := parse([]byte(savedFile))
		if err := Compare(record, clean).Write(&strings.Builder{}); err != nil {
			t.Fatal(err)
		}
	})
}
