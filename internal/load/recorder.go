package load

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A recorder holds a run's counts and histograms.
type recorder struct {
	ledgers    []*ledger
	anySuccess atomic.Bool

	mu       sync.Mutex
	kinds    []kindRecord
	failures int64
	errors   []results.ErrorGroup
	series   series
	// service and lag are nil in a closed loop.
	service, lag *latency.Histogram
	// overslept is the longest that a free worker was late.
	overslept time.Duration
}

type kindRecord struct {
	results.Tally
	histogram *latency.Histogram
	changed   int64
	// unchanged is the place in the run of a success that changed nothing, if there is one.
	unchanged int64
}

func newRecorder(kinds int, o Options) *recorder {
	r := &recorder{kinds: make([]kindRecord, kinds), series: newSeries(kinds, o)}
	for i := range r.kinds {
		r.kinds[i].histogram = latency.New()
	}
	if o.Rate.QPS > 0 {
		r.service, r.lag = latency.New(), latency.New()
	}
	return r
}

func (r *recorder) newLedger() *ledger {
	l := &ledger{recorder: r, batch: make([]outcome, 0, batchSize)}
	r.ledgers = append(r.ledgers, l)
	return l
}

func (r *recorder) addSuccesses(batch []outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range batch {
		o := &batch[i]
		kind := &r.kinds[o.kind]
		kind.Successes++
		if kind.Successes == 1 {
			kind.MinRows = o.rows
		}
		if o.changed {
			kind.changed++
			kind.Growth = kind.Growth.Plus(o.growth)
		} else {
			kind.unchanged = o.index
		}
		kind.Retries += int64(o.retries)
		kind.Rows += o.rows
		kind.MinRows, kind.MaxRows = min(kind.MinRows, o.rows), max(kind.MaxRows, o.rows)
		kind.histogram.Record(o.end - o.due)
		r.series.at(o.end).add(o.kind, o.end-o.due)
		if r.service != nil {
			r.service.Record(o.end - o.sent)
			r.addLag(o)
		}
	}
}

func (r *recorder) addLag(o *outcome) {
	r.lag.Record(o.sent - o.due)
	r.overslept = max(r.overslept, o.overslept)
}

// addFailure returns the number of failures so far.
func (r *recorder) addFailure(o outcome, f *protocols.Failure) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	kind := &r.kinds[o.kind]
	kind.Failures++
	kind.Retries += int64(o.retries)
	if o.unknown {
		kind.Unknown++
	}
	r.series.at(o.end).failures++
	if r.lag != nil {
		r.addLag(&o)
	}
	r.errors = addError(r.errors, results.ErrorGroup{Code: f.Code, Count: 1, Sample: f.Message})
	r.failures++
	return r.failures
}

// The bounds on what a server's errors can add to a result.
const (
	maxErrorGroups = 50
	maxErrorText   = 1000
	otherErrors    = "Other"
)

func addError(groups []results.ErrorGroup, g results.ErrorGroup) []results.ErrorGroup {
	g.Code = shorten(g.Code)
	find := func() int {
		return slices.IndexFunc(groups, func(known results.ErrorGroup) bool { return known.Code == g.Code })
	}
	if find() < 0 && len(groups) >= maxErrorGroups {
		g.Code = otherErrors
	}
	if i := find(); i >= 0 {
		groups[i].Count += g.Count
		return groups
	}
	g.Sample = shorten(g.Sample)
	return append(groups, g)
}

func shorten(text string) string {
	const ellipsis = "..."
	if len(text) <= maxErrorText {
		return text
	}
	return strings.ToValidUTF8(text[:maxErrorText-len(ellipsis)], "") + ellipsis
}

func sortErrors(groups []results.ErrorGroup) {
	slices.SortFunc(groups, func(a, b results.ErrorGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Code, b.Code))
	})
}

func (r *recorder) flush() {
	for _, l := range r.ledgers {
		l.flush()
	}
}

// nextInterval closes the oldest open interval. The costly part runs outside the lock.
func (r *recorder) nextInterval() results.Interval {
	r.flush()
	r.mu.Lock()
	slot, offset := r.series.detach()
	r.mu.Unlock()
	interval := r.series.summarise(slot, offset, r.series.tick)
	r.mu.Lock()
	r.series.spare = append(r.series.spare, slot)
	r.mu.Unlock()
	return interval
}

// fill writes the tallies into a summary, once the run is over.
func (r *recorder) fill(s *results.Load, kinds []querygen.Kind) {
	all := latency.New()
	for i, kind := range r.kinds {
		addCounts(&s.Tally, kind.Tally)
		all.Add(kind.histogram)
		if len(kinds) > 1 {
			kind.Latency = kind.histogram.Summary()
			s.Queries = append(s.Queries, results.QueryTally{Name: kinds[i].Name, Writes: kinds[i].Writes, Tally: kind.Tally})
		}
	}
	s.Latency, s.Errors, s.Metadata = all.Summary(), r.errors, map[string]results.Range{}
	sortErrors(s.Errors)
	for _, l := range r.ledgers {
		l.metadata.addTo(s.Metadata)
	}
}

// addCounts adds everything but the latency and Changed.
func addCounts(t *results.Tally, other results.Tally) {
	if other.Successes > 0 && (t.Successes == 0 || other.MinRows < t.MinRows) {
		t.MinRows = other.MinRows
	}
	t.MaxRows = max(t.MaxRows, other.MaxRows)
	t.Successes += other.Successes
	t.Failures += other.Failures
	t.Unknown += other.Unknown
	t.Retries += other.Retries
	t.Rows += other.Rows
	t.Growth = t.Growth.Plus(other.Growth)
}
