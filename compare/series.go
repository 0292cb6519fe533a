package compare

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/benchgraph/benchgraph/results"
)

// A reducedRun is what a history keeps of a run, which is a tenth of it.
type reducedRun struct {
	run      *results.Run
	readings []reading
	failures int
	// failure describes the first.
	failure string
	caveats []results.Caveat
}

// A subject is one measurement on one graph and pool, in one text. All runs share it.
type subject struct {
	key results.Key
	subjectID
}

// A poolID tells subjects apart by all but the vendor's own text, which older results do not record.
type poolID struct{ target, key, data, pool, objective string }

type subjectID struct {
	poolID
	text string
}

// A reading is one metric of one subject in one run.
type reading struct {
	*subject
	// metric indexes the metrics that are followed.
	metric          int32
	growsWithWork   bool
	mean, deviation float64
	work            float64
	// speed is the machine's, or zero.
	speed float32
	// writes is zero unless the figure depends on how long a pool that writes ran.
	writes length
}

// A reducer may reduce several runs at once.
type reducer struct {
	options  HistoryOptions
	mu       sync.Mutex
	subjects map[subjectID]*subject
}

func newReducer(options HistoryOptions) (*reducer, error) {
	if len(options.Metrics) == 0 {
		options.Metrics = []results.Metric{
			results.QPS, results.MaxRate, results.P50, results.P99, results.PeakRAM, results.LiveHeap, results.PageCache, results.CPU, results.Startup, results.ImportTime,
		}
	}
	return &reducer{options: options, subjects: map[subjectID]*subject{}}, checkThreshold(options.Threshold)
}

func (g *reducer) subject(key results.Key, data, pool, objective, text string) *subject {
	id := subjectID{poolID{key.Target, key.ID(), data, pool, objective}, text}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.subjects[id] == nil {
		g.subjects[id] = &subject{key, id}
	}
	return g.subjects[id]
}

func (g *reducer) reduce(run *results.Run) *reducedRun {
	d := &reducedRun{run: withoutFigures(run)}
	for _, m := range run.Measurements {
		if failure := failureOf(m); failure != "" {
			d.failures, d.failure = d.failures+1, cmp.Or(d.failure, m.Name()+": "+failure)
		} else if m.Status == results.Done {
			d.read(g.subject(m.Key, m.Data, m.Pool, objectiveOf(m), m.Text), m, g.options.Metrics)
			for _, stream := range partsOf(m, nil) {
				if stream.Part == "" {
					d.read(g.subject(stream.Key, m.Data, m.Pool, "", m.Text), stream, g.options.Metrics)
				}
			}
		}
		if m.Unsettled() {
			results.AddCaveats(&d.caveats, unsettledCaveat(m))
		}
	}
	imports := slices.Index(g.options.Metrics, results.ImportTime)
	for _, data := range run.Datasets {
		if imports >= 0 && data.ImportSeconds() > 0 && isUsable(data.Seconds) {
			d.readings = append(d.readings, reading{subject: g.subject(data.Key(), data.Fingerprint, "", "", ""), metric: int32(imports), mean: data.Seconds})
		}
	}
	d.readings = slices.Clone(d.readings) // without the spare room
	return d
}

func (d *reducedRun) read(s *subject, m *results.Measurement, metrics []results.Metric) {
	for i, metric := range metrics {
		if metric == results.PeakRAM && (origin{m, d.run}).hasFixedHeap() {
			continue
		}
		if spread, ok := m.Metrics[metric]; ok && isUsable(spread.Mean) {
			r := reading{subject: s, metric: int32(i), growsWithWork: growsWithWork(m, metric), mean: spread.Mean, deviation: spread.Deviation, work: workOf(m)}
			r.speed = float32(m.Metrics[results.MachineSpeed].Mean)
			if m.Writes && metric != results.Startup {
				r.writes = lengthOf(m)
			}
			d.readings = append(d.readings, r)
		}
	}
}

