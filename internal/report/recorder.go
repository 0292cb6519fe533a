package report

import (
	"context"
	"errors"
	"os"

	"github.com/benchgraph/benchgraph/internal/metrics"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/saving"
	"github.com/benchgraph/benchgraph/results"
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

// These are package saving's.
var (
	ErrFullDisk = saving.ErrFullDisk
	ResultDir   = saving.ResultDir
	ResultPath  = saving.ResultPath
)

// A Recorder hands a run to its saver, its metrics and its reports.
type Recorder struct {
	*saving.Saver
	to      Destinations
	reports []Output
	gateway *metrics.Pushgateway
	live    *metrics.Server
}

// NewRecorder checks the destinations against the measurements to come. It touches no file.
func NewRecorder(to Destinations, keys []results.Key) (r *Recorder, err error) {
	r = &Recorder{to: to}
	if len(to.Reports) > 0 {
		if r.reports, err = Outputs("", to.Reports); err != nil {
			return nil, err
		}
	}
	if to.MetricsFile != "" {
		r.reports = append(r.reports, Output{AsPrometheus, to.MetricsFile})
	}
	if to.Pushgateway != "" {
		if r.gateway, err = metrics.NewPushgateway(to.Pushgateway); err != nil {
			return nil, err
		}
	}
	r.Saver, err = saving.New(to.Result, to.Resumed, to.Mgbench, keys)
	return r, err
}

// Check makes sure, before hours go into measuring, that every file can be written and replaces nothing of the user's.
func (r *Recorder) Check() error { return r.Saver.Check(r.to.Inputs, withKinds(r.reports)) }

// Open checks the files and starts serving metrics.
func (r *Recorder) Open(reporter progress.Reporter) (err error) {
	if err := r.Check(); err != nil {
		return err
	}
	r.Reserve()
	if r.to.MetricsAddress == "" {
		return nil
	}
	if r.live, err = metrics.Serve(r.to.MetricsAddress); err == nil {
		reporter.Note("Serving metrics at %s", r.live.URL())
	}
	return err
}

// Observe passes an interval on to the live metrics.
func (r *Recorder) Observe(key results.Key, warmingUp bool, interval results.Interval) {
	r.live.Observe(key, warmingUp, interval)
}

// Save saves and serves the run so far.
func (r *Recorder) Save(run *results.Run) error {
	r.live.Publish(run)
	return r.Saver.Save(run)
}

// Finish writes the reports and final metrics of a run that has ended.
func (r *Recorder) Finish(ctx context.Context, run *results.Run) error {
	err := errors.Join(r.Saver.Finish(run), Runs(run).Write(os.Stdout, r.reports))
	if r.gateway != nil {
		err = errors.Join(err, r.gateway.Push(ctx, run))
	}
	return err
}

// Close stops serving metrics.
func (r *Recorder) Close() {
	r.Saver.Close()
	r.live.Close()
}
