// Package saving sends a run's figures where the user wants them. It keeps the result file, the mgbench
// exports and the live metrics up to date while the run goes on, and writes the reports at its end.
package saving

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/metrics"
	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/results"
)

// ErrFullDisk ends a run whose next repetition could not be saved.
var ErrFullDisk = errors.New("the disk of the results is full, but all that was measured is saved")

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

// A Saver saves one run.
type Saver struct {
	to Destinations
	// The result goes to path or, until the run's ID is known, into dir.
	dir, path string
	writer    *results.Writer
	exports   *exports
	reports   []report.Output
	gateway   *metrics.Pushgateway
	live      *metrics.Server
	reserve   atomicfile.Reserve
	// full says that the reserve has been spent.
	full bool
}

// New checks the destinations against the measurements to come. It touches no file.
func New(to Destinations, keys []results.Key) (s *Saver, err error) {
	s = &Saver{to: to, dir: to.Result, path: to.Resumed}
	if to.Resumed == "" && strings.EqualFold(filepath.Ext(to.Result), ".json") {
		s.path = to.Result
	}
	if len(to.Reports) > 0 {
		if s.reports, err = report.Outputs("", to.Reports); err != nil {
			return nil, err
		}
	}
	if to.MetricsFile != "" {
		s.reports = append(s.reports, report.Output{Format: report.AsPrometheus, Path: to.MetricsFile})
	}
	if to.Pushgateway != "" {
		if s.gateway, err = metrics.NewPushgateway(to.Pushgateway); err != nil {
			return nil, err
		}
	}
	s.exports, err = planExports(to.Mgbench, keys)
	return s, err
}

// Check makes sure, before hours go into measuring, that every file can be written
// and replaces nothing of the user's. It leaves nothing behind.
func (s *Saver) Check() (err error) {
	own := append([]atomicfile.Output{ResultOutput(s.path)}, s.exports.outputs()...)
	if s.to.Resumed != "" {
		own[0].Kind.Pattern = "" // reading it tells what it is
	}
	for _, o := range own {
		// These are written again and again, which a device cannot take.
		if err := atomicfile.Check(o.Path); o.Path != "" && err != nil {
			return err
		}
	}
	if err := report.CheckOutputs(s.to.Inputs, s.reports, own...); err != nil {
		return err
	}
	switch {
	case s.path == "":
		s.dir, err = ResultDir(s.dir)
	case s.to.Resumed == "":
		err = CheckFinished(s.path)
	}
	return err
}

// Open checks the files and starts serving metrics.
func (s *Saver) Open(reporter progress.Reporter) (err error) {
	if err := s.Check(); err != nil {
		return err
	}
	s.reserveRoom()
	if s.to.MetricsAddress == "" {
		return nil
	}
	if s.live, err = metrics.Serve(s.to.MetricsAddress); err == nil {
		reporter.Note("Serving metrics at %s", s.live.URL())
	}
	return err
}

// Path is the result file. It is known after the first Save.
func (s *Saver) Path() string { return s.path }

// Observe passes an interval on to the live metrics.
func (s *Saver) Observe(key results.Key, warmingUp bool, interval results.Interval) {
	s.live.Observe(key, warmingUp, interval)
}

// Save brings the files and the live metrics up to the run so far.
// On a full disk it uses the room that it held back, and fails so that the run ends while it can be saved.
func (s *Saver) Save(run *results.Run) error {
	s.live.Publish(run)
	if s.writer == nil {
		s.path = cmp.Or(s.path, ResultPath(s.dir, run))
		s.writer = results.NewWriter(s.path)
	}
	write := func() error { return errors.Join(profile.Save(s.path, run), s.writer.Write(run), s.exports.write(run)) }
	err := write()
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		s.reserve.Release()
		s.full = true
		return cmp.Or(write(), ErrFullDisk)
	}
	s.reserveRoom()
	return err
}

// reserveRoom holds room on the disk for a longer result beside the old one.
func (s *Saver) reserveRoom() {
	dir, size := s.dir, int64(4<<20)
	if s.path != "" {
		dir = filepath.Dir(s.path)
	}
	if info, err := os.Stat(s.path); err == nil {
		size += info.Size()
	}
	if !s.full {
		s.reserve.Hold(dir, size)
	}
}

// Finish writes the reports and final metrics of a run that has ended, and says which exports stayed empty.
func (s *Saver) Finish(ctx context.Context, run *results.Run) error {
	s.reserve.Release()
	err := errors.Join(s.exports.checkWritten(run), report.Finished(run).Write(os.Stdout, s.reports))
	if s.gateway != nil {
		err = errors.Join(err, s.gateway.Push(ctx, run))
	}
	return err
}

// Close gives the room back, and stops serving metrics.
func (s *Saver) Close() {
	s.reserve.Release()
	s.live.Close()
}
