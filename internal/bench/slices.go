package bench

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/results"
)

// A slice is so short that both sides meet the same machine. With several workers it
// is longer, because each slice ends with some of them waiting for the last reply.
const sliceTime, sliceTimeOfMany = time.Millisecond, 10 * time.Millisecond

// A side is one half of a bout under way.
type side struct {
	*stage
	m *measurement
}

// A slicing is one side's load on one pair of servers.
type slicing struct {
	side
	load       slicedLoad
	meterErr   error
	repetition results.Repetition
	// times has the length of each slice.
	times []time.Duration
	total time.Duration
	err   error
}

// onBoth does the same to both sides at once, so that neither has rested longer. Which begins is left to chance.
func onBoth(pair [2]*slicing, do func(*slicing) error) bool {
	var both sync.WaitGroup
	for _, i := range rand.Perm(len(pair)) {
		both.Go(func() { pair[i].err = do(pair[i]) })
	}
	both.Wait()
	return pair[0].err == nil && pair[1].err == nil
}

// startServer keeps a server that has only been read, unless the measurement is to be cold.
func (s *slicing) startServer(ctx context.Context) error {
	policy := OnWrite
	if s.m.Method.WarmUp == Cold {
		policy = Each
	}
	if err := s.live.acquire(ctx, policy); err != nil {
		return err
	}
	return s.live.connect(ctx, nil, s.m.Key.Authorized)
}

// warm gives a steady warm-up a set time, the same on both sides. A query that needs a whole window for one execution gets none.
func (s *slicing) warm(ctx context.Context) (err error) {
	m, began := s.m, time.Now()
	s.repetition = results.Repetition{Started: began.UTC(), StartupSeconds: s.live.server.startup().Seconds()}
	switch slow := m.result.Count > 0 && m.result.Count <= int64(m.Key.Workers); {
	case m.Method.WarmUp == Cold:
		return nil
	case m.Method.WarmUp == Vulcanic && m.Method.Count == 0 && m.Key.Mode == results.Isolated:
		// The pool has no count here. It stands for what one worker does in a window.
		err = s.warmUpFor(ctx, m, m.Method.SingleThreaded)
	case m.Method.WarmUp != Steady:
		err = s.warmUp(ctx, m)
	case !slow || s.live.runner.Traits().JIT:
		err = s.warmUpFor(ctx, m, m.Method.WarmUpLimit)
	}
	if err == nil && (m.result.Writes || m.Method.WarmUp == Hot) {
		err = s.live.server.Tidy(ctx)
	}
	s.repetition.WarmUpSeconds = time.Since(began).Seconds()
	return err
}

// measureInSlices adds one repetition to both sides, or leaves an error in at least one.
func measureInSlices(ctx context.Context, pair [2]*slicing, order *rand.Rand) {
	if !onBoth(pair, func(s *slicing) error { return s.warm(ctx) }) {
		return
	}
	extent := extentOf(pair)
	var sizes []int64
	if onBoth(pair, func(s *slicing) error { return s.connectLoad(ctx) }) {
		sizes = alternate(pair, extent, order)
	}
	failed := pair[0].err != nil || pair[1].err != nil
	for _, s := range pair {
		s.finish(ctx, failed)
	}
	if pair[0].err != nil || pair[1].err != nil {
		return
	}
	for i, typical := range typicalRates(sizes, pair[0].times, pair[1].times) {
		s := pair[i]
		s.addLiveMemory(ctx, s.m, &s.repetition)
		s.repetition.Typical = typical * (1 - s.repetition.Load.ErrorRate())
		s.m.result.Count = s.repetition.Load.Entries
		s.m.result.Settings.TimeLimit = 0
		s.m.result.Repetitions = append(s.m.result.Repetitions, s.repetition)
	}
}

// An extent says how long a pair runs: for its least entries, and on to its most until the time is up.
type extent struct {
	least, most int64
	time        time.Duration
}

// extentOf has the first pair run for a window, unless the user gave a count. Later pairs run
// as many entries, and more if that fills under half a window, as when the first met a busy machine.
func extentOf(pair [2]*slicing) extent {
	m := pair[0].m
	if m.Method.Load.Duration == 0 && (m.Method.Count > 0 || m.Key.Mode != results.Isolated) {
		return extent{least: m.pool.Count, most: m.pool.Count}
	}
	e := extent{least: m.result.Count, most: math.MaxInt64, time: m.Method.SingleThreaded}
	if e.least > 0 {
		e.time /= 2
	}
	for _, s := range pair {
		e.most = min(e.most, s.m.pool.Limit()-s.live.place(s.m.pool))
	}
	return e
}

