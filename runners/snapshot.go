package runners

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// snapshotFormat rises when snapshots are made or described differently, or an import is corrected.
const snapshotFormat = 4

// A Snapshot is a graph that servers can be started on.
type Snapshot struct {
	// Import counts the graph of one database, however many hold it.
	Import results.Import
	// Imported is false for data that an external server already held, which is not ours to write to.
	Imported bool
	// Caveats concern this graph on this server.
	Caveats []results.Caveat

	dir string
}

// A manifest describes a snapshot, and holds a cache.Label. It is written last, so it vouches for the rest.
type manifest struct {
	Stored
	Server results.Info `json:"server"`
	Facts  Facts        `json:"facts"`
	Files  []fileEntry  `json:"files"`
	// Checksum covers all of the above.
	Checksum string `json:"checksum"`
}

func (m manifest) checksum() string {
	m.Checksum = ""
	return hashOf(m)
}

func hashOf(values ...any) string {
	text, _ := json.Marshal(values)
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// snapshotKey covers the whole server, since any of it may shape a snapshot or the figures of the import that are kept with it.
func (r *Runner) snapshotKey(data Dataset) string {
	s := r.site
	fingerprint := data.Fingerprint()
	if records, ok := data.(database.Records); ok && r.Traits().Language == database.SQL {
		// The fingerprint leaves this out, since it is the same for all vendors.
		fingerprint += hashOf(records.SQL())
	}
	return hashOf(snapshotFormat, data.Name(), fingerprint, r.installation.Info(), r.imageID(),
		s.Place, s.Databases, s.ImportWorkers, s.CPUs, s.CPULimit, s.MemoryLimit)
}

// Prepare returns the graph as a snapshot, and imports it only when the cache has none that is sound.
// On an external server it imports in place, and the snapshot lasts until the next Prepare.
func (r *Runner) Prepare(ctx context.Context, data Dataset) (*Snapshot, error) {
	if r.external != nil {
		return r.prepareExternal(ctx, data)
	}
	dir, cached, err := r.findOrBuild(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("import %s: %w", data.Name(), err)
	}
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	r.learn(m.Facts)
	snapshot := &Snapshot{Import: m.Import, Imported: true, dir: dir}
	snapshot.Import.Cached = cached
	if advisor, ok := r.installation.(Advisor); ok {
		snapshot.Caveats = advisor.Caveats(m.Stored)
	}
	return snapshot, nil
}

func (r *Runner) findOrBuild(ctx context.Context, data Dataset) (dir string, cached bool, err error) {
	if !data.Cacheable() {
		dir, err = r.build(ctx, data)
		return dir, false, err
	}
	item := r.site.Cache.Item(cache.Snapshots, r.snapshotKey(data))
	if err := r.site.Use(ctx, item); err != nil {
		return "", false, err
	}
	waiting := func() { r.site.Progress.Note("waiting for another run that imports %s", data.Name()) }
	err = item.Exclusively(ctx, waiting, func() error {
		_, damage := readSnapshot(item.Dir())
		if cached = damage == nil; cached {
			_ = os.Chtimes(item.Dir(), time.Time{}, time.Now()) // for eviction
			return nil
		}
		if _, missing := os.Stat(item.Dir()); missing == nil {
			r.site.Progress.Note("the cached snapshot of %s is damaged (%v): importing again", data.Name(), damage)
		}
		built, err := r.build(ctx, data)
		if err != nil {
			return err
		}
		defer r.site.Cache.EvictSnapshots(data.Name())
		return item.Publish(built)
	})
	return item.Dir(), cached, err
}

// store makes a snapshot of a stopped server's data, in a folder that lasts as long as the runner.
func (r *Runner) store(home string, m *manifest) (dir string, err error) {
	if dir, err = os.MkdirTemp(r.site.Scratch, "snapshot-"); err != nil {
		return "", err
	}
	data := filepath.Join(dir, DataFolder)
	if err := os.Rename(filepath.Join(home, DataFolder), data); err != nil {
		return "", err
	}
	if m.Files, err = listFiles(data); err != nil {
		return "", err
	}
	m.Import.DiskBytes = totalSize(m.Files)
	m.Checksum = m.checksum()
	text, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, cache.ManifestFile), text, 0o644)
}

func readManifest(dir string) (*manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, cache.ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("its manifest is missing")
	} else if err != nil {
		return nil, err
	}
	m := &manifest{}
	if json.Unmarshal(text, m) != nil || m.Checksum != m.checksum() {
		return nil, errors.New("its manifest has changed")
	}
	return m, nil
}

// readSnapshot checks every byte, because a server may load some damage as wrong data and other damage as no data.
func readSnapshot(dir string) (*manifest, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	return m, verifyFiles(filepath.Join(dir, DataFolder), m.Files)
}

// Start returns a ready server that holds the snapshot's graph and nothing else.
// An external server is returned as it is, with any writes since Prepare.
func (r *Runner) Start(ctx context.Context, snapshot *Snapshot) (*Server, error) {
	if r.external != nil {
		return r.connectExternal(ctx)
	}
	began := time.Now()
	m, err := readSnapshot(snapshot.dir)
	if err != nil {
		return nil, snapshot.discard(err)
	}
	checking := time.Since(began)
	var flushing sync.WaitGroup
	s, err := r.launch(ctx, Launch{Restored: m.Stored}, func(home string) error {
		data := filepath.Join(home, DataFolder)
		if err := copyFiles(filepath.Join(snapshot.dir, DataFolder), data, m.Files, r.installation.Unchanging); err != nil {
			return fmt.Errorf("restore the snapshot: %w", err)
		}
		// The copies go to disk while the server starts, and not in the middle of a measurement.
		flushing.Go(func() { flushFiles(data, m.Files) })
		return nil
	})
	flushing.Wait()
	if err != nil {
		return nil, err
	}
	s.Restore += checking
	if err = s.checkGraph(ctx, snapshot); err == nil {
		err = s.explain(ctx, r.learnDurability(ctx, s.Conn()))
	}
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// StartEmpty returns a ready server that has never held data.
func (r *Runner) StartEmpty(ctx context.Context) (*Server, error) {
	if r.external != nil {
		return nil, errors.New("an external server cannot be started empty")
	}
	return r.launchEmpty(ctx, false)
}

func (s *Server) checkGraph(ctx context.Context, snapshot *Snapshot) error {
	timeout := s.runner.startTimeout(snapshot.Import.DiskBytes)
	bounded, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %s", database.ErrTimeout, timeout))
	defer cancel()
	return s.OnEach(bounded, func(bounded context.Context, conn database.Conn) error {
		counts, err := conn.Counts(bounded)
		if err != nil {
			return s.explain(ctx, fmt.Errorf("count the restored graph: %w", err))
		}
		if want := snapshot.Import.Counts; counts != want {
			return s.WithLog(snapshot.discard(fmt.Errorf("the server started with %s, not the %s that it had stored", counts, want)))
		}
		return nil
	})
}

func (s *Snapshot) discard(reason error) error {
	err := fmt.Errorf("the cached snapshot is unusable and has been removed, so the next run imports again: %w", reason)
	return errors.Join(err, os.RemoveAll(s.dir))
}
