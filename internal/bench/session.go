package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/version"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// Options hold for a whole run, duel or validation. All but CacheDir may be left out.
type Options struct {
	// CacheDir is the root of a cache.
	CacheDir string
	// Command reproduces the run, and Commit names the commit under test where git cannot.
	Command []string
	Commit  string
	// LoadCounts and SaveCounts use the cache of calibrated counts.
	LoadCounts, SaveCounts bool
	// CountsFrom are earlier runs whose counts this one takes over.
	CountsFrom []*results.Run
	// Profile and OnWindow add a repetition to each measurement of a run, under a profiler and under a shell command.
	Profile  bool
	OnWindow string
	// NoProfile keeps a duel from profiling its worst regressions.
	NoProfile bool
	// CleanupCommand gives the program that removes folders and containers after a SIGKILL.
	CleanupCommand func(containers bool) []string
	// DifferentVendors has a run check the targets' answers against each other first, and give all the counts of the slowest.
	DifferentVendors bool
	// Resume is an interrupted run of the same cases to go on with.
	Resume   *results.Run
	Progress progress.Reporter
	// Interval sees every interval of every load.
	Interval func(key results.Key, warmingUp bool, interval results.Interval)
	// Save gets the run, or in a duel each side's, whenever it has changed. An error ends the run.
	Save func(*results.Run) error

	newRunner    func(context.Context, runners.Config) (runner, error)
	freeRAM      func() int64
	machineSpeed func(window time.Duration) float64
}

func (o Options) withDefaults() Options {
	if o.Progress == nil {
		o.Progress = progress.Discard{}
	}
	if o.Interval == nil {
		o.Interval = func(results.Key, bool, results.Interval) {}
	}
	if o.newRunner == nil {
		o.newRunner = newRealRunner
	}
	if o.machineSpeed == nil {
		o.machineSpeed = machineSpeed
	}
	if o.freeRAM == nil {
		o.freeRAM = freeRAM
	}
	return o
}

// A session holds the stages and the result of one run.
type session struct {
	options Options
	run     *results.Run
	stages  []*stage
	// active is the stage whose server may be up, and holders has the stage whose graph each external database holds.
	active  *stage
	holders map[string]*stage
	counts  countStore
	// resumed has the measurements that the run held when it was resumed.
	resumed  map[[2]string]*results.Measurement
	forecast forecast
	// commits has the commit under test of each target.
	commits map[string]results.Git
	// sweepsWorkers says that only their workers may tell measurements apart.
	sweepsWorkers bool
	// recordsPlans is false in a validation, which stores none.
	recordsPlans bool
	// closers free what the session holds, the last one first.
	closers []func() error
}

// open finds the datasets and servers of the cases, and installs what is missing. It starts no server.
func open(ctx context.Context, cases []*Case, options Options) (*session, error) {
	now := time.Now().UTC()
	s := &session{
		options: options.withDefaults(),
		run: &results.Run{
			ID:      now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:6]),
			Started: now, Tool: "benchgraph " + version.String(), Command: options.Command, Host: describeHost(ctx),
		},
		commits: map[string]results.Git{},
		holders: map[string]*stage{},
	}
	s.sweepsWorkers = slices.ContainsFunc(cases, func(c *Case) bool { return c.Key.Mode != results.Scenario && c.Key.Workers != cases[0].Key.Workers })
	s.run.Caveats = governorCaveats(s.run.Host)
	s.findCommits(ctx, cases)
	err := s.openCache(ctx, cases)
	if err == nil {
		err = s.openStages(ctx, cases)
	}
	if err == nil {
		err = s.openLaunchers(ctx)
	}
	if err == nil {
		err = s.openRunners(ctx)
	}
	if err == nil && options.Resume != nil {
		err = s.resume(options.Resume)
	}
	if err != nil {
		return nil, errors.Join(orInterrupted(ctx, err), s.close())
	}
	return s, nil
}

func (s *session) findCommits(ctx context.Context, cases []*Case) {
	for _, c := range cases {
		if _, found := s.commits[c.Target.Name]; !found {
			s.commits[c.Target.Name] = commitOf(ctx, c.Target)
		}
	}
	s.run.Git = s.commits[cases[0].Target.Name]
	if commit := s.options.Commit; !strings.HasPrefix(s.run.Git.Commit, commit) {
		s.run.Git = results.Git{Commit: commit}
	}
}

