package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

const (
	// calibrationTime is how long one worker is timed on a server that has settled.
	calibrationTime = 400 * time.Millisecond
	// longestOverrun bounds the first repetition of calibrated writes, as a multiple of the time that was asked for.
	longestOverrun = 2
)

// sizePools gives every pool a count, except those that are cheaper to calibrate after their own warm-up.
func (st *stage) sizePools(ctx context.Context, measurements ...*measurement) error {
	for _, m := range measurements {
		jit := st.live.runner.Traits().JIT
		if _, whole, _ := st.live.rehearsal(m.pool); st.size(m) || whole && jit && m.Method.WarmUp.settles() {
			continue
		}
		// The measurement gets another server, so that a cold one stays cold.
		err := st.live.acquire(ctx, OnWrite)
		if err == nil {
			err = st.live.connect(ctx, m.clients, false)
		}
		if err == nil && jit {
			_, err = st.settle(ctx, m)
		}
		if err == nil {
			err = st.calibrate(ctx, m)
		}
		if err != nil {
			m.fail(fmt.Errorf("calibrating the count: %w", err))
			if err := errors.Join(ctx.Err(), st.live.stop()); err != nil {
				return err
			}
		}
	}
	return nil
}

// size gives a pool its count, and returns false if that takes a calibration.
func (st *stage) size(m *measurement) bool {
	method, counts := m.Method, &st.session.counts
	m.countUntried = false
	switch {
	case m.Key.Mode != results.Isolated || method.Count > 0:
	case method.timed():
		m.pool.Count = min(method.LowerBound, m.pool.Limit())
	case len(m.result.Repetitions) > 0:
		m.pool.Count = m.result.Count
	case m.peerCount() > 0:
		m.pool.Count = m.peerCount()
	case counts.earlier(m.result) > 0:
		m.pool.Count = counts.earlier(m.result)
	case method.Load.Rate.QPS > 0:
		m.boundCount(int64(meanRate(method.Load.Rate) * method.SingleThreaded.Seconds()))
	default:
		if !st.sizeByCalibration(m) {
			return false
		}
	}
	if !method.timed() {
		m.result.Count = m.pool.Count
	}
	return true
}

func (st *stage) sizeByCalibration(m *measurement) bool {
	counts := &st.session.counts
	if len(st.session.options.CountsFrom) > 0 {
		m.warn("no-earlier-count", "The count was calibrated, because --counts-from has none for this pool and data.")
	}
	var count int64
	if m.result.Writes {
		count = counts.get(st.countKey(m, m.Key.Workers))
	}
	if count == 0 {
		count = counts.get(st.countKey(m, 0))
		m.countUntried = m.result.Writes && count > 0
	}
	if count == 0 {
		if _, whole, _ := st.live.rehearsal(m.pool); whole || st.live.restores(m.Method.Restart) {
			return false
		}
		m.warn("not-calibrated", "The count is the lower bound, because calibrating would have changed the graph. Set it with --query-count.")
	}
	m.calibrated = count
	m.boundCount(m.slowestCount())
	return true
}

func (m *measurement) boundCount(count int64) {
	m.pool.Count = max(m.Method.LowerBound, count)
	if limit := m.pool.Limit(); m.pool.Count >= limit {
		m.pool.Count = limit
		m.warn("count-capped", "The count was cut to %d, where the query runs out of new parameter values.", limit)
	}
}

func meanRate(rate results.Rate) float64 { return (rate.QPS + cmp.Or(rate.RampTo, rate.QPS)) / 2 }

// calibrate times one worker on the running server. Writes that cannot be rolled back are really made.
func (st *stage) calibrate(ctx context.Context, m *measurement) error {
	options := st.untimedOptions(m)
	options.Workers = 1
	options.Duration = calibrationTime
	_, options.Rehearse, _ = st.live.rehearsal(m.pool)
	summary, err := st.run(ctx, m, m.pool.Rehearsal(), options, load.Hooks{})
	if allFailed(summary) {
		err = errors.New(describeFailures(summary))
	}
	if err != nil {
		return err
	}
	err = st.session.counts.put(st.countKey(m, 0), max(1, int64(summary.Throughput*m.Method.SingleThreaded.Seconds())))
	st.size(m)
	return err
}

