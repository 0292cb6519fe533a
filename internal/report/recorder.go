package report

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// Destinations say where a run's figures go. Each may be empty.
type Destinations struct {
	// Result is a .json file or a directory. Resumed is the file of the run that goes on, which takes its place.
	Result, Resumed string
	Reports         []string
	// Mgbench has a file for each storage mode.
	Mgbench                                  map[results.StorageMode]string
	MetricsAddress, MetricsFile, Pushgateway string
	// Inputs are the files that the run reads, other than Resumed. No output may replace one.
	Inputs []string
}

// ErrFullDisk ends a run whose next repetition could not be saved.
var ErrFullDisk = errors.New("the disk of the results is full, but all that was measured is saved")

// A Recorder takes a run to its destinations while it goes on and when it ends.
type Recorder struct {
	to      Destinations
	reports []Output
	exports []mgbenchExport
	gateway *Pushgateway

	dir, path  string
	writer     *results.Writer
	live       *Exporter
	nextExport time.Time
	reserve    atomicfile.Reserve
	// full says that the reserve has been spent.
	full bool
}

type mgbenchExport struct {
	path, target string
	mode         results.StorageMode
}

func (e mgbenchExport) takesSome(run *results.Run) bool {
	return slices.ContainsFunc(run.Measurements, func(m *results.Measurement) bool {
		return m.Target == e.target && m.StorageModeOrDefault() == e.mode
	})
}

// NewRecorder checks the destinations against the measurements to come. It touches no file.
func NewRecorder(to Destinations, keys []results.Key) (r *Recorder, err error) {
	r = &Recorder{to: to, path: to.Resumed}
	if r.path == "" && strings.EqualFold(filepath.Ext(to.Result), ".json") {
		r.path = to.Result
	}
	if len(to.Reports) > 0 {
		if r.reports, err = Outputs("", to.Reports); err != nil {
			return nil, err
		}
	}
	if to.Pushgateway != "" {
		if r.gateway, err = NewPushgateway(to.Pushgateway); err != nil {
			return nil, err
		}
	}
	if err := r.planExports(keys); err != nil {
		return nil, err
	}
	return r, nil
}

var unsafeInName = regexp.MustCompile(`[^\w.=-]+`)

// planExports gives each target a file of its own, since mgbench's form holds one.
func (r *Recorder) planExports(keys []results.Key) error {
	several := slices.ContainsFunc(keys, func(k results.Key) bool { return k.Target != keys[0].Target })
	var exported []results.Key
	for _, key := range keys {
		export := mgbenchExport{r.to.Mgbench[key.StorageModeOrDefault()], key.Target, key.StorageModeOrDefault()}
		if export.path == "" {
			continue
		}
		if extension := filepath.Ext(export.path); several {
			export.path = strings.TrimSuffix(export.path, extension) + "." + unsafeInName.ReplaceAllString(key.Target, "_") + extension
		}
		if exported = append(exported, key); !slices.Contains(r.exports, export) {
			r.exports = append(r.exports, export)
		}
	}
	for mode, path := range r.to.Mgbench {
		if path != "" && len(exported) == 0 {
			return fault.Input("%s would be empty: it takes the measurements in %s mode, and there are none", path, mode)
		}
	}
	return results.CheckMgbench(exported)
}

// Check makes sure, before hours go into measuring, that every file can be written and replaces nothing of the user's.
func (r *Recorder) Check() (err error) {
	saved := []atomicfile.Output{{Path: r.path, Kind: ResultKind()}}
	if r.to.Resumed != "" {
		saved[0].Kind.Pattern = "" // reading it has told what it is
	}
	for _, export := range r.exports {
		saved = append(saved, atomicfile.Output{Path: export.path, Kind: atomicfile.Kind{Name: "a result in mgbench's form", Pattern: `^\s*\{\s*"__run_configuration__"`}})
	}
	for _, o := range saved {
		// These are written again and again, which a device cannot take.
		if err := atomicfile.Check(o.Path); o.Path != "" && err != nil {
			return err
		}
	}
	if err := CheckOutputs(r.to.Inputs, append([]Output{{AsPrometheus, r.to.MetricsFile}}, r.reports...), saved...); err != nil {
		return err
	}
	switch {
	case r.path == "":
		r.dir, err = ResultDir(r.to.Result)
	case r.to.Resumed == "":
		err = CheckFinished(r.path)
	}
	return err
}

// ResultKind is that of a result file.
func ResultKind() atomicfile.Kind {
	return atomicfile.Kind{Name: "a result of benchgraph", Pattern: `^\s*\{\s*"format"\s*:\s*"` + results.Format + `"`}
}

