package results

import (
	"slices"
	"strings"
	"time"
)

// A Mode is how a pool is made from queries.
type Mode string

// The modes.
const (
	Isolated  Mode = "isolated"
	Mixed     Mode = "mixed"
	Realistic Mode = "realistic"
	// Scenario runs several pools at once, as its streams.
	Scenario Mode = "scenario"
)

// A Key says what was measured. It is unique within a run.
type Key struct {
	Target  string `json:"target"`
	Dataset string `json:"dataset"`
	Variant string `json:"variant"`
	Group   string `json:"group"`
	// Query is empty in a realistic mix.
	Query string `json:"query,omitempty"`
	Mode  Mode   `json:"mode"`
	// Mix is the count and the shares of a mixed or realistic pool.
	Mix []int `json:"mix,omitempty"`
	// Only names the streams that ran, where a scenario ran without the others.
	Only []string `json:"only,omitempty"`
	// Workers and Rate are zero for a scenario, whose streams have their own.
	Workers int  `json:"workers"`
	Rate    Rate `json:"rate,omitzero"`
	// WarmUp is cold, hot, vulcanic, steady or a fixed time.
	WarmUp      string      `json:"warm_up"`
	StorageMode StorageMode `json:"storage_mode,omitempty"`
	// Authorized marks the pass as a user with fine-grained privileges.
	Authorized bool `json:"authorized,omitempty"`
	// Variables are the workload variables that were set and any other setting that a sweep varies.
	Variables map[string]string `json:"variables,omitempty"`
	// Part names one query of a mix. Only the measurements that Parts returns have it.
	Part string `json:"-"`
	// Stream names one stream of a scenario. Only the measurements that ByStream returns have it.
	Stream string `json:"-"`
}

// A Status says how a measurement ended.
type Status string

