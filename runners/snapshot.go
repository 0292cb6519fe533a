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
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// snapshotFormat rises when snapshots are made or described differently, or an import is corrected.
const snapshotFormat = 2

const manifestFile = "manifest.json"

// A Snapshot is a graph that servers can be started on.
type Snapshot struct {
	// Import counts the graph of one database, however many hold it.
	Import results.Import
	// Imported is false for data that an external server already held, which is not ours to write to.
	Imported bool
	// Caveats concern this graph on this server.
	Caveats []results.Caveat

	item cacheItem
}

// A manifest describes a cached snapshot. It is written last, so it vouches for the rest.
type manifest struct {
	Dataset string         `json:"dataset"`
	Server  results.Info   `json:"server"`
	Facts   facts          `json:"facts"`
	Import  results.Import `json:"import"`
	Files   []fileEntry    `json:"files"`
	// Checksum covers all of the above.
	Checksum string `json:"checksum"`
}

func (m manifest) checksum() string {
	m.Checksum = ""
	return hashOf(m)
}

func hashOf(value any) string {
	text, _ := json.Marshal(value)
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// snapshotKey covers all that shapes a snapshot, or the figures of the import that are kept with it.
func (r *Runner) snapshotKey(data Dataset) string {
	c := r.config
	return hashOf([]any{
		snapshotFormat, data.Name(), data.Fingerprint(), r.vendor.info(), r.imageID(), len(licence(c)),
		c.Place, c.Databases, c.ImportWorkers, c.CPUs, c.CPULimit, c.MemoryLimit,
	})
}

// Prepare returns the graph as a snapshot, and imports it only when the cache has none that is sound.
// On an external server it imports in place, and the snapshot lasts until the next Prepare.
func (r *Runner) Prepare(ctx context.Context, data Dataset) (*Snapshot, error) {
	if r.external != nil {
		return r.prepareExternal(ctx, data)
	}
	item := cacheItem{r.config.CacheDir, snapshotsFolder, r.snapshotKey(data)}
	release, err := item.use(ctx)
	if err != nil {
		return nil, err
	}
	r.hold(release)
	var m *manifest
	waiting := func() { r.config.Progress.Note("waiting for another run that imports %s", data.Name()) }
	err = item.exclusively(ctx, waiting, func() (err error) {
		m, err = r.findOrBuild(ctx, item, data)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.learn(m.Facts)
	return &Snapshot{Import: m.Import, Imported: true, Caveats: r.graphCaveats(m), item: item}, nil
}

func (r *Runner) findOrBuild(ctx context.Context, item cacheItem, data Dataset) (*manifest, error) {
	m, err := readSnapshot(item.dir())
	if err == nil {
		m.Import.Cached = true
		_ = os.Chtimes(item.dir(), time.Time{}, time.Now()) // for eviction
		return m, nil
	}
	if _, missing := os.Stat(item.dir()); missing == nil {
		r.config.Progress.Note("the cached snapshot of %s is damaged (%v): importing again", data.Name(), err)
	}
	if m, err = r.build(ctx, item, data); err != nil {
		return nil, fmt.Errorf("import %s: %w", data.Name(), err)
	}
	evictSnapshots(r.config.CacheDir, m.Dataset)
	return m, nil
}

// store moves a stopped server's data into the cache.
func (r *Runner) store(item cacheItem, home string, m *manifest) error {
	staged, err := os.MkdirTemp(home, "snapshot-")
	if err != nil {
		return err
	}
	data := filepath.Join(staged, dataFolder)
	if err := os.Rename(filepath.Join(home, dataFolder), data); err != nil {
		return err
	}
	if m.Files, err = listFiles(data); err != nil {
		return err
	}
	m.Import.DiskBytes = totalSize(m.Files)
	m.Checksum = m.checksum()
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(staged, manifestFile), text, 0o644); err != nil {
		return err
	}
	return item.publish(staged)
}

func readManifest(dir string) (*manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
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

// readSnapshot checks every byte, because Memgraph loads some damage as wrong data and other damage as no data.
func readSnapshot(dir string) (*manifest, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	return m, verifyFiles(filepath.Join(dir, dataFolder), m.Files)
}

// Start returns a ready server that holds the snapshot's graph and nothing else.
// An external server is returned as it is, with any writes since Prepare.
func (r *Runner) Start(ctx context.Context, snapshot *Snapshot) (*Server, error) {
	if r.external != nil {
		return r.connectExternal(ctx)
	}
	began := time.Now()
	m, err := readSnapshot(snapshot.item.dir())
	if err != nil {
		return nil, snapshot.discard(err)
	}
	home, err := r.restore(snapshot, m)
	if err != nil {
		return nil, errors.Join(withDiskState(fmt.Errorf("restore the snapshot: %w", err), r.config.CacheDir), os.RemoveAll(home))
	}
	restore := time.Since(began)
	// The copies go to disk while the server starts, and not in the middle of a measurement.
	flushed := make(chan struct{})
	go func() {
		flushFiles(filepath.Join(home, dataFolder), m.Files)
		close(flushed)
	}()
	s, err := r.launch(ctx, launch{home: home, restored: *m})
	<-flushed
	if err != nil {
		return nil, err
	}
	s.Restore = restore
	if err := s.checkGraph(ctx, snapshot); err != nil {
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

func (r *Runner) launchEmpty(ctx context.Context, importing bool) (*Server, error) {
	home, err := r.workspace.newHome()
	if err != nil {
		return nil, withDiskState(err, r.config.CacheDir)
	}
	return r.launch(ctx, launch{home: home, importing: importing})
}

func (r *Runner) restore(snapshot *Snapshot, m *manifest) (home string, err error) {
	if home, err = r.workspace.newHome(); err != nil {
		return home, err
	}
	return home, copyFiles(filepath.Join(snapshot.item.dir(), dataFolder), filepath.Join(home, dataFolder), m.Files, r.vendor.unchanging)
}

func (s *Server) checkGraph(ctx context.Context, snapshot *Snapshot) error {
	bounded, cancel := s.runner.withStartTimeout(ctx, snapshot.Import.DiskBytes)
	defer cancel()
	for _, client := range s.clients() {
		counts, err := client.Counts(bounded)
		if err != nil {
			return s.explain(ctx, fmt.Errorf("count the restored graph: %w", err))
		}
		if want := snapshot.Import.Counts; counts != want {
			return s.withLog(snapshot.discard(fmt.Errorf("the server started with %s, not the %s that it had stored", counts, want)))
		}
	}
	return nil
}

func (s *Snapshot) discard(reason error) error {
	err := fmt.Errorf("the cached snapshot is unusable and has been removed, so the next run imports again: %w", reason)
	return errors.Join(err, os.RemoveAll(s.item.dir()))
}