// withoutFigures keeps the measurements that are searches or are set up unlike the one before.
func withoutFigures(run *results.Run) *results.Run {
	bare := *run
	bare.Measurements = nil
	for i, m := range run.Measurements {
		if before := run.Measurements[max(i-1, 0)]; i > 0 && m.Capacity == nil && m.Target == before.Target && sameSetUp(before, m) {
			continue
		}
		setUp := &results.Measurement{Key: m.Key, Status: m.Status, Settings: m.Settings}
		if m.Capacity != nil {
			setUp.Capacity = &results.Capacity{Objective: m.Capacity.Objective}
		}
		bare.Measurements = append(bare.Measurements, setUp)
	}
	return &bare
}

// A track is a Series with what the search needs beside it.
type track struct {
	*Series
	machine *Machine
	// work has the amount behind each point, for a metric that grows with it.
	work []float64
	// speeds has the machine's speed at each point, or zero.
	speeds []float32
	// writes is that of the latest reading, and recounted has the points at which it changed.
	writes    length
	recounted []int
}

// collect makes the machine that of the runs, which it empties, and returns the tracks of its Series.
func (m *Machine) collect(reduced []*reducedRun, metrics []results.Metric) []*track {
	m.Host, m.Label = reduced[0].run.Host, machineLabel(reduced[0].run.Host)
	var subjects []*subject
	tracks := map[*subject][]track{}
	latest := map[poolID]*subject{}
	for run, d := range reduced {
		m.Runs, m.failures, m.lastFailure = append(m.Runs, d.run), m.failures+d.failures, d.failure
		for _, r := range d.readings {
			if tracks[r.subject] == nil {
				if older := latest[r.poolID]; older != nil && (older.text == "" || r.text == "") {
					// A result that records no text goes on with the series beside it.
					tracks[r.subject] = tracks[older]
				} else {
					subjects = append(subjects, r.subject)
					tracks[r.subject] = make([]track, len(metrics))
				}
				latest[r.poolID] = r.subject
			}
			t := &tracks[r.subject][r.metric]
			if t.Series == nil {
				*t = track{Series: &Series{Key: r.key, Metric: metrics[r.metric]}, machine: m}
			}
			t.add(run, r)
		}
		d.readings = nil
	}
	return m.keep(subjects, tracks)
}

// add counts an import once, though older exports repeat the time of a cached one.
func (t *track) add(run int, r reading) {
	if t.Metric == results.ImportTime && slices.ContainsFunc(t.Points, func(p Point) bool { return p.Value == r.mean }) {
		return
	}
	if r.writes != (length{}) {
		if t.writes != (length{}) && t.writes != r.writes {
			t.recounted = append(t.recounted, len(t.Points))
			t.machine.lastRecount = event{run, r.key.Name()}
		}
		t.writes = r.writes
	}
	t.Points = append(t.Points, Point{Run: run, Value: r.mean, Deviation: r.deviation})
	t.speeds = append(t.speeds, r.speed)
	if r.growsWithWork {
		t.work = append(t.work, r.work)
	}
}

// keep names the tracks that have points and makes them the machine's Series.
func (m *Machine) keep(subjects []*subject, tracks map[*subject][]track) (kept []*track) {
	keys := make([]results.Key, len(subjects))
	for i, s := range subjects {
		keys[i] = s.key
	}
	uses := map[string]int{}
	for i, name := range results.Names(keys) {
		if uses[name]++; uses[name] > 1 {
			name += fmt.Sprintf(" (pool or data %d)", uses[name])
		}
		for _, t := range tracks[subjects[i]] {
			if t.Series != nil {
				t.Name = name
				kept, m.Series = append(kept, &t), append(m.Series, *t.Series)
			}
		}
	}
	for i, t := range kept {
		t.Series = &m.Series[i]
	}
	return kept
}