func (s *slicing) connectLoad(ctx context.Context) (err error) {
	s.load, err = s.live.slice(ctx, s.m.pool, s.m.Method.Load)
	return err
}

// alternate gives both sides the same entries, a few at a time and in random order, and returns how many each slice had.
// The resting server is paused, or its background work would slow the other.
func alternate(pair [2]*slicing, e extent, order *rand.Rand) (sizes []int64) {
	options := pair[0].m.Method.Load
	serverCPUs, clientCPUs := pair[0].m.sliceCPUs()
	if ofHead, _ := pair[1].m.sliceCPUs(); ofHead == nil && serverCPUs != nil {
		// The user chose the head's processors, and that is the difference to measure.
		serverCPUs, clientCPUs = nil, options.CPUs
	}
	release, err := load.Pin(clientCPUs)
	defer release()
	if err != nil {
		pair[0].err = err
		return nil
	}
	workers, length := int64(options.Workers), sliceTime
	if workers > 1 {
		length = sliceTimeOfMany
	}
	for _, s := range pair {
		s.live.server.Pause(true)
		defer s.live.server.Pause(false)
		defer s.live.server.Confine(serverCPUs)()
	}
	// Both meters run only while both servers are held, or one side would be charged for work between the windows.
	for _, s := range pair {
		meter := s.live.server.Meter(s.m.Method.Track)
		defer func() { s.repetition.Usage, s.meterErr = meter.Stop() }()
	}
	for done, size := int64(0), workers; done < e.least || done < e.most && max(pair[0].total, pair[1].total) < e.time; {
		if done < e.least {
			size = min(size, e.least-done)
		}
		size = min(size, e.most-done)
		first := order.IntN(2)
		for _, s := range []*slicing{pair[first], pair[1-first]} {
			if s.runSlice(size); s.err != nil {
				return nil
			}
		}
		sizes = append(sizes, size)
		done += size
		// The first entries may have been unusually quick, so the size at most doubles.
		size = max(workers, min(2*size, int64(2*length.Seconds()*float64(done)/(pair[0].total+pair[1].total).Seconds())))
	}
	return sizes
}

func (s *slicing) runSlice(size int64) {
	s.live.server.Pause(false)
	defer s.live.server.Pause(true)
	var took time.Duration
	took, s.err = s.load.Next(size)
	s.times = append(s.times, took)
	s.total += took
}

// finish closes the load and, unless the slices broke off, holds it to the workload's expectations.
func (s *slicing) finish(ctx context.Context, brokeOff bool) {
	if s.load == nil {
		return
	}
	summary := s.load.Close()
	s.repetition.Load = summary
	s.m.hideSecrets(summary)
	if s.err = s.live.account(ctx, s.m.pool, summary, s.m.result.Writes, s.err); s.err != nil || brokeOff {
		return
	}
	if s.err = errors.Join(s.meterErr, s.m.tolerate(summary)); s.err == nil {
		s.err = s.inspect(ctx, s.m, summary)
	}
	results.AddCaveats(&s.m.result.Caveats, slices.Concat(summary.Caveats, emptyCaveats(s.m, summary))...)
}

// typicalRates ranks the slices by the ratio of the sides' times, and returns each side's geometric mean rate in the middle half.
// The outer quarters hold the slices in which something else had the processor.
func typicalRates(sizes []int64, base, head []time.Duration) (rates [2]float64) {
	ranked := make([]int, len(sizes))
	for i := range ranked {
		ranked[i] = i
	}
	ratio := func(i int) float64 { return head[i].Seconds() / base[i].Seconds() }
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Compare(ratio(a), ratio(b)) })
	middle := ranked[len(ranked)/4 : len(ranked)-len(ranked)/4]
	for side, times := range [][]time.Duration{base, head} {
		var sum float64
		for _, i := range middle {
			sum += math.Log(float64(sizes[i]) / times[i].Seconds())
		}
		rates[side] = math.Exp(sum / float64(len(middle)))
	}
	return rates
}
