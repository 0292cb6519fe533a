package compare_test

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// A server is what one query takes, in milliseconds.
type server struct {
	cpu, asleep, queued, paused float64
	plan                        string
	profile                     *results.Profile
}

func (s server) measured() []*results.Run {
	latency := (s.cpu + s.asleep + s.queued + s.paused) / 1000
	m := query("q", samples{results.QPS: around(1/latency, 10), results.Mean: around(latency, 10), results.CPU: around(s.cpu/1000, 10)})
	m.Workers, m.Profile = 1, s.profile
	usage := &results.Usage{Counters: &results.Counters{QueuedSeconds: s.queued}, JVM: &results.JVM{PauseSeconds: s.paused}}
	m.Repetitions = []results.Repetition{{Load: &results.Load{Tally: results.Tally{Successes: 1000}}, Usage: usage}}
	m.Plans = []results.Plan{{Query: "q"}}
	for step := range strings.FieldsSeq(s.plan) {
		name, detail, _ := strings.Cut(step, ":")
		m.Plans[0].Operators = append(m.Plans[0].Operators, results.Operator{Name: name, Detail: detail, Rows: new(int64(s.cpu * 100))})
	}
	return side(m)
}

// sampled draws a profile from chains of calls, by their weights.
func sampled(seed uint64, weights map[string]float64) *results.Profile {
	random, p := rand.New(rand.NewPCG(seed, 0)), &results.Profile{}
	for _, chain := range slices.Sorted(maps.Keys(weights)) {
		stack, mean := results.Stack{}, 4000*weights[chain]
		for name := range strings.FieldsSeq(chain) {
			stack.Frames = append(stack.Frames, results.Frame{Function: name, Library: "server"})
		}
		stack.Samples = int64(mean + math.Sqrt(mean)*random.NormFloat64())
		p.Stacks = append(p.Stacks, stack)
	}
	return p
}

func TestTheLikelyCause(t *testing.T) {
	usual := map[string]float64{"main scan": 0.6, "main scan copy": 0.1, "main send": 0.3}
	more := func(extra map[string]float64) *results.Profile {
		weights := maps.Clone(usual)
		maps.Copy(weights, extra)
		return sampled(2, weights)
	}
	const plan = "Produce Expand:a ScanAllByLabelPropertyValue"
	base := server{cpu: 1, plan: plan, profile: sampled(1, usual)}
	for want, head := range map[string]server{
		"": {cpu: 1, plan: plan, profile: more(nil)},
		"the plan changed: ScanAllByLabelPropertyValue became ScanAllByLabel and Filter": {cpu: 9, plan: "Produce Expand:a Filter ScanAllByLabel"},
		"the plan changed: Expand a became Expand b":                                     {cpu: 2, plan: "Produce Expand:b ScanAllByLabelPropertyValue"},
		"the plan changed: its operators changed their order":                            {cpu: 2, plan: "Expand:a Produce ScanAllByLabelPropertyValue"},
		"the plan changed: Expand went":                                                  {cpu: 2, plan: "Produce ScanAllByLabelPropertyValue"},
		"burn takes":                                                                     {cpu: 1.1, plan: plan, profile: more(map[string]float64{"main send wrap burn": 0.1})},
		"check takes":                                                                    {cpu: 1.2, plan: plan, profile: more(map[string]float64{"main check": 0.05, "main check copy": 0.08, "main check scan": 0.07})},
		"300 µs more CPU a query (+30%), in no one function":                             {cpu: 1.3, plan: plan, profile: more(nil)},
		"waiting, not CPU":                                                               {cpu: 1.05, asleep: 1, plan: plan},
		"waiting for a processor":                                                        {cpu: 1, queued: 1, plan: plan},
		"garbage collection":                                                             {cpu: 1.5, paused: 0.5, plan: plan},
	} {
		row := compared(t, base.measured(), head.measured()).Rows[0]
		if got := append(row.Causes, "")[0]; !strings.HasPrefix(got, want) || want == "" && (got != "" || row.Plans != nil || len(row.Profile.Functions) > 0) {
			t.Errorf("the findings are %+v, want %q", row.Findings, want)
		}
	}
	if row := compared(t, base.measured(), server{cpu: 1, plan: "Other"}.measured()).Rows[0]; len(row.Plans) != 1 || row.Causes != nil {
		t.Errorf("a new plan that costs the same: %+v", row.Findings)
	}
}

