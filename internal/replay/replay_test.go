package replay

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

func survey(t *testing.T, text string) (*Log, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "q.log")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Survey(t.Context(), path)
}

func mustSurvey(t *testing.T, text string) *Log {
	t.Helper()
	log, err := survey(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// listed describes each entry of a log by its line, time and session.
func listed(log *Log) (entries []string, err error) {
	r, err := log.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return entries, err
		}
		entries = append(entries, fmt.Sprint(e.Line, " ", e.At, " ", e.Session))
	}
}

const clientLog = `["MATCH (n {id: 1}) RETURN n", {}, {"time": 1772366400.25, "session": "a"}]
["MATCH (n {id: $id}) RETURN n", {"id": 2}, {"time": "2026-03-01T13:00:02.25+01:00", "session": 7}]
[["CREATE (:A {s: 'x'})"], ["RETURN $y", {"y": null}], {"session": null, "time": 1772366401}]
["MATCH (n {id: 22}) RETURN n", {}, {"time": 1772366400.5, "session": 7}]
`

func TestEntriesComeInTheOrderOfTheirTimesAndSessions(t *testing.T) {
	log := mustSurvey(t, clientLog)
	got, err := listed(log)
	if diff := cmp.Diff([]string{"1 0s a", "3 750ms ", "2 2s 7", "4 2s 7"}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	var shapes []string
	for _, s := range log.Shapes {
		shapes = append(shapes, fmt.Sprint(s.Name(), " ", s.Count, " ", s.Line))
	}
	want := []string{"#1 MATCH (n {id: ?}) RETURN n 2 1", "#2 MATCH (n {id: $id}) RETURN n 1 2", "#3 CREATE (:A {s: ?}); RETURN $y 1 3"}
	if diff := cmp.Diff(want, shapes); diff != "" || log.Count != 4 || log.Rate(1) != 2 || log.Rate(0.1) != 0.2 || !log.HasSessions {
		t.Errorf("%s%+v", diff, log)
	}
}

func TestTheFormOfAFileMakesNoDifference(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, clientLog)
	_ = w.Close()
	clean := mustSurvey(t, clientLog).Fingerprint
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clientLog, "CRLF": strings.ReplaceAll(clientLog, "\n", "\r\n"), "no last line end": strings.TrimSpace(clientLog),
		"empty lines": "\n" + strings.ReplaceAll(clientLog, "\n", "\n \t\n\n"), "batches": strings.ReplaceAll(clientLog, "\n", "\n[]\n"),
		"joined": strings.Replace(clientLog, "\n", "\n\ufeff", 1), "gzip": packed.String(), "7.0": strings.Replace(clientLog, ": 7}", ": 7.0}", 1),
	} {
		if got := mustSurvey(t, text).Fingerprint; got != clean {
			t.Errorf("%s changes the fingerprint", name)
		}
	}
	for _, change := range [][2]string{{"22", "23"}, {`"id": 2`, `"id": 3`}, {".25,", ".26,"}, {`"a"`, `"b"`}} {
		if mustSurvey(t, strings.Replace(clientLog, change[0], change[1], 1)).Fingerprint == clean {
			t.Errorf("the fingerprint misses %q", change)
		}
	}
}

func neo4jEntry(time, event, port, database, query, params string, elapsed int) string {
	return fmt.Sprintf(`{"time":"2026-03-01 12:00:%s+0000","level":"INFO","type":"query","event":%q,"id":"1","elapsedTimeMs":%d,"pageHits":3,`+
		`"source":"bolt-session\tbolt\tdriver/5\t\tclient/127.0.0.1:%s\tserver/127.0.0.1:7687>","database":%q,"query":%q,"queryParameters":%q,"transactionId":9}`+"\n",
		time, event, elapsed, port, database, query, params)
}

var neo4jLog = neo4jEntry("00.000", "start", "1", "neo4j", "RETURN $a", "{a: 1}", 0) +
	`{"time":"2026-03-01 12:00:00.001+0000","type":"transaction","event":"commit","transactionId":8}` + "\n" +
	neo4jEntry("00.500", "success", "2", "neo4j", "RETURN 2", "{}", 100) +
	neo4jEntry("00.600", "fail", "2", "<none>", "RETURN m", "{}", 1) +
	neo4jEntry("00.700", "success", "2", "system", "SHOW DATABASES", "{}", 1) +
	neo4jEntry("01.000", "success", "1", "neo4j", "RETURN $a", "{a: 1}", 1000)

