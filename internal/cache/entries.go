package cache

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// KeptSnapshots bounds the snapshots of one dataset, since every build of a server makes its own.
const KeptSnapshots = 12

// A Kind is a sort of thing in the cache.
type Kind string

// What the cache holds.
const (
	SnapshotKind Kind = "snapshot"
	ServerKind   Kind = "server"
	DownloadKind Kind = "download"
	CountsKind   Kind = "counts"
)

// ManifestFile describes the snapshot in whose folder it lies. It holds a Label, and more.
const ManifestFile = "manifest.json"

// A Label says whose snapshot a folder holds.
type Label struct {
	Dataset string       `json:"dataset"`
	Server  results.Info `json:"server"`
}

// An Entry is something in the cache that can be removed on its own.
type Entry struct {
	Kind Kind
	// Dataset is that of a download or snapshot, or "(damaged)". Server is a vendor and its release.
	Dataset, Server string
	Path            string
	Bytes           int64
	// Used is when a snapshot was last used, or anything else written.
	Used time.Time

	// guard is the item whose users need this entry.
	guard Item
}

// ErrInUse says that a running benchgraph needs an entry.
var ErrInUse = errors.New("in use by a running benchgraph")

// List returns the snapshots, latest first, and then the servers, downloads and query counts.
func (r Root) List() []Entry {
	entries := slices.Concat(r.snapshots(), r.servers(), r.downloads())
	if dir := r.Path(Counts); !modified(dir).IsZero() {
		entries = append(entries, Entry{Kind: CountsKind, Path: dir, guard: r.whole()})
	}
	for i := range entries {
		entries[i].Bytes = DiskUsage(entries[i].Path)
		entries[i].Used = modified(entries[i].Path)
	}
	return entries
}

func (r Root) snapshots() (entries []Entry) {
	for _, dir := range Folders(r.Path(Snapshots)) {
		entry := Entry{Kind: SnapshotKind, Dataset: "(damaged)", Path: dir, Used: modified(dir), guard: r.Item(Snapshots, filepath.Base(dir))}
		var label Label
		if text, _ := os.ReadFile(filepath.Join(dir, ManifestFile)); json.Unmarshal(text, &label) == nil {
			entry.Dataset, entry.Server = label.Dataset, label.Server.Vendor+" "+label.Server.Version
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Used.Compare(a.Used), cmp.Compare(a.Path, b.Path)) })
	return entries
}

func (r Root) servers() (entries []Entry) {
	for _, folder := range Folders(string(r)) {
		vendor := filepath.Base(folder)
		if slices.Contains([]string{Snapshots, Datasets, Counts, work, locks}, vendor) {
			continue
		}
		for _, dir := range Folders(folder) {
			version := filepath.Base(dir)
			entries = append(entries, Entry{Kind: ServerKind, Server: vendor + " " + version, Path: dir, guard: r.Item(vendor, version)})
		}
	}
	return entries
}

func (r Root) downloads() (entries []Entry) {
	add := func(name, dir string) {
		entries = append(entries, Entry{Kind: DownloadKind, Dataset: name, Path: dir, guard: r.whole()})
	}
	// A section has a folder for each download or unpacked archive, which its content names better than its hash.
	for _, section := range Folders(r.Path(Datasets)) {
		for _, dir := range Folders(section) {
			if content, _ := os.ReadDir(dir); len(content) > 0 {
				add(content[0].Name(), dir)
			}
		}
		if len(Folders(section)) == 0 && DiskUsage(section) > 0 {
			add("("+filepath.Base(section)+")", section)
		}
	}
	return entries
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Remove deletes the entry, unless it is in use: then the error is ErrInUse.
func (e Entry) Remove() error {
	lock, err := e.guard.lock("use")
	if err != nil {
		return err
	}
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, ErrInUse)
	}
	// Moved away first, an entry cannot be left half removed.
	w, err := e.guard.root.NewWorkspace()
	if err != nil {
		return os.RemoveAll(e.Path) // a full disk has no room even for that
	}
	return errors.Join(os.Rename(e.Path, filepath.Join(w.Dir, "removed")), w.Close())
}

// EvictSnapshots removes the least recently used snapshots of a dataset that has too many.
func (r Root) EvictSnapshots(dataset string) {
	entries := slices.DeleteFunc(r.snapshots(), func(e Entry) bool { return e.Dataset != dataset })
	for _, entry := range entries[min(KeptSnapshots, len(entries)):] {
		_ = entry.Remove()
	}
}