func (s *session) openCache(ctx context.Context, cases []*Case) error {
	root := cache.Root(s.options.CacheDir)
	if err := root.Create(); err != nil {
		return err
	}
	release, err := root.Hold(ctx)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, release)
	s.counts = newCountStore(root.Path(cache.Counts), s.options)
	if s.options.CleanupCommand == nil {
		return nil
	}
	containers := slices.ContainsFunc(cases, func(c *Case) bool { return c.Target.Config.Place == results.Docker })
	watchdog, err := runners.AfterKill(s.options.CleanupCommand(containers)...)
	if err == nil {
		s.closers = append(s.closers, func() error { watchdog.Dismiss(); return nil })
	}
	return err
}

// openStages sorts the cases by the target and graph that they run on.
func (s *session) openStages(ctx context.Context, cases []*Case) (err error) {
	stages := map[[5]string]*stage{}
	var data *dataset.Dataset
	for i, c := range cases {
		if i == 0 || c.selection != cases[i-1].selection {
			data, err = dataset.Open(ctx, c.selection.Data, dataset.Options{
				CacheDir: s.options.CacheDir, DatasetDir: c.datasetDir,
				Workers: c.Target.Config.ImportWorkers, NoImport: c.Target.Config.NoImport, Progress: s.options.Progress,
			})
			if err != nil {
				return err
			}
		}
		id := [5]string{c.Key.Target, string(c.Key.StorageMode), c.Key.Dataset, c.Key.Variant, data.Fingerprint()}
		if stages[id] == nil {
			stages[id] = &stage{session: s, target: c.Target, data: data}
			s.stages = append(s.stages, stages[id])
		}
		stages[id].measurements = append(stages[id].measurements, newMeasurement(c, data.Fingerprint()))
	}
	return nil
}

// openLaunchers finds out before any import whether the clusters would run the clients.
func (s *session) openLaunchers(ctx context.Context) (err error) {
	launchers := map[string]*remote.Launcher{}
	for _, st := range s.stages {
		for _, m := range st.measurements {
			id := querygen.Digest(m.Method.LoadOn)
			if m.Method.LoadOn.Remote() && launchers[id] == nil {
				if launchers[id], err = remote.Open(ctx, m.Method.LoadOn, s.options.Progress); err != nil {
					return err
				}
			}
			m.clients = launchers[id]
		}
	}
	return nil
}

// openRunners gives a liveServer to every stage that has something to measure. The stages of a target share its runner.
func (s *session) openRunners(ctx context.Context) (err error) {
	opened := map[[2]string]runner{}
	for _, st := range s.stages {
		if len(st.pending()) == 0 {
			continue
		}
		config := st.target.Config
		config.CacheDir = s.options.CacheDir
		config.Progress = s.options.Progress
		id := [2]string{st.target.Name, string(config.StorageMode)}
		if opened[id] == nil {
			if opened[id], err = s.options.newRunner(ctx, config); err != nil {
				return err
			}
			s.closers = append(s.closers, opened[id].Close)
		}
		st.live = &liveServer{name: st.target.Name, runner: opened[id], data: st.data, progress: s.options.Progress}
		st.adoptStorageMode()
	}
	return nil
}

// activate lets a stage, or none, have the machine to itself.
func (s *session) activate(st *stage) (err error) {
	if s.active != nil && s.active != st {
		err = s.active.live.stop()
	}
	s.active = st
	if st != nil {
		s.claimDatabase(st)
	}
	return err
}

// claimDatabase notes that an external database holds one graph at a time, whichever target names it.
func (s *session) claimDatabase(st *stage) {
	if st.target.Config.Place != results.External || st.target.Config.NoImport {
		return
	}
	address := addressOf(st.target)
	if holder := s.holders[address]; holder != nil && holder != st {
		holder.live.replaced = true
	}
	s.holders[address] = st
}

// close stops the server and removes all but the cache's snapshots.
func (s *session) close() error {
	errs := []error{s.activate(nil)}
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

func (s *session) save(run *results.Run) error {
	if s.options.Save == nil || len(run.Measurements) == 0 {
		return nil
	}
	return s.options.Save(run)
}