func TestANeo4jQueryStartsItsElapsedTimeBeforeItIsLogged(t *testing.T) {
	log := mustSurvey(t, neo4jLog)
	got, err := listed(log)
	if err != nil || len(got) != 2 || !strings.HasPrefix(got[0], "6 0s bolt-session") || !strings.HasPrefix(got[1], "3 400ms bolt-session") {
		t.Errorf("got %q, %v", got, err)
	}
	if log.Failed != 1 || log.Internal != 1 {
		t.Errorf("got %+v", log)
	}
}

// The texts are what the PrettyPrinter of Neo4j 5.26.30 made of these values.
func TestValuesAsNeo4jLogsThem(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	east := time.FixedZone("Offset", 3600)
	for text, want := range map[string]any{
		"'O'Brien \\ \" \n x'": "O'Brien \\ \" \n x", "'dogs', cats'": "dogs', cats", "''": "", "'{\"a\": [1]}'": `{"a": [1]}`,
		"<null>": nil, "true": true, "1.0E21": 1e21, "1.0": 1.0, "-Infinity": math.Inf(-1), "-5": -5, "[]": []any{}, "{}": map[string]any{},
		"[1, 'a', 'it's', ['b']]": []any{1, "a", "it's", []any{"b"}}, "{a b: 1, c: 'x'}": map[string]any{"a b": 1, "c": "x"},
		"{date: 'soon'}": map[string]any{"date": "soon"}, "{date: '2020-01-02'}": dbtype.Date(time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)),
		"{localDateTime: '2020-01-02T03:04'}":                        dbtype.LocalDateTime(time.Date(2020, 1, 2, 3, 4, 0, 0, time.UTC)),
		"{datetime: '2020-01-02T03:04:05.600+01:00[Europe/Berlin]'}": time.Date(2020, 1, 2, 3, 4, 5, 6e8, berlin),
		"{datetime: '2020-01-02T03:04+01:00'}":                       time.Date(2020, 1, 2, 3, 4, 0, 0, east),
		"{localTime: '01:02'}":                                       dbtype.LocalTime(time.Date(0, 1, 1, 1, 2, 0, 0, time.UTC)),
		"{time: '01:02:03+01:00'}":                                   dbtype.Time(time.Date(0, 1, 1, 1, 2, 3, 0, east)),
		"{duration: {months: 1, days: 2, seconds: 3, nanos: 4}}":     dbtype.Duration{Months: 1, Days: 2, Seconds: 3, Nanos: 4},

		`{geometry: {type: "Point", coordinates: [1.0, 2.0], crs: {type: link, properties: {href: "https://spatialreference.org/ref/epsg/4326/", code: 4326}}}}`: dbtype.Point2D{SpatialRefId: 4326, X: 1, Y: 2},
	} {
		got, err := encodeParameters("{first: " + text + ", last: " + text + "}")
		if encoded, _ := bolt.AppendValue(nil, map[string]any{"first": want, "last": want}); err != nil || !bytes.Equal(got, encoded) {
			value, _ := bolt.DecodeValue(got)
			t.Errorf("%s: got %#v, %v", text, value, err)
		}
	}
}

func TestABadLineIsNamedAndNotQuoted(t *testing.T) {
	good := neo4jEntry("00.000", "success", "1", "neo4j", "RETURN 1", "{}", 0)
	with := func(old, bad string) string { return strings.Replace(good, old, bad, 1) }
	for line, want := range map[string]string{
		`MATCH (n {name: 'SECRET'}) RETURN n`:                      "not JSON",
		`["RETURN 'SECRET'", {"a": SECRET}]`:                       "column 27: want a JSON value",
		`["RETURN 'SECRET'"]`:                                      "only one of this line and line 1 has a time",
		`["RETURN 1", {}, {"SECRET": 1}]`:                          `only "time" and "session"`,
		`["RETURN 1", {}, "SECRET"]`:                               "want an object with the time",
		`["RETURN 1", {}, {"time": "SECRET"}]`:                     "not a date and time",
		`["RETURN 1", {}, {"time": 1772366400250}]`:                "not milliseconds",
		`["RETURN 1", {}, {"time": 1, "session": ["SECRET"]}]`:     "a string or a number",
		`["RETURN $a", {"b": "SECRET"}, {"time": 1}]`:              "no value for $a",
		`["// SECRET", {}, {"time": 1}]`:                           "empty",
		`["` + strings.Repeat("(", 201) + `", {}, {"time": 1}]`:    "limit of 200",
		`["RETURN '` + strings.Repeat("x", 16<<20) + `'"]`:         "limit of 16 MiB",
		`{"query": "SECRET"}`:                                      "no entry of Neo4j's query log",
		`{"query": "SECRET`:                                        "malformed or cut short",
		with(`"elapsedTimeMs":0`, `"elapsedTimeMs":"SECRET"`):      `"elapsedTimeMs" has another type`,
		with(`"{}"`, `"{a: 'SECRET..., b: 1}"`):                    "max_parameter_length",
		with(`"{}"`, `"{a: `+strings.Repeat("[", 100_000)+`}"`):    "nested over 128",
		with(`"database":"neo4j"`, `"database":"SECRET-database"`): "another database",
	} {
		_, err := survey(t, good+"\n"+line)
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), "q.log:3: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.80s: got %v, want %s", line, err, want)
		}
	}
	if _, err := survey(t, "\n[]\n"); err == nil || !strings.Contains(err.Error(), "no query") {
		t.Errorf("got %v for an empty log", err)
	}
}

