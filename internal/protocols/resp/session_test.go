package resp

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

type lastNumber float64

func (n *lastNumber) Number(_ []byte, value float64) { *n = lastNumber(value) }

func array(values ...string) string {
	return fmt.Sprintf("*%d\r\n%s", len(values), strings.Join(values, ""))
}

func bulk(text string) string { return string(appendStrings(nil, text)) }

var (
	header    = array(array(":1\r\n", bulk("n")))
	unchanged = array(bulk("Cached execution: 1"), bulk("Query internal execution time: 0.25 milliseconds"))
	query     = protocols.Request{Statements: []protocols.Statement{{Text: "q"}}, Writes: true}
)

// A scripted connection gives each reply after a request.
type scripted struct {
	replies []string
	current io.Reader
}

func (s *scripted) Write(p []byte) (int, error) {
	s.current, s.replies = iotest.OneByteReader(strings.NewReader(s.replies[0])), s.replies[1:]
	return len(p), nil
}

func (s *scripted) Read(p []byte) (int, error) { return s.current.Read(p) }

// A reading is what a session makes of a reply.
type reading struct {
	Broken, Over bool
	Outcome      protocols.Outcome
	Seconds      lastNumber
}

func readInPieces(reply string, size int) (r reading) {
	s := session{rowLimit: -1}
	s.reader.numbers = &r.Seconds
	_, _ = s.Start(nil, query)
	for data := []byte(reply); len(data) > 0; data = data[min(size, len(data)):] {
		_, progress, err := s.Receive(nil, data[:min(size, len(data))])
		if err != nil {
			return reading{Broken: true}
		}
		r.Over = progress == protocols.Over
	}
	r.Outcome = s.Finish()
	return r
}

func anyValue(depth int) *rapid.Generator[string] {
	// A string may look like the end of a reply.
	text := rapid.OneOf(rapid.StringOfN(rapid.RuneFrom([]rune("*$:-\r\n019x")), 0, 14, -1), rapid.Just(unchanged))
	kinds := []*rapid.Generator[string]{
		rapid.Map(rapid.Int64(), func(n int64) string { return fmt.Sprintf(":%d\r\n", n) }), rapid.Map(text, bulk), rapid.Just("$-1\r\n"),
	}
	if depth > 0 {
		kinds = append(kinds, rapid.Map(rapid.SliceOfN(anyValue(depth-1), 0, 12), func(values []string) string { return array(values...) }))
	}
	return rapid.OneOf(kinds...)
}

func TestRowsAreCountedHoweverTheyArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(anyValue(3), 0, 20).Draw(t, "rows")
		reply := array(header, array(rows...), unchanged)
		want := reading{Over: true, Seconds: 0.00025, Outcome: protocols.Outcome{Rows: int64(len(rows)), MayHaveCommitted: true}}
		for _, size := range []int{1, rapid.IntRange(2, 60).Draw(t, "size"), len(reply)} {
			if diff := cmp.Diff(want, readInPieces(reply, size)); diff != "" {
				t.Fatal(size, diff)
			}
		}
		if readInPieces(reply[:len(reply)-1], 50).Over {
			t.Fatal("a reply was over before its end")
		}
	})
}

func TestFailuresAreClassified(t *testing.T) {
	for reply, want := range map[string]protocols.Failure{
		"-Max pending queries exceeded\r\n":                      {Code: "FalkorDB.QueueFull", Remedy: protocols.TryAgain},
		"-LOADING Redis is loading the dataset in memory\r\n":    {Code: "FalkorDB.Loading", Remedy: protocols.TryAgain},
		array(header, array(":1\r\n"), "-Query timed out\r\n"):   {Code: "FalkorDB.Timeout"},
		array(header, array("-Division by zero\r\n"), unchanged): {Code: "FalkorDB.Error"},
	} {
		got := readInPieces(reply, 7)
		if f := got.Outcome.Failure; !got.Over || f == nil || f.Code != want.Code || f.Remedy != want.Remedy || got.Outcome.MayHaveCommitted || got.Seconds != 0 {
			t.Errorf("%q: %+v", reply, got)
		}
	}
}

