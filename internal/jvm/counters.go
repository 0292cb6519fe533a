package jvm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/results"
)

// Counters are the numbers that a JVM keeps up to date in a file, by name.
type Counters map[string]int64

const (
	youngCollections = "sun.gc.collector.0.invocations"
	fullCollections  = "sun.gc.collector.1.invocations"
	edenBytes        = "sun.gc.generation.0.space.0.used"
	// lastEdenWords is what threads allocated between the two latest collections.
	lastEdenWords  = "sun.gc.tlab.alloc"
	compilerTicks  = "java.ci.totalTime"
	ticksPerSecond = "sun.os.hrt.frequency"
)

// Counters costs the JVM nothing.
func (j *JVM) Counters() (Counters, error) {
	data, err := os.ReadFile(j.counterFile)
	if err != nil {
		return nil, err
	}
	return parseCounters(data)
}

var errBadCounters = errors.New("the JVM's file of counters has an unknown form")

func parseCounters(data []byte) (Counters, error) {
	const headerSize, entrySize = 32, 20
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte{0xca, 0xfe, 0xc0, 0xc0}) {
		return nil, errBadCounters
	}
	// The JVM runs on this machine, so it has this machine's byte order.
	number := func(in []byte, at int) int { return int(binary.NativeEndian.Uint32(in[at:])) }
	counters, rest := Counters{}, data[min(number(data, 24), len(data)):]
	for range number(data, 28) {
		if len(rest) < entrySize {
			return nil, errBadCounters
		}
		size, nameAt, vectorSize, kind, valueAt := number(rest, 0), number(rest, 4), number(rest, 8), rest[12], number(rest, 16)
		if size < entrySize || size > len(rest) || nameAt > size {
			return nil, errBadCounters
		}
		if kind == 'J' && vectorSize == 0 && valueAt+8 <= size {
			name, _, _ := bytes.Cut(rest[nameAt:size], []byte{0})
			counters[string(name)] = int64(binary.NativeEndian.Uint64(rest[valueAt:]))
		}
		rest = rest[size:]
	}
	if counters[ticksPerSecond] <= 0 {
		return nil, errBadCounters
	}
	return counters, nil
}

// ofCollectors adds one figure of all collectors.
func (c Counters) ofCollectors(figure string) (total int64) {
	for name, value := range c {
		if strings.HasPrefix(name, "sun.gc.collector.") && strings.HasSuffix(name, figure) {
			total += value
		}
	}
	return total
}

// An Account adds up a JVM's counters over a window.
type Account struct {
	last  Counters
	total results.JVM
}

// Add takes a reading. Those of a window must be close together, since the JVM keeps no total of its allocation.
func (a *Account) Add(offset float64, now Counters) {
	last := a.last
	a.last = now
	if last == nil {
		return
	}
	const word = 8
	seconds := func(ticks int64) float64 { return float64(ticks) / float64(now[ticksPerSecond]) }
	emptied := now[youngCollections] + now[fullCollections] - last[youngCollections] - last[fullCollections]
	a.total.AllocatedBytes += now[edenBytes] - last[edenBytes] + emptied*word*now[lastEdenWords]
	a.total.Collections += now.ofCollectors(".invocations") - last.ofCollectors(".invocations")
	a.total.CompilerSeconds += seconds(now[compilerTicks] - last[compilerTicks])
	if paused := seconds(now.ofCollectors(".time") - last.ofCollectors(".time")); paused > 0 {
		a.total.PauseSeconds += paused
		a.total.Pauses = append(a.total.Pauses, results.Pause{Offset: offset, Seconds: paused})
	}
}

// Total is nil without a reading.
func (a *Account) Total() *results.JVM {
	const keptPauses = 20
	if a.last == nil {
		return nil
	}
	total := a.total
	total.AllocatedBytes = max(0, total.AllocatedBytes)
	slices.SortFunc(total.Pauses, func(a, b results.Pause) int { return cmp.Compare(b.Seconds, a.Seconds) })
	total.Pauses = slices.Clone(total.Pauses[:min(len(total.Pauses), keptPauses)])
	slices.SortFunc(total.Pauses, func(a, b results.Pause) int { return cmp.Compare(a.Offset, b.Offset) })
	return &total
}
