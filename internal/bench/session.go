package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/version"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// Options hold for a whole session.
type Options struct {
	CacheDir string
	// Command reproduces the run, and Commit names the commit under test where git cannot.
	Command []string
	Commit  string
	// LoadCounts and SaveCounts use the cache of calibrated speeds.
	LoadCounts, SaveCounts bool
	// CountsFrom are earlier runs whose counts this one takes over.
	CountsFrom []*results.Run
	// Sweeper, if set, gives the program that cleans up after this process, should it be killed outright.
	Sweeper func(containers bool) []string
	// Resume is an interrupted run of the same steps to go on with.
	Resume   *results.Run
	Progress progress.Reporter
	// Interval, if set, sees every interval of every load.
	Interval func(key results.Key, warmingUp bool, interval results.Interval)
	// Save, if set, gets the run whenever it has changed. An error ends the run.
	Save func(*results.Run) error
}

// A Session holds the servers and the result of one run. One server runs at a time.
type Session struct {
	options  Options
	run      *results.Run
	runners  map[runnerID]*runners.Runner
	stages   []*stage
	live     *stage
	speeds   speeds
	forecast forecast
	// commits has the commit under test of each target.
	commits      map[string]results.Git
	turns        int
	releaseCache func() error
	sweeper      *runners.Watchdog
	// launchers are keyed by the digest of their config. crew is nil while the load comes from this process.
	launchers map[string]*remote.Launcher
	crew      *crew
	// spares are connections to the live server.
	spares load.Spares
}

type runnerID struct {
	target string
	mode   results.StorageMode
}

// Open finds the datasets and servers of the steps, and installs what is missing. It starts no server.
func Open(ctx context.Context, steps []*Step, options Options) (*Session, error) {
	s := &Session{
		options: options,
		run:     newRun(ctx, options),
		commits: map[string]results.Git{},
		runners: map[runnerID]*runners.Runner{},
		speeds:  speeds{dir: options.CacheDir, load: options.LoadCounts, save: options.SaveCounts, session: map[stream]float64{}},
	}
	s.findCommits(ctx, steps)
	var err error
	if s.releaseCache, err = runners.HoldCache(ctx, options.CacheDir); err != nil {
		return nil, err
	}
	err = s.postSweeper(steps)
	if err == nil {
		err = s.openStages(ctx, steps)
	}
	if err == nil {
		err = s.openLaunchers(ctx, steps)
	}
	if err == nil {
		err = s.openRunners(ctx)
	}
	if err == nil && options.Resume != nil {
		err = s.resume(options.Resume)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) postSweeper(steps []*Step) (err error) {
	if s.options.Sweeper != nil {
		containers := slices.ContainsFunc(steps, func(step *Step) bool { return step.Target.Config.Place == results.Docker })
		s.sweeper, err = runners.AfterKill(s.options.Sweeper(containers)...)
	}
	return err
}

func newRun(ctx context.Context, options Options) *results.Run {
	now := time.Now().UTC()
	run := &results.Run{
		ID:      now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:6]),
		Started: now, Tool: "benchgraph " + version.String(), Command: options.Command, Host: describeHost(ctx),
	}
	run.Caveats = governorCaveats(run.Host)
	return run
}

func (s *Session) findCommits(ctx context.Context, steps []*Step) {
	for _, step := range steps {
		if _, found := s.commits[step.Target.Name]; !found {
			s.commits[step.Target.Name] = commitOf(ctx, step.Target)
		}
	}
	s.run.Git = s.commits[steps[0].Target.Name]
	if commit := s.options.Commit; !strings.HasPrefix(s.run.Git.Commit, commit) {
		s.run.Git = results.Git{Commit: commit}
	}
}

// openStages sorts the steps by the target and graph that they run on.
func (s *Session) openStages(ctx context.Context, steps []*Step) error {
	type stageID struct {
		runner                     runnerID
		name, variant, fingerprint string
	}
	stages := map[stageID]*stage{}
	var data *dataset.Dataset
	for i, step := range steps {
		if i == 0 || step.selection != steps[i-1].selection {
			var err error
			data, err = dataset.Open(ctx, step.selection.Data, dataset.Options{
				CacheDir: s.options.CacheDir, DatasetDir: step.datasetDir,
				Workers: step.Target.Config.ImportWorkers, NoImport: step.Target.Config.NoImport, Progress: s.options.Progress,
			})
			if err != nil {
				return err
			}
		}
		id := stageID{runnerID{step.Key.Target, step.Key.StorageMode}, step.Key.Dataset, step.Key.Variant, data.Fingerprint()}
		if stages[id] == nil {
			stages[id] = &stage{session: s, data: data}
			s.stages = append(s.stages, stages[id])
		}
		stages[id].add(step)
	}
	return nil
}

func (s *Session) openRunners(ctx context.Context) error {
	for _, st := range s.stages {
		if !slices.ContainsFunc(st.jobs, (*job).pending) {
			continue
		}
		first := st.jobs[0]
		id := runnerID{first.Key.Target, first.Key.StorageMode}
		if s.runners[id] == nil {
			config := first.Target.Config
			config.CacheDir, config.Progress = s.options.CacheDir, s.options.Progress
			runner, err := runners.New(ctx, config)
			if err != nil {
				return err
			}
			s.runners[id] = runner
		}
		st.runner = s.runners[id]
		st.adoptStorageMode()
	}
	return nil
}

// Close stops the server and removes all but the cache's snapshots.
func (s *Session) Close() error {
	errs := []error{s.stopLive()}
	for _, runner := range s.runners {
		errs = append(errs, runner.Close())
	}
	if s.sweeper != nil {
		s.sweeper.Dismiss()
	}
	return errors.Join(append(errs, s.releaseCache())...)
}

func (s *Session) stopLive() error {
	s.dismiss()
	s.spares.Close()
	if s.live == nil {
		return nil
	}
	st := s.live
	server := st.server
	s.live, st.server = nil, nil
	return server.Stop()
}

func (s *Session) save() error {
	if s.options.Save == nil || len(s.run.Measurements) == 0 {
		return nil
	}
	return s.options.Save(s.run)
}
