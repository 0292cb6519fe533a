package results

// A Cost is one of the counters of a window, to be divided among its queries.
type Cost struct {
	Label string
	// Unit is empty for a number of events.
	Unit Unit
	of   func(*Usage) (total float64, known bool)
}

func counterCost(label string, unit Unit, of func(*Counters) float64) Cost {
	return Cost{label, unit, func(u *Usage) (float64, bool) {
		if u.Counters == nil {
			return 0, false
		}
		return of(u.Counters), true
	}}
}

func processorCost(label string, of func(*Counters) int64) Cost {
	return Cost{label, "", func(u *Usage) (float64, bool) {
		if u.Counters == nil {
			return 0, false
		}
		return float64(of(u.Counters)), of(u.Counters) > 0
	}}
}

func jvmCost(label string, unit Unit, of func(*JVM) float64) Cost {
	return Cost{label, unit, func(u *Usage) (float64, bool) {
		if u.JVM == nil {
			return 0, false
		}
		return of(u.JVM), true
	}}
}

// The costs that can be the cause of a slowdown by themselves.
var (
	QueuedTime = counterCost("wait for a processor", Seconds, func(c *Counters) float64 { return c.QueuedSeconds })
	PauseTime  = jvmCost("GC pauses", Seconds, func(j *JVM) float64 { return j.PauseSeconds })
)

// Costs returns every cost, in the order that reports show them.
func Costs() []Cost {
	return []Cost{
		counterCost("user CPU", Seconds, func(c *Counters) float64 { return c.UserSeconds }),
		counterCost("system CPU", Seconds, func(c *Counters) float64 { return c.SystemSeconds }),
		QueuedTime,
		counterCost("context switches", "", func(c *Counters) float64 { return float64(c.Switches) }),
		counterCost("page faults", "", func(c *Counters) float64 { return float64(c.Faults) }),
		counterCost("written", Bytes, func(c *Counters) float64 { return float64(c.WrittenBytes) }),
		processorCost("instructions", func(c *Counters) int64 { return c.Instructions }),
		processorCost("cycles", func(c *Counters) int64 { return c.Cycles }),
		jvmCost("collections", "", func(j *JVM) float64 { return float64(j.Collections) }),
		PauseTime,
		jvmCost("allocated", Bytes, func(j *JVM) float64 { return float64(j.AllocatedBytes) }),
		jvmCost("JIT compiler", Seconds, func(j *JVM) float64 { return j.CompilerSeconds }),
	}
}

// PerQuery returns the cost of one successful query in each repetition that counts and knows it.
func (c Cost) PerQuery(measurements ...*Measurement) Spread {
	var values []float64
	for _, m := range measurements {
		for _, r := range m.Counted() {
			if r.Usage == nil || r.Load.Successes <= 0 {
				continue
			}
			if total, known := c.of(r.Usage); known {
				values = append(values, total/float64(r.Load.Successes))
			}
		}
	}
	return NewSpread(values)
}
