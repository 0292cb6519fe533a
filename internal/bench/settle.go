package bench

// A tick is a short stretch of a warm-up.
type tick struct {
	seconds   float64
	successes int64
	// latencySum is the time that those successes took.
	latencySum float64
	// compilerSeconds is the processor time of the server's JIT compiler.
	compilerSeconds float64
}

func (t tick) plus(u tick) tick {
	return tick{t.seconds + u.seconds, t.successes + u.successes, t.latencySum + u.latencySum, t.compilerSeconds + u.compilerSeconds}
}

// speed is the inverse of the mean latency. Unlike throughput, it also moves when the rate is fixed.
func (t tick) speed() float64 {
	if t.latencySum == 0 {
		return 0
	}
	return float64(t.successes) / t.latencySum
}

// A compiler says what is known about a server's just-in-time compiler.
type compiler int

const (
	noCompiler compiler = iota
	watchedCompiler
	hiddenCompiler
)

const (
	// shortestWarmUp and briefWarmUp bound the cost of a server that is settled at once.
	shortestWarmUp = 1.0
	briefWarmUp    = 1.8
	// settledRise is the gain from one window to the next that still counts as level.
	settledRise = 1.05
	// fewSuccesses in a window are too few to tell a rise from the spread between queries.
	fewSuccesses = 30
	// idleCompiler is the share of a core below which a JIT compiler has done its work.
	idleCompiler = 0.08
	// hiddenCompilerSeconds outlasts the false plateaus of a JVM whose compiler cannot be watched.
	hiddenCompilerSeconds = 45.0
)

// A settling decides from the ticks of a warm-up when the server's speed has stopped rising.
type settling struct {
	compiler compiler
	ticks    []tick
	elapsed  float64
}

// add takes the next tick and reports whether the server has settled.
func (s *settling) add(t tick) bool {
	s.ticks = append(s.ticks, t)
	s.elapsed += t.seconds
	if s.elapsed < shortestWarmUp {
		return false
	}
	before, last := s.windows(s.elapsed / 4)
	switch s.compiler {
	case watchedCompiler:
		// A JVM's speed stalls while its compiler is busy, which would pass for a plateau.
		before, last = s.windows(min(s.elapsed/4, 5))
		both := before.plus(last)
		if both.successes == 0 || both.compilerSeconds > idleCompiler*both.seconds {
			return false
		}
	case hiddenCompiler:
		if s.elapsed < hiddenCompilerSeconds {
			return s.levelFromTheStart()
		}
	}
	if min(before.successes, last.successes) < fewSuccesses {
		return s.elapsed >= briefWarmUp-t.seconds
	}
	return last.speed() <= settledRise*before.speed()
}

// levelFromTheStart reports whether a JVM was already warm. A cold one is several times slower in its first moments.
func (s *settling) levelFromTheStart() bool {
	const warmRise = 1.15
	first, second := s.windows(s.elapsed / 2)
	return s.elapsed <= briefWarmUp && first.successes > 0 && second.speed() <= warmRise*first.speed()
}

// windows sums the last two stretches of about the given length.
func (s *settling) windows(seconds float64) (before, last tick) {
	for i := len(s.ticks) - 1; i >= 0 && before.seconds < seconds; i-- {
		if last.seconds < seconds {
			last = last.plus(s.ticks[i])
		} else {
			before = before.plus(s.ticks[i])
		}
	}
	return before, last
}