func TestShapesAreLimited(t *testing.T) {
	var text strings.Builder
	for i := range maxShapes + 1 {
		fmt.Fprintf(&text, "[\"RETURN 1 AS c%d\"]\n", i)
	}
	if _, err := survey(t, text.String()); err == nil || !strings.Contains(err.Error(), ":10001: the log has more shapes") {
		t.Error(err)
	}
}

func TestAnEscapedQuoteMakesAShapeOfItsOwn(t *testing.T) {
	log := mustSurvey(t, `["MATCH (n {a: 'x'}) RETURN n"]`+"\n"+`["MATCH (n {a: 'x\\u0027}) DELETE n //'}) RETURN n"]`)
	if len(log.Shapes) != 2 || log.Shapes[0].Escapes || !log.Shapes[1].Escapes {
		t.Errorf("got %+v", log.Shapes)
	}
}

func TestAQueryThatIsLoggedFarTooLateIsCounted(t *testing.T) {
	var text strings.Builder
	const lines = orderWindow/(1<<20) + 2
	for i := range lines {
		fmt.Fprintf(&text, `["RETURN $a", {"a": %q}, {"time": %d}]`+"\n", strings.Repeat("x", 1<<20), 10+i)
	}
	log := mustSurvey(t, text.String()+`["RETURN 1", {}, {"time": 0}]`)
	if log.Misplaced != 1 || log.Span != (lines-1)*time.Second {
		t.Errorf("%d are misplaced in %v", log.Misplaced, log.Span)
	}
}

func TestALogMayGrowButNotChange(t *testing.T) {
	log := mustSurvey(t, clientLog)
	for text, wantErr := range map[string]error{
		clientLog + `["half a line`:                           nil,
		strings.Replace(clientLog, "22", "23", 1):             errChanged,
		strings.Replace(clientLog, "RETURN n", "DELETE n", 1): errChanged,
		strings.Split(clientLog, "\n")[0]:                     errChanged,
	} {
		if err := os.WriteFile(log.Path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := listed(log); !errors.Is(err, wantErr) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// FuzzLog holds any text to this: it is refused as bad input, or is read alike twice, in order and with parameters that decode.
func FuzzLog(f *testing.F) {
	f.Add(clientLog)
	f.Add(neo4jLog)
	f.Add(neo4jEntry("00.000", "success", "1", "neo4j", "UNWIND [{a: -1}, {a: 2}] AS x MATCH ()-[*1..2]-() RETURN $a",
		`{a: ['it's', {date: '2020-01-02'}, <null>, {geometry: {type: "Point", coordinates: [1.0, 2.0], crs: {type: link, properties: {href: "x", code: 7203}}}}]}`, 5))
	f.Fuzz(func(t *testing.T, text string) {
		log := &Log{Path: "fuzz", byText: map[string]*Shape{}}
		if err := log.survey(t.Context(), log.newReader(io.NopCloser(strings.NewReader(text)))); err != nil {
			if fault.ExitCode(err) != fault.ExitInput {
				t.Fatal(err)
			}
			return
		}
		r := log.newReader(io.NopCloser(strings.NewReader(text)))
		var at time.Duration
		lastLine := map[string]int{}
		for range log.Count {
			e, err := r.Next()
			if err != nil || e.At < at || e.Session != "" && e.Line < lastLine[e.Session] || !slices.Contains(log.Shapes, e.Shape) {
				t.Fatalf("%+v, %v after %v", e, err, at)
			}
			at, lastLine[e.Session] = e.At, e.Line
			for _, s := range e.Statements {
				if _, err := bolt.DecodeMap(s.Params); err != nil {
					t.Fatal(err)
				}
			}
		}
		if _, err := r.Next(); !errors.Is(err, io.EOF) || at != log.Span {
			t.Fatal(err, at, log.Span)
		}
	})
}