// The statuses.
const (
	Done    Status = "done"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// A Measurement is one pool on one target, repeated.
type Measurement struct {
	Key
	Status Status `json:"status"`
	// Reason says why it failed or was skipped.
	Reason string `json:"reason,omitempty"`
	// Data fingerprints the graph. Pool fingerprints the seeded stream of queries, on
	// any vendor; Count is how much of that stream was run.
	Data  string `json:"data,omitempty"`
	Pool  string `json:"pool,omitempty"`
	Count int64  `json:"count,omitempty"`
	// Text is a digest of the statements as this vendor ran them, which Pool does not cover for every vendor.
	Text string `json:"text,omitempty"`
	// Draws is Pool without the texts that vendors have of their own, so mending one of those leaves it as it is.
	Draws string `json:"draws,omitempty"`
	// Answers has a check for each query of the pool, in a run of different vendors.
	Answers []AnswerCheck `json:"answers,omitempty"`
	// Writes says that the pool changes the graph, so that RAM grows with Count.
	Writes   bool     `json:"writes,omitempty"`
	Settings Settings `json:"settings"`
	// Streams are those of a scenario.
	Streams []Stream `json:"streams,omitempty"`
	// Metrics is derived from Repetitions by Summarise.
	Metrics map[Metric]Spread `json:"metrics,omitempty"`
	// Checks are the thresholds and expectations that the measurement was held to.
	Checks   []Check   `json:"checks,omitempty"`
	Caveats  []Caveat  `json:"caveats,omitempty"`
	Capacity *Capacity `json:"capacity,omitempty"`
	Replay   *Replay   `json:"replay,omitempty"`
	// Plans has one for each query of the pool that the server explains.
	Plans   []Plan   `json:"plans,omitempty"`
	Profile *Profile `json:"profile,omitempty"`
	// Repetitions are stored at the end of the file, so that a reader of Metrics can stop before them.
	Repetitions []Repetition `json:"-"`
}

// Settings are the choices that shape a measurement without naming it.
type Settings struct {
	Seed uint64 `json:"seed"`
	// Restart is each, on-write or never.
	Restart string `json:"restart"`
	// Client is raw or driver, and LoadOn is local, docker or kubernetes.
	Client   string `json:"client"`
	LoadOn   string `json:"load_on,omitempty"`
	Replicas int    `json:"replicas,omitempty"`
	BusyPoll bool   `json:"busy_poll,omitempty"`
	// SingleThreadedSeconds is the calibration target, and TimeLimit the length of a run that lasts a set time.
	SingleThreadedSeconds float64  `json:"single_threaded_seconds,omitempty"`
	TimeLimit             float64  `json:"time_limit,omitempty"`
	QueryTimeout          float64  `json:"query_timeout,omitempty"`
	MaxAttempts           int      `json:"max_attempts,omitempty"`
	ParallelExecution     bool     `json:"parallel_execution,omitempty"`
	Databases             []string `json:"databases,omitempty"`
	ClientCPUs            []int    `json:"client_cpus,omitempty"`
	// WarmUpLimit bounds a steady warm-up. StepSeconds and StepErrorRate say when a rate of a search holds.
	WarmUpLimit   float64 `json:"warm_up_limit,omitempty"`
	StepSeconds   float64 `json:"step_seconds,omitempty"`
	StepErrorRate float64 `json:"step_error_rate,omitempty"`
}

// A Repetition is one run of the pool.
type Repetition struct {
	Started time.Time `json:"started"`
	// StartupSeconds is the time to the server's first answer. Zero means that it was not restarted.
	StartupSeconds float64 `json:"startup_seconds,omitempty"`
	WarmUpSeconds  float64 `json:"warm_up_seconds,omitempty"`
	Load           *Load   `json:"load"`
	// Usage is nil where the server cannot be metered.
	Usage *Usage `json:"usage,omitempty"`
	// MaxRate is what a capacity search found. Load is then its confirming step.
	MaxRate *float64 `json:"max_rate,omitempty"`
	// Typical is the throughput in the middle half of the slices, if a duel ran the pool in slices.
	Typical float64 `json:"typical,omitempty"`
	// MachineSpeed is how fast the machine did a fixed piece of work, times the share that other programs left. Zero is unknown.
	MachineSpeed float64 `json:"machine_speed,omitempty"`
	// Error says why this repetition does not count. It adds nothing to Metrics.
	Error string `json:"error,omitempty"`
}

// A Spread is a metric's value in each repetition.
type Spread struct {
	// Values are stored after the run, so that a history of a thousand files can stop before them.
	Values []float64 `json:"-"`
	Mean   float64   `json:"mean"`
	// Deviation is the sample standard deviation, or zero for one value.
	Deviation float64 `json:"deviation,omitempty"`
}

// A Check is a condition that gates the run.
type Check struct {
	// Condition is as the user wrote it, such as p99<5ms. That of a stream or its query begins with STREAM: or STREAM/QUERY:.
	Condition string `json:"condition"`
	Passed    bool   `json:"passed"`
	// Found is what was measured, in words.
	Found string `json:"found"`
}

// FailedChecks returns the checks that the measurement missed.
func (m *Measurement) FailedChecks() []Check {
	return slices.DeleteFunc(slices.Clone(m.Checks), func(c Check) bool { return c.Passed })
}

// Missed returns all that gives a run the exit code of a failed gate: FailedChecks, and each query that other vendors answered otherwise.
func (m *Measurement) Missed() []Check {
	missed := m.FailedChecks()
	for _, check := range m.Answers {
		if check.Agreement == AnswersDiffer {
			missed = append(missed, Check{Condition: "the same answers to " + check.Query, Found: check.Detail})
		}
	}
	return missed
}

// IsExpectation says that a check is the workload's own, on its answers, and not a limit on a figure.
func (m *Measurement) IsExpectation(c Check) bool {
	_, notThreshold := ParseThreshold(c.Condition)
	return notThreshold != nil && m.streamOf(c) == "" && (m.Capacity == nil || c.Condition != strings.Join(m.Capacity.Objective, ", "))
}

// Capacity is the outcome of a search for the highest rate that holds an objective.
type Capacity struct {
	Objective []string `json:"objective"`
	// Stream is the one whose rate was raised, in a scenario.
	Stream string `json:"stream,omitempty"`
	// MaxRate is the confirmed rate, or zero if no rate held. Of several repetitions it is the lowest.
	MaxRate float64 `json:"max_rate"`
	// UpTo is set when the search could not settle: the highest rate then lies between MaxRate and this.
	UpTo  float64        `json:"up_to,omitempty"`
	Steps []CapacityStep `json:"steps"`
}

// Range writes the highest rate, or the range of a search that could not settle, in queries a second.
func (c *Capacity) Range() string {
	if c.UpTo > 0 {
		return FormatNumber(c.MaxRate) + " to " + FormatNumber(c.UpTo)
	}
	return FormatNumber(c.MaxRate)
}

// HeldNoRate says that the measurement is a search which found no rate. The step that it ended on missed, and is
// no result: no repetition counts, and Metrics has no figure of the load or the server.
func (m *Measurement) HeldNoRate() bool {
	return m.Capacity != nil && m.Status == Done && m.Capacity.MaxRate == 0
}

// Unsettled says that the measurement is a search which ended with a range.
func (m *Measurement) Unsettled() bool { return m.Capacity != nil && m.Capacity.UpTo > 0 }

// A CapacityStep is one point on the curve of latency against throughput.
type CapacityStep struct {
	Rate float64 `json:"rate"`
	// Confirming marks a longer step at a rate that had already held.
	Confirming bool               `json:"confirming,omitempty"`
	Passed     bool               `json:"passed"`
	Reason     string             `json:"reason,omitempty"`
	Metrics    map[Metric]float64 `json:"metrics"`
}