// overruns says that an untried count is to end where it has got to. Calibration cannot foresee a write that
// slows down as the graph grows. A count that has been tried always runs whole, however slow a later build is.
func (m *measurement) overruns(elapsed float64, done int64) bool {
	return m.countUntried && elapsed >= longestOverrun*m.Method.SingleThreaded.Seconds() && done >= m.Method.LowerBound
}

// keepTriedCount makes what the first repetition ran the count of every later one, on every target and build.
func (st *stage) keepTriedCount(m *measurement, summary *results.Load) error {
	if !m.countUntried {
		return nil
	}
	done := summary.Successes + summary.Failures
	if done < m.result.Count {
		st.session.options.Progress.Note("%s is slower than calibrated, so its count is %d and not %d", m.Key.Name(), done, m.result.Count)
	}
	m.result.Count = done
	return st.session.counts.put(st.countKey(m, m.Key.Workers), done)
}

// A countKey says what a count is of, and where it holds. It has nothing of the build, as writes compare only at one count.
type countKey struct {
	Of    countID
	Where results.SettingList
	// Address tells external servers apart.
	Address string
}

// A countID is a seeded stream of queries on a graph, by their fingerprints, and the time that it is to fill.
// Workers is zero for a calibrated count, and set for the count of writes that have been tried with so many.
type countID struct {
	Data, Pool string
	Time       time.Duration
	Workers    int
	// Server is set where each target has a count of its own, as different vendors do until the least is taken.
	Server string `json:",omitempty"`
}

func (st *stage) countKey(m *measurement, workers int) countKey {
	info := st.live.runner.Info()
	key := countKey{
		Of:    countID{Data: m.result.Data, Pool: m.result.Pool, Time: m.Method.SingleThreaded, Workers: workers},
		Where: slices.Concat(st.session.run.Host.List(), info.List(), m.result.Settings.List()).Affecting(results.AffectsCount),
	}
	if st.session.options.DifferentVendors {
		key.Of.Server = st.target.Name + " " + string(info.Durability)
	}
	if info.Place == results.External {
		key.Address = info.Source
	}
	return key
}

// A countStore remembers counts. Within a session the first for a countID stands for every target.
type countStore struct {
	dir        string
	load, save bool
	session    map[countID]int64
	// given has the counts of --counts-from, under their measurement's ID and under none.
	given map[givenCount]int64
}

type givenCount struct {
	data, pool, id string
	rate           results.Rate
}

func newCountStore(dir string, options Options) countStore {
	c := countStore{dir: dir, load: options.LoadCounts, save: options.SaveCounts, session: map[countID]int64{}, given: map[givenCount]int64{}}
	for _, run := range options.CountsFrom {
		for _, m := range run.Measurements {
			for _, key := range []givenCount{{m.Data, m.Pool, m.ID(), m.Rate}, {m.Data, m.Pool, "", m.Rate}} {
				c.given[key] = cmp.Or(c.given[key], m.Count)
			}
		}
	}
	return c
}

// earlier prefers the same measurement to another of its pool, since a sweep can hold one pool with several counts.
func (c *countStore) earlier(m *results.Measurement) int64 {
	return cmp.Or(c.given[givenCount{m.Data, m.Pool, m.ID(), m.Rate}], c.given[givenCount{m.Data, m.Pool, "", m.Rate}])
}

func (c *countStore) path(key countKey) string { return filepath.Join(c.dir, querygen.Digest(key)) }

// get returns zero for a count that is unknown.
func (c *countStore) get(key countKey) int64 {
	if c.session[key.Of] == 0 && c.load {
		text, _ := os.ReadFile(c.path(key))
		count, _ := strconv.ParseInt(string(text), 10, 64)
		c.session[key.Of] = max(0, count)
	}
	return c.session[key.Of]
}

func (c *countStore) put(key countKey, count int64) error {
	c.session[key.Of] = count
	if !c.save {
		return nil
	}
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(c.path(key), strconv.AppendInt(nil, count, 10), 0o644)
}
