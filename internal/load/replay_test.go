package load

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// replayOf returns the job of a log, with a query for each shape.
func replayOf(t *testing.T, server *standin.Server, text string, o Options) Job {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	err := os.WriteFile(path, []byte(text), 0o644)
	if err == nil {
		o.Log, err = replay.Survey(t.Context(), path)
	}
	if err != nil {
		t.Fatal(err)
	}
	var queries []querygen.Query
	for _, shape := range o.Log.Shapes {
		queries = append(queries, querygen.Query{Name: shape.Name(), Statements: []string{shape.Text}})
	}
	return Job{Endpoint: server.Endpoint, Pool: querygen.Spec{Parts: []querygen.Part{{Queries: queries}}}, Options: o}
}

func mustReplay(t *testing.T, j Job) *results.Load {
	t.Helper()
	s, err := j.Run(t.Context(), Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAReplayKeepsEachSessionsOrder(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		const entries = 600
		// The first session's entries overflow the queues, which leaves the other workers idle.
		padding := strings.Repeat("x", 2*maxQueued/100)
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		for i := range entries {
			session, pad := random.IntN(7), ""
			if i < 100 {
				session, pad = 0, padding
			}
			fmt.Fprintf(&text, `["RETURN $i", {"i": %d, "s": %d, "pad": %q}, {"session": %[2]d}]`+"\n", i, session, pad)
		}
		var mu sync.Mutex
		var seen sightings
		last, busy, connections := map[any]int64{}, map[any]bool{}, map[int]bool{}
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			session := q.Params["s"]
			mu.Lock()
			if busy[session] || index(q) < last[session] {
				t.Errorf("entry %d of session %v came beside or after %d", index(q), session, last[session])
			}
			busy[session], last[session], connections[q.Connection] = true, index(q), true
			mu.Unlock()
			time.Sleep(50 * time.Microsecond)
			mu.Lock()
			defer mu.Unlock()
			busy[session] = false
			seen.note(q)
			return standin.Value(1)
		}})
		o.Workers = 4
		wantCounts(t, mustReplay(t, replayOf(t, server, text.String(), o)), counts{successes: entries})
		seen.want(t, entries)
		if len(connections) < 2 {
			t.Error("the sessions did not run side by side")
		}
	})
}

func TestAReplayKeepsTheLogsPace(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		const speed = 100
		times := []float64{0, 1, 20, 20, 21, 40}
		var text strings.Builder
		for i, at := range times {
			fmt.Fprintf(&text, `["RETURN $i", {"i": %d}, {"time": %v, "session": %d}]`+"\n", i, 1000+at, i%2)
		}
		arrivals := make([]time.Time, len(times))
		var mu sync.Mutex
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			mu.Lock()
			defer mu.Unlock()
			arrivals[index(q)] = time.Now()
			return standin.Value(1)
		}})
		o.Workers = 3
		job := replayOf(t, server, text.String(), o)
		job.Options.Rate.QPS = job.Options.Log.Rate(speed)
		s := mustReplay(t, job)
		wantCounts(t, s, counts{successes: 6})
		mu.Lock()
		defer mu.Unlock()
		for i, at := range times {
			// A busy machine can make a query late, but only a wrong pace makes it early or many times too late.
			if after := arrivals[i].Sub(s.Started).Seconds(); after < at/speed-1e-3 || after > at/speed+10 {
				t.Errorf("entry %d came after %v s", i, after)
			}
		}
		if s.OpenLoop == nil || s.OpenLoop.Unsent != 0 || s.Seconds < 0.4 {
			t.Errorf("%v s, %+v", s.Seconds, s.OpenLoop)
		}
	})
}

func TestAReplaysFailuresQuoteNoValue(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			return standin.Reply{Code: "Neo.ClientError.Schema.ConstraintValidationFailed", Message: q.Text}
		}})
		s, err := replayOf(t, server, "\n"+strings.Repeat(`["CREATE ({name: 'SECRET'})"]`+"\n", 500), o).Run(t.Context(), Hooks{})
		if all := fmt.Sprint(s.Errors, s.Caveats, err); err == nil || strings.Contains(all, "SECRET") || !strings.HasPrefix(s.Errors[0].Sample, "line 2 of the log") {
			t.Error(all)
		}
	})
}

func TestAWarmUpRepeatsTheShapesOfItsPool(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if q.Text != "RETURN 1" {
			t.Errorf("%s was sent", q.Text)
		}
		return standin.Value(1)
	}})
	job := replayOf(t, server, `["RETURN 1", {}, {"session": 1}]`+"\n"+`["CREATE ()"]`, Options{Workers: 2, Duration: time.Minute, Tick: minTick})
	job.Pool.Parts[0].Queries = job.Pool.Parts[0].Queries[:1]
	s, err := job.Run(t.Context(), Hooks{Interval: func(results.Interval) bool { return server.Counts().Queries < 10 }})
	if err != nil || s.Successes < 10 {
		t.Errorf("%+v, %v", s, err)
	}
}
