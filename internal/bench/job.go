package bench

import (
	"slices"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A job is a step under way.
type job struct {
	*Step
	result   *results.Measurement
	recorded bool
	// failed is the measurement that this job replaces in a resumed run.
	failed *results.Measurement
	// pool is known once the stage is open. Its count is final once sized is set.
	pool  querygen.Spec
	sized bool
	// expectations holds each of the workload's own checks as it came out worst.
	expectations []results.Check
}

func newJob(step *Step, data string) *job {
	m := step.Method
	j := &job{Step: step, result: &results.Measurement{
		Key: step.Key, Status: results.Done, Data: data,
		Settings: results.Settings{
			Seed: m.Load.Seed, Restart: string(m.Restart), Client: "raw",
			TimeLimit: m.Load.Duration.Seconds(), QueryTimeout: m.Load.QueryTimeout.Seconds(), MaxAttempts: m.Load.MaxAttempts,
			ParallelExecution: m.ParallelExecution, Databases: step.Target.Config.Databases, ClientCPUs: m.Load.CPUs,
		},
	}}
	if m.Load.Driver {
		j.result.Settings.Client = "driver"
	}
	if m.LoadOn.Remote() {
		j.result.Settings.LoadOn, j.result.Settings.Replicas = string(m.LoadOn.On), m.LoadOn.Clients()
	}
	if step.Key.Mode == results.Isolated {
		j.result.Settings.SingleThreadedSeconds = m.SingleThreaded.Seconds()
	}
	if step.Skip != "" {
		j.end(results.Skipped, step.Skip)
	}
	return j
}

// left is the number of repetitions still to run.
func (j *job) left() int {
	if j.result.Status != results.Done {
		return 0
	}
	return max(0, j.Method.Repeat-len(j.result.Repetitions))
}

func (j *job) pending() bool { return j.left() > 0 }

func (j *job) end(status results.Status, reason string) {
	j.result.Status, j.result.Reason = status, reason
}

func (j *job) expect(check results.Check) {
	i := slices.IndexFunc(j.expectations, func(c results.Check) bool { return c.Condition == check.Condition })
	switch {
	case i < 0:
		j.expectations = append(j.expectations, check)
	case j.expectations[i].Passed:
		j.expectations[i] = check
	}
}

// summarise derives the metrics and holds their means to the thresholds.
func (j *job) summarise() {
	m := j.result
	m.Summarise()
	m.Checks = slices.Clone(j.expectations)
	if m.Status != results.Done {
		return
	}
	for _, threshold := range j.Method.Thresholds {
		m.Checks = append(m.Checks, threshold.Check(m.Means()))
	}
}
