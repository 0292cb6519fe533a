package results

import "github.com/benchgraph/benchgraph/internal/phrase"

// A Place is where a server runs.
type Place string

// The places, spelt as --installation-type takes them.
const (
	Native   Place = "native"
	Docker   Place = "docker"
	External Place = "external"
)

// A StorageMode is one of Memgraph's ways to keep a graph.
type StorageMode string

// Memgraph's storage modes.
const (
	Transactional StorageMode = "IN_MEMORY_TRANSACTIONAL"
	Analytical    StorageMode = "IN_MEMORY_ANALYTICAL"
	OnDisk        StorageMode = "ON_DISK_TRANSACTIONAL"
)

// Durability says whether a commit is on disk before the server acknowledges it. It is empty where that is unknown.
type Durability string

// The durabilities, spelt as --durability takes them.
const (
	Durable    Durability = "on"
	NotDurable Durability = "off"
)

// Info says which server was measured.
type Info struct {
	Vendor  string `json:"vendor"`
	Place   Place  `json:"place"`
	Version string `json:"version"`
	// Edition is the licence edition, and BuildType how the server was compiled.
	Edition   string `json:"edition,omitempty"`
	BuildType string `json:"build_type,omitempty"`
	// Build tells two builds of one version apart: a hash of the binary, or the image's digest.
	Build string `json:"build,omitempty"`
	// Source is the binary, image or URI.
	Source string `json:"source"`
	// Runtime is the Java version of a server that needs one.
	Runtime     string      `json:"runtime,omitempty"`
	StorageMode StorageMode `json:"storage_mode,omitempty"`
	// Durability is as the measured server reported it, and DurabilityBasis is what it reported.
	Durability      Durability `json:"durability,omitempty"`
	DurabilityBasis string     `json:"durability_basis,omitempty"`
	// Settings leave out ports, paths and secrets.
	Settings map[string]string `json:"settings,omitempty"`
	CPUs     []int             `json:"cpus,omitempty"`
	// Heap is memory that the server holds whether it needs it or not, as its settings spell the size.
	Heap string `json:"heap,omitempty"`
	// CPULimit, in processors, and MemoryLimit, in bytes, are a container's.
	CPULimit    float64  `json:"cpu_limit,omitempty"`
	MemoryLimit int64    `json:"memory_limit,omitempty"`
	Caveats     []Caveat `json:"caveats,omitempty"`
}

// Import describes how a dataset got into a server.
type Import struct {
	Counts
	// Route is "cypher", "bulk", "analytical", or "none" for data that was already there.
	Route   string  `json:"route"`
	Seconds float64 `json:"seconds,omitempty"`
	// Cached says that an earlier run made the snapshot, and took these figures.
	Cached bool `json:"cached,omitempty"`
	// DiskBytes is the size of the stored graph, and EmptyRAM the resident memory
	// before the import. Zero means unknown.
	DiskBytes int64  `json:"disk_bytes,omitempty"`
	EmptyRAM  int64  `json:"empty_ram,omitempty"`
	Usage     *Usage `json:"usage,omitempty"`
}

// ImportSeconds is the time of an import that this run made, and zero for one that it found in the cache.
func (i Import) ImportSeconds() float64 {
	if i.Cached {
		return 0
	}
	return max(i.Seconds, 0)
}

// Counts is the size of a graph.
type Counts struct {
	Nodes int64 `json:"nodes"`
	Edges int64 `json:"edges"`
}

func (c Counts) String() string {
	return phrase.Counted(c.Nodes, "node") + " and " + phrase.Counted(c.Edges, "edge")
}

// Plus adds two sizes.
func (c Counts) Plus(other Counts) Counts {
	return Counts{Nodes: c.Nodes + other.Nodes, Edges: c.Edges + other.Edges}
}
