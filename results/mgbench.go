package results

// mgbench's file nests dataset, variant, group, query and authorization key. These are its reserved names.
const (
	mgbenchTool      = "mgbench"
	mgbenchConfigKey = "__run_configuration__"
	mgbenchImportKey = "__import__"
	mgbenchEmptyKey  = "empty_db"
	mgbenchLoadedKey = "imported_data"
	mgbenchPlainKey  = "without_fine_grained_authorization"
	mgbenchAuthKey   = "with_fine_grained_authorization"
	// mgbenchCustomLoad stands for the figures of an import that was not measured.
	mgbenchCustomLoad = "custom_load"
	// mgbenchFewSamples is the most samples for which latency_stats holds nothing but their number.
	mgbenchFewSamples = 10
)

type mgbenchConfig struct {
	Vendor                string      `json:"vendor"`
	Condition             string      `json:"condition"`
	Workers               int         `json:"num_workers_for_benchmark"`
	SingleThreadedSeconds float64     `json:"single_threaded_runtime_sec"`
	Mode                  string      `json:"benchmark_mode"`
	Mix                   []int       `json:"benchmark_mode_config"`
	Platform              string      `json:"platform"`
	StorageMode           StorageMode `json:"storage_mode"`
	// Run is benchgraph's addition: the ID of the run that was exported.
	Run string `json:"benchgraph_run,omitempty"`
}

// unnamedRun is the ExportOf of a file that benchgraph exported before it named the run.
const unnamedRun = "unknown"

// An mgbenchLeaf is one measurement. Members that are omitted when zero belong to some modes only.
type mgbenchLeaf struct {
	Count         int64                   `json:"count"`
	Executed      int64                   `json:"queries_executed,omitzero"`
	Duration      float64                 `json:"duration"`
	TotalTime     float64                 `json:"total_time,omitzero"`
	TimeLimit     float64                 `json:"time_limit,omitzero"`
	RawThroughput float64                 `json:"raw_throughput,omitzero"`
	Throughput    *float64                `json:"throughput"`
	Retries       int64                   `json:"retries"`
	Workers       int                     `json:"num_workers"`
	Latency       *mgbenchLatency         `json:"latency_stats,omitzero"`
	Metadata      map[string]mgbenchRange `json:"metadata,omitzero"`
	Database      *mgbenchUsage           `json:"database"`
}

type mgbenchLatency struct {
	Iterations int64    `json:"iterations"`
	Min        *float64 `json:"min,omitzero"`
	Max        *float64 `json:"max,omitzero"`
	Mean       *float64 `json:"mean,omitzero"`
	P50        *float64 `json:"p50,omitzero"`
	P75        *float64 `json:"p75,omitzero"`
	P90        *float64 `json:"p90,omitzero"`
	P95        *float64 `json:"p95,omitzero"`
	P99        *float64 `json:"p99,omitzero"`
}

type mgbenchRange struct {
	Average float64 `json:"average"`
	Minimum float64 `json:"minimum"`
	Maximum float64 `json:"maximum"`
}

// In an mgbenchUsage, null is unknown.
type mgbenchUsage struct {
	CPU    *float64 `json:"cpu"`
	Memory *int64   `json:"memory"`
}

type mgbenchBaseline struct {
	Database *mgbenchUsage `json:"database"`
}

type mgbenchImport struct {
	Client   []mgbenchBatch `json:"client"`
	Database *mgbenchUsage  `json:"database"`
}

type mgbenchBatch struct {
	Count      int64   `json:"count"`
	Duration   float64 `json:"duration"`
	TotalTime  float64 `json:"total_time"`
	Throughput float64 `json:"throughput"`
}

// mgbenchName is the name under which a group holds the key.
func (k Key) mgbenchName() string {
	switch k.Mode {
	case Realistic:
		return joinNumbers(k.Mix, "_")
	case Mixed:
		return k.Query + "_" + joinNumbers(k.Mix, "_")
	}
	return k.Query
}

// StorageModeOrDefault is the key's storage mode. A vendor without modes counts as transactional.
func (k Key) StorageModeOrDefault() StorageMode {
	if k.StorageMode == "" {
		return Transactional
	}
	return k.StorageMode
}