func TestOneOddRepetitionNeitherHidesNorMakesACause(t *testing.T) {
	withPauses := func(s server, pauses ...float64) []*results.Run {
		runs := s.measured()
		m := runs[0].Measurements[0]
		one := m.Repetitions[0]
		m.Repetitions = nil
		for _, pause := range pauses {
			one.Usage = &results.Usage{JVM: &results.JVM{PauseSeconds: pause}}
			m.Repetitions = append(m.Repetitions, one)
		}
		return runs
	}
	base := withPauses(server{cpu: 1}, 0.1, 0.11, 0.9, 0.1, 0.12)
	for want, pauses := range map[string][]float64{
		"garbage collection": {0.7, 0.6, 0.7, 0.1, 0.8},
		"1.00 ms more CPU":   {0.13, 0.14, 0.13, 9, 0.15},
	} {
		if causes := compared(t, base, withPauses(server{cpu: 2}, pauses...)).Rows[0].Causes; len(causes) != 1 || !strings.HasPrefix(causes[0], want) {
			t.Errorf("the causes are %q, want %q", causes, want)
		}
	}
}

func TestAStreamHasTheCauseOfItsScenario(t *testing.T) {
	day := func(cpu, latency float64) []*results.Run {
		m := query("day", nil)
		m.Mode, m.Workers = results.Scenario, 0
		m.Streams = []results.Stream{{Name: "front", Workers: 4, Rate: results.Rate{QPS: 100}}}
		for _, noise := range around(1, 10) {
			front := &results.Load{Stream: "front", Throughput: 100, Tally: results.Tally{Successes: 100}}
			front.Latency.Count, front.Latency.Mean, front.Latency.Max = 100, latency*noise, 1
			whole := &results.Load{Throughput: 100, Tally: results.Tally{Successes: 100}, Streams: []*results.Load{front}}
			m.Repetitions = append(m.Repetitions, results.Repetition{Load: whole, Usage: &results.Usage{CPUSeconds: 100 * cpu * noise}})
		}
		m.Summarise()
		return side(m)
	}
	for want, head := range map[string][]*results.Run{"waiting, not CPU": day(0.001, 0.02), "a queue or a wait": day(0.0013, 0.02), "1.00 ms more CPU": day(0.002, 0.003)} {
		rows := compared(t, day(0.001, 0.002), head).Rows
		front := rows[slices.IndexFunc(rows, func(r compare.Row) bool { return r.Key.Stream == "front" })]
		if len(front.Causes) != 1 || !strings.HasPrefix(front.Causes[0], want) {
			t.Errorf("the causes are %q, want %q", front.Causes, want)
		}
	}
}

func TestAConfiguredSizeIsNeverJudged(t *testing.T) {
	onJVM := func(ram float64, heap []float64) []*results.Run {
		runs := side(query("q", samples{results.PeakRAM: around(ram, 10), results.LiveHeap: heap, results.LiveRAM: heap}))
		runs[0].Targets[0].Heap = "2g"
		return runs
	}
	if c := compared(t, onJVM(2e9, around(4e7, 10)), onJVM(4e9, around(4e7, 10))); !c.Passed() || len(c.Caveats) > 0 {
		t.Errorf("a larger heap: %v, %v", c.Err(), c.Caveats)
	}
	wantError(t, compared(t, onJVM(2e9, around(4e7, 10)), onJVM(2e9, around(8e7, 10))).Err(), fault.ExitGate, "with more RAM")

	old := compared(t, onJVM(2e9, nil), onJVM(4e9, around(4e7, 10)))
	must(t, old.Err())
	wantCaveat(t, old.Caveats, compare.GateIncomplete, "configured size")
	options := compare.DefaultOptions()
	options.Gate = []results.Metric{results.PeakRAM}
	_, err := compare.Compare(onJVM(2e9, nil), onJVM(4e9, nil), options)
	wantError(t, err, fault.ExitInput, "nothing to gate on")
}

func TestADuelProfilesItsWorstRegressionsWithinItsBudget(t *testing.T) {
	slowdowns := map[string]float64{"a": 1.2, "b": 3, "c": 1.5, "d": 2, "noisy": 1}
	a := &arena{queries: slices.Sorted(maps.Keys(slowdowns)), qps: func(name string, head bool, round int) float64 {
		if qps := around(1000, 50)[round]; !head {
			return qps
		} else if name != "noisy" {
			return qps / slowdowns[name]
		}
		return 1000 * []float64{0.9, 1.1}[round%2]
	}}
	synctest.Test(t, func(t *testing.T) {
		var profiled []string
		duel := compare.Duel{Options: compare.DefaultOptions(), Measure: a.measure, Deadline: time.Now().Add(100 * time.Second), ProfileCost: 6 * time.Second}
		duel.Profile = func(_ context.Context, id string) ([2]*results.Measurement, error) {
			time.Sleep(duel.ProfileCost)
			profiled = append(profiled, id)
			m := &results.Measurement{Profile: sampled(1, map[string]float64{"main": 1})}
			return [2]*results.Measurement{m, m}, nil
		}
		c, err := duel.Run(t.Context())
		must(t, err)
		want := []string{query("b", nil).ID(), query("d", nil).ID(), query("c", nil).ID()}
		if !slices.Equal(profiled, want) || time.Now().After(duel.Deadline) || c.Worst()[0].Profile == nil {
			t.Errorf("profiled %q, with %v left", profiled, time.Until(duel.Deadline))
		}
	})
}