// CheckFinished refuses to replace a result whose run could still go on.
func CheckFinished(path string) error {
	earlier, err := results.ReadMetrics(path)
	if err == nil && earlier.Unfinished() && slices.ContainsFunc(earlier.Measurements, func(m *results.Measurement) bool { return len(m.Metrics) > 0 }) {
		return fault.Input("will not write over %s: its run has not finished; add --resume %[1]s to go on with it, or remove it to start again", path)
	}
	return nil
}

// Open checks the files and starts serving metrics.
func (r *Recorder) Open(reporter progress.Reporter) (err error) {
	if err := r.Check(); err != nil {
		return err
	}
	if r.holdRoom(); r.to.MetricsAddress == "" {
		return nil
	}
	if r.live, err = ServeMetrics(r.to.MetricsAddress); err == nil {
		reporter.Note("Serving metrics at %s", r.live.URL())
	}
	return err
}

// ResultDir returns a directory that results can be saved in. The default is in the
// working directory or, where that is read-only, in the home directory.
func ResultDir(chosen string) (string, error) {
	const name = "benchgraph-results"
	dir := cmp.Or(chosen, name)
	err := atomicfile.CheckDir(dir)
	if home, unknown := os.UserHomeDir(); chosen == "" && unknown == nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) {
		dir = filepath.Join(home, name)
		err = atomicfile.CheckDir(dir)
	}
	if err != nil {
		return "", fault.Input("cannot save results in %s: %w", dir, err)
	}
	return dir, nil
}

// ResultPath is where a run is saved within a directory of results.
func ResultPath(dir string, run *results.Run) string { return filepath.Join(dir, run.ID+".json") }

// Path is the result file. It is known after the first Save.
func (r *Recorder) Path() string { return r.path }

// Observe passes an interval on to the live metrics.
func (r *Recorder) Observe(key results.Key, warmingUp bool, interval results.Interval) {
	phase := Measuring
	if warmingUp {
		phase = WarmingUp
	}
	r.live.Observe(key, phase, interval)
}

// Save replaces the result file and mgbench's with the run so far.
// On a full disk it uses the room that it held back, and fails so that the run ends while it can be saved.
func (r *Recorder) Save(run *results.Run) error {
	err := r.write(run)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		r.reserve.Release()
		r.full = true
		return cmp.Or(r.write(run), ErrFullDisk)
	}
	r.holdRoom()
	return err
}

// holdRoom keeps enough for a longer result beside the old one, and for the same again when the run has ended.
func (r *Recorder) holdRoom() {
	const growth = 4 << 20
	if !r.full {
		r.reserve.Hold(cmp.Or(r.dir, filepath.Dir(r.path)), runners.DiskUsage(r.path)+growth)
	}
}

func (r *Recorder) write(run *results.Run) error {
	if r.writer == nil {
		r.path = cmp.Or(r.path, ResultPath(r.dir, run))
		r.writer = results.NewWriter(r.path)
	}
	r.live.Publish(run)
	return errors.Join(r.writer.Write(run), r.export(run))
}

// export takes at most a twentieth of the time of a run of many short measurements, and is complete when that ends.
func (r *Recorder) export(run *results.Run) error {
	began := time.Now()
	if run.Finished.IsZero() && began.Before(r.nextExport) {
		return nil
	}
	defer func() { r.nextExport = began.Add(20 * time.Since(began)) }()
	var errs []error
	for _, export := range r.exports {
		if export.takesSome(run) {
			errs = append(errs, results.WriteMgbench(export.path, run, export.target, export.mode))
		}
	}
	return errors.Join(errs...)
}

// Finish writes the reports and final metrics of a run that has ended.
func (r *Recorder) Finish(ctx context.Context, run *results.Run) error {
	r.reserve.Release()
	var errs []error
	for _, export := range r.exports {
		// An external server's mode is not known when the exports are planned.
		if !run.Interrupted && !export.takesSome(run) {
			errs = append(errs, fault.Input("%s was not written: it takes the measurements in %s mode, and %s is in another", export.path, export.mode, export.target))
		}
	}
	if len(r.reports) > 0 {
		errs = append(errs, Runs(run).Write(os.Stdout, r.reports))
	}
	if r.to.MetricsFile != "" {
		errs = append(errs, WriteMetricsFile(r.to.MetricsFile, run))
	}
	if r.gateway != nil {
		errs = append(errs, r.gateway.Push(ctx, run))
	}
	return errors.Join(errs...)
}

// Close stops serving metrics.
func (r *Recorder) Close() {
	r.reserve.Release()
	_ = r.live.Close()
}