func TestAReplyOfAnotherShapeBreaksTheConnection(t *testing.T) {
	for _, reply := range []string{
		"+OK\r\n", "HTTP/1.1 400 Bad Request\r\n", "*2\r\n", array(array()), array(unchanged) + "*", array(header, ":1\r\n", unchanged),
		array(header, "*99999999999999999999\r\n"), array(header, array("?\r\n"), unchanged), array(array(":1\r\n")), "-" + strings.Repeat("x", 2*maxLine),
	} {
		if got := readInPieces(reply, 4096); !got.Broken {
			t.Errorf("%.40q: %+v", reply, got)
		}
	}
}

func TestAQueryIsOneCommandAndAllocatesNothing(t *testing.T) {
	var s session
	conn := &scripted{replies: []string{array(bulk("RESULTSET_SIZE"), ":-1\r\n"), array(bulk("TIMEOUT_MAX"), ":500\r\n")}}
	if err := s.Prepare(conn, protocols.Settings{Timeout: time.Minute, Numbers: new(lastNumber)}); err != nil {
		t.Fatal(err)
	}
	request := protocols.Request{Statements: []protocols.Statement{{Text: "RETURN $a", Params: packed(t, map[string]any{"a": []any{1.5, `"`, map[string]any{"b c": 7}}})}}}
	reply := []byte(array(header, array(array(bulk("a long string value"))), array(bulk("Nodes created: 1"), bulk("Query internal execution time: 1.5 milliseconds"))))
	var out []byte
	var outcome protocols.Outcome
	allocations := testing.AllocsPerRun(100, func() {
		out, _ = s.Start(out[:0], request)
		_, _, _ = s.Receive(nil, reply[:len(reply)-9])
		_, _, _ = s.Receive(nil, reply[len(reply)-9:])
		outcome = s.Finish()
	})
	want := array(bulk("GRAPH.QUERY"), bulk("benchgraph"), bulk(`CYPHER a=[1.5,"\"",{`+"`b c`:7}] RETURN $a"), bulk("--compact"), bulk("TIMEOUT"), bulk("500"))
	if string(out) != want || allocations > 0 || outcome.Rows != 1 || !outcome.Changed {
		t.Errorf("%v allocations for %q and %+v", allocations, out, outcome)
	}
}

func TestAFailedLoginIsExplainedWithoutThePassword(t *testing.T) {
	for reply, want := range map[string]string{
		"-ERR unknown command 'AUTH', with args beginning with: 'secret'\r\n": "unknown command",
		"HTTP/1.1 400 Bad Request\r\n":                                        "not that of a Redis",
		"":                                                                    "may want TLS",
	} {
		_, err := New(protocols.Server{Password: "secret"}).LogIn(&scripted{replies: []string{reply}})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", reply, err)
		}
	}
}

// FuzzReader reads byte by byte, which takes none of the shortcuts, and in larger pieces. The two must agree.
func FuzzReader(f *testing.F) {
	node := array(array(":8\r\n", array(":12345\r\n", array(":0\r\n"), array(array(":0\r\n", ":2\r\n", bulk("woman")), array(":1\r\n", ":1\r\n", "$-1\r\n")))))
	f.Add(array(header, array(node, node), unchanged), uint8(200))
	f.Add(array(array(bulk("Properties set: 2"))), uint8(5))
	f.Add("-Query timed out\r\n", uint8(3))
	f.Fuzz(func(t *testing.T, reply string, size uint8) {
		sameNumber := cmp.Comparer(func(a, b lastNumber) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
		if diff := cmp.Diff(readInPieces(reply, 1), readInPieces(reply, 4*int(size)+2), sameNumber); diff != "" {
			t.Fatal(diff)
		}
	})
}
