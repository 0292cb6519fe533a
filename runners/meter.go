package runners

import (
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/benchgraph/benchgraph/internal/jvm"
	"github.com/benchgraph/benchgraph/results"
)

// samplePeriod is mgbench's, so that tracks can be laid side by side.
const samplePeriod = 50 * time.Millisecond

// A gauge reads what a server has consumed.
type gauge interface {
	read() (reading, error)
	// resetPeak restarts the high-water mark of resident memory, and says whether it could.
	resetPeak() bool
	compilerCPU() (cpu time.Duration, known bool)
	// pids are the processes that it reads, the main one first, if this machine shows them.
	pids() []int
	// signal and confine do nothing where the process cannot be seen or moved.
	signal(syscall.Signal)
	confine(cpus []int) (release func())
}

// A costlyGauge has a reading for within a window, where a whole one would slow the server.
type costlyGauge interface {
	readCheaply() (reading, error)
}

// A reading has the processor time so far, the resident memory and its high-water mark.
type reading struct {
	cpu       time.Duration
	ram, peak int64
}

// sampledOnly is the part of a gauge that sees neither a high-water mark nor threads.
type sampledOnly struct{}

func (sampledOnly) pids() []int                        { return nil }
func (sampledOnly) signal(syscall.Signal)              {}
func (sampledOnly) confine([]int) func()               { return func() {} }
func (sampledOnly) resetPeak() bool                    { return false }
func (sampledOnly) compilerCPU() (time.Duration, bool) { return 0, false }

// A Meter measures a server's consumption within one window.
type Meter struct {
	gauge   gauge
	track   bool
	exact   bool // the kernel's high-water mark belongs to this window
	started time.Time
	first   reading
	usage   results.Usage
	err     error

	counters *counterWatch
	// jvm is nil for a server that runs on none.
	jvm     *jvm.JVM
	account jvm.Account

	stop    chan struct{}
	sampler sync.WaitGroup
	once    sync.Once
}

func startMeter(g gauge, j *jvm.JVM, track bool) *Meter {
	m := &Meter{gauge: g, jvm: j, track: track, stop: make(chan struct{})}
	if g == nil {
		return m
	}
	m.counters = watchCounters(g.pids())
	m.exact = g.resetPeak()
	m.started = time.Now()
	if m.first, m.err = g.read(); m.err != nil {
		return m
	}
	m.record(m.first)
	if track || !m.exact || j != nil {
		m.sampler.Go(m.sampleUntilStopped)
	}
	return m
}

func (m *Meter) sampleUntilStopped() {
	ticker := time.NewTicker(samplePeriod)
	defer ticker.Stop()
	read := m.gauge.read
	if costly, ok := m.gauge.(costlyGauge); ok {
		read = costly.readCheaply
	}
	for m.err == nil {
		select {
		case <-m.stop:
			return
		case <-ticker.C:
			m.sample(read)
		}
	}
}

func (m *Meter) sample(read func() (reading, error)) {
	var r reading
	if r, m.err = read(); m.err == nil {
		m.record(r)
	}
}

func (m *Meter) record(r reading) {
	m.usage.CPUSeconds = (r.cpu - m.first.cpu).Seconds()
	m.usage.PeakRAM = max(m.usage.PeakRAM, r.ram)
	if m.exact {
		m.usage.PeakRAM = max(m.usage.PeakRAM, r.peak)
	}
	if m.track {
		m.usage.Track = append(m.usage.Track, results.UsageSample{Offset: time.Since(m.started).Seconds(), CPUSeconds: m.usage.CPUSeconds, RAM: r.ram})
	}
	if m.jvm == nil {
		return
	}
	if counters, err := m.jvm.Counters(); err == nil {
		m.account.Add(time.Since(m.started).Seconds(), counters)
	}
}

// Stop ends the window. The usage is nil where it cannot be known: for an
// external server and, with an error, for one that died.
func (m *Meter) Stop() (*results.Usage, error) {
	if m.gauge == nil {
		return nil, nil
	}
	m.once.Do(func() {
		close(m.stop)
		m.sampler.Wait()
		if m.err == nil {
			m.sample(m.gauge.read)
		}
		m.usage.Counters = m.counters.stop(m.gauge.pids())
		m.usage.JVM = m.account.Total()
	})
	if m.err != nil {
		return nil, fmt.Errorf("read the server's usage: %w", m.err)
	}
	return &m.usage, nil
}
