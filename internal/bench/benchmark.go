// Package bench plans measurements and carries them out.
//
// A Benchmark is what a user asked for. It expands into Cases, one for each measurement. A session sorts the
// cases into stages, one for each graph on each target. A stage's liveServer owns the running server and
// knows what has been done to it. Each repetition asks it for a server in the state that the restart policy
// calls for, warms that up and runs the pool. Real servers are reached only through the interfaces in runner.go.
package bench

import (
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/secret"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/workloads"
)

// A Benchmark is a choice of queries, a target, and the way to measure them there.
type Benchmark struct {
	Target    Target
	Catalog   *workloads.Catalog
	Selectors []string
	// Graph takes the place of Catalog where Method.Load has a log to replay.
	Graph *workloads.Selection
	// Variables are the workloads' own, and Secrets hides those of them that must not be shown.
	Variables map[string]string
	Secrets   *secret.Set
	// Swept are the settings that tell this benchmark from others in a sweep, as they may be shown.
	Swept map[string]string
	// Mixed and Realistic hold a count and shares each. With neither, every query runs in isolation.
	Mixed, Realistic [][]int
	// Scenarios, when set, are measured in place of the queries. Alone adds the runs that show what one stream costs another.
	Scenarios []string
	Alone     bool
	// AlsoAnalytical repeats the benchmark in Memgraph's analytical mode.
	AlsoAnalytical bool
	DatasetDir     string
	Method         Method
}

// A Target is a server under test. Two targets of one name and storage mode are the same.
type Target struct {
	Name string
	// Config has been resolved.
	Config runners.Config
	// AllowWrites permits writes to data that benchgraph did not import.
	AllowWrites bool
}

// vendor is nil for an external server that has yet to say what it is.
func (t Target) vendor() runners.Vendor { return vendors.All().Named(t.Config.Vendor) }

// startedTraits are those of a server that benchgraph starts, and none for any other.
func (t Target) startedTraits() database.Traits {
	if t.vendor() == nil || t.Config.Place == results.External {
		return database.Traits{}
	}
	return t.vendor().Traits(t.Config.StorageMode)
}

// licensed says that a server will be started with the licence that the authorization pass needs.
func (t Target) licensed() bool {
	vendor, ok := t.vendor().(runners.Licensed)
	return ok && t.Config.Place != results.External && vendor.HasLicence(t.Config)
}

// A Method says how to measure.
type Method struct {
	// Load also holds the seed.
	Load load.Options
	// Speed is the multiple of a log's pace that Load's rate stands for.
	Speed float64
	// LoadOn says where the load comes from.
	LoadOn remote.Config
	// Count is the size of an isolated pool. Zero means what one worker runs in
	// SingleThreaded, but at least LowerBound.
	Count, LowerBound int64
	SingleThreaded    time.Duration
	WarmUp            WarmUp
	// WarmUpLimit bounds a warm-up that waits for the server to settle.
	WarmUpLimit time.Duration
	Restart     Restart
	Repeat      int
	// CPUsGiven says that the user chose the processors of the server or the client.
	CPUsGiven bool
	// Track keeps the server's RAM and CPU over time.
	Track             bool
	ParallelExecution bool
	// Authorization adds a pass as a user with fine-grained privileges, where the server has them.
	Authorization bool
	// AuthorizationAsked says that the user asked for that pass, and so is told if it cannot run.
	AuthorizationAsked bool
	Thresholds         []results.Threshold
	// Objective, when set, makes the measurement a search for the highest rate that holds it.
	Objective    []results.Threshold
	StepDuration time.Duration
	// RaisedStream is the stream of a scenario whose rate the search sets.
	RaisedStream string
}

// searches says that the measurement is a capacity search.
func (m Method) searches() bool { return len(m.Objective) > 0 }

// timed says that a load lasts a set time, and so goes on past the end of its pool.
func (m Method) timed() bool { return m.Load.Duration > 0 || m.searches() }

// objective is the search's thresholds as they are stored.
func (m Method) objective() (texts []string) {
	for _, threshold := range m.Objective {
		texts = append(texts, threshold.String())
	}
	return texts
}

// A WarmUp is one of the named ways to warm up, or a time such as 2m.
type WarmUp string

// The named warm-ups.
const (
	Steady   WarmUp = "steady"
	Cold     WarmUp = "cold"
	Hot      WarmUp = "hot"
	Vulcanic WarmUp = "vulcanic"
)

// fixed is the length of a warm-up that is a time, or zero.
func (w WarmUp) fixed() time.Duration {
	d, _ := time.ParseDuration(string(w))
	return d
}

// settles says that the warm-up runs the workload long enough to calibrate after it.
func (w WarmUp) settles() bool { return w == Steady || w.fixed() > 0 }

// A Restart says when a server is replaced by a new one on restored data.
type Restart string

// The restart policies.
const (
	Each    Restart = "each"
	OnWrite Restart = "on-write"
	Never   Restart = "never"
)
