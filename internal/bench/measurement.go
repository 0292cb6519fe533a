package bench

import (
	"context"
	"errors"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// A measurement is a case under way.
type measurement struct {
	*Case
	result *results.Measurement
	// recorded says that the run holds result.
	recorded bool
	// earlier is what this measurement replaces in a resumed run, unless it takes over its repetitions.
	earlier *results.Measurement
	// peers run one count, on different vendors. calibrated is the count that this server would have by itself.
	peers      []*measurement
	calibrated int64
	// clients is nil where the load comes from this process.
	clients *remote.Launcher
	// pool is known once the stage is open.
	pool querygen.Spec
	// countUntried says that the pool's count is an estimate for writes that no repetition has yet borne out.
	countUntried bool
	// expectations holds each of the workload's own checks as it came out worst.
	expectations []results.Check
	// forecast is the number of repetitions that the session's forecast expects.
	forecast int
	// notStarted is the error of a server that did not start for this measurement.
	notStarted error
	// unobserved says that its profile, or its window under the user's tool, is still to come.
	unobserved bool
	// probes watch its windows, in a repetition that is no sample.
	probes []probe
}

func newMeasurement(c *Case, data string) *measurement {
	method := c.Method
	settings := results.Settings{
		Seed: method.Load.Seed, Restart: string(method.Restart), Client: "raw", BusyPoll: method.Load.BusyPoll,
		TimeLimit: method.Load.Duration.Seconds(), QueryTimeout: method.Load.QueryTimeout.Seconds(), MaxAttempts: method.Load.MaxAttempts,
		ParallelExecution: method.ParallelExecution, Databases: c.Target.Config.Databases, ClientCPUs: method.Load.CPUs,
	}
	if method.Load.Driver {
		settings.Client = "driver"
	}
	if method.LoadOn.Remote() {
		settings.LoadOn = string(method.LoadOn.On)
		settings.Replicas = method.LoadOn.Clients()
	}
	if c.Key.Mode == results.Isolated {
		settings.SingleThreadedSeconds = method.SingleThreaded.Seconds()
	}
	if method.WarmUp == Steady {
		settings.WarmUpLimit = method.WarmUpLimit.Seconds()
	}
	if method.searches() {
		settings.StepSeconds = method.StepDuration.Seconds()
		settings.StepErrorRate = method.Load.MaxErrorRate
	}
	m := &measurement{Case: c, result: &results.Measurement{Key: c.Key, Status: results.Done, Data: data, Settings: settings, Streams: method.storedStreams()}}
	if c.Skip != "" {
		m.end(results.Skipped, c.Skip)
	}
	return m
}

// left is the number of repetitions still to run.
func (m *measurement) left() int {
	if m.result.Status != results.Done {
		return 0
	}
	return max(0, m.Method.Repeat-len(m.result.Repetitions))
}

func (m *measurement) pending() bool { return m.left() > 0 }

func (m *measurement) end(status results.Status, reason string) {
	m.result.Status = status
	m.result.Reason = m.secrets.Hide(reason)
}

// storable is the text of an error as a result may hold it.
func (m *measurement) storable(err error) string {
	return m.secrets.Hide(m.withoutServerLog(err).Error())
}

// fail ends a measurement with an error, and marks it if it never had a server.
func (m *measurement) fail(err error) {
	m.end(statusAfter(err), m.withoutServerLog(err).Error())
	if _, notStarted := errors.AsType[runners.StartError](err); notStarted {
		m.notStarted = err
		m.warn(results.NotStarted, "The server did not start, so this says nothing about its speed.")
	}
}

// hideSecrets cleans the server's messages, which may quote a query.
func (m *measurement) hideSecrets(summary *results.Load) {
	for i, group := range summary.Errors {
		summary.Errors[i].Sample = m.secrets.Hide(group.Sample)
	}
	for i, caveat := range summary.Caveats {
		summary.Caveats[i].Message = m.secrets.Hide(caveat.Message)
	}
	for _, stream := range summary.Streams {
		m.hideSecrets(stream)
	}
}

func (m *measurement) warn(code results.CaveatCode, format string, args ...any) {
	results.AddCaveats(&m.result.Caveats, results.NewCaveat(code, format, args...))
}

func (m *measurement) expect(check results.Check) {
	i := slices.IndexFunc(m.expectations, func(c results.Check) bool { return c.Condition == check.Condition })
	switch {
	case i < 0:
		m.expectations = append(m.expectations, check)
	case m.expectations[i].Passed:
		m.expectations[i] = check
	}
}

// summarise derives the metrics and holds their means to the thresholds.
func (m *measurement) summarise() {
	m.result.Summarise()
	m.result.Checks = slices.Clone(m.expectations)
	if m.result.Status != results.Done || m.result.HeldNoRate() {
		return
	}
	m.result.Checks = append(m.result.Checks, m.checks(m.result)...)
}

// withQueryTimeout gives each untimed statement of the user's the time that a query has.
func (m *measurement) withQueryTimeout(ctx context.Context) context.Context {
	return database.WithTimeout(ctx, m.Method.Load.QueryTimeout)
}
