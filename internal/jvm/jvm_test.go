package jvm

import (
	"encoding/binary"
	"maps"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/results"
)

func counterFile(counters Counters) []byte {
	order := binary.NativeEndian
	file := append([]byte{0xca, 0xfe, 0xc0, 0xc0}, make([]byte, 20)...)
	file = order.AppendUint32(order.AppendUint32(file, 32), uint32(len(counters)))
	for name, value := range counters {
		valueAt := uint32(20 + len(name) + 1)
		for _, field := range []uint32{valueAt + 8, 20, 0} {
			file = order.AppendUint32(file, field)
		}
		file = order.AppendUint32(append(file, 'J', 0, 0, 0), valueAt)
		file = order.AppendUint64(append(append(file, name...), 0), uint64(value))
	}
	return file
}

func FuzzCounters(f *testing.F) {
	want := Counters{ticksPerSecond: 1e9, edenBytes: 7}
	if got, err := parseCounters(counterFile(want)); err != nil || !maps.Equal(got, want) {
		f.Fatal(got, err)
	}
	f.Add(counterFile(want))
	f.Add(counterFile(want)[:60])
	f.Fuzz(func(t *testing.T, data []byte) {
		if counters, err := parseCounters(data); err == nil && counters[ticksPerSecond] <= 0 {
			t.Error("a file without a clock was taken")
		}
	})
}

func TestAnAccountSpansCollections(t *testing.T) {
	const youngTime = "sun.gc.collector.0.time"
	var a Account
	a.Add(0, Counters{ticksPerSecond: 1000, edenBytes: 600, youngCollections: 4, youngTime: 100, compilerTicks: 50})
	a.Add(1, Counters{ticksPerSecond: 1000, edenBytes: 700, youngCollections: 4, youngTime: 100, compilerTicks: 50})
	a.Add(2, Counters{ticksPerSecond: 1000, edenBytes: 50, youngCollections: 5, youngTime: 350, compilerTicks: 550, lastEdenWords: 100})
	want := &results.JVM{Collections: 1, PauseSeconds: 0.25, AllocatedBytes: 250, CompilerSeconds: 0.5, Pauses: []results.Pause{{Offset: 2, Seconds: 0.25}}}
	if diff := cmp.Diff(want, a.Total()); diff != "" {
		t.Error(diff)
	}
}

func TestAProcessThatIsNoJVMIsNeverSignalled(t *testing.T) {
	if Open(os.Getpid()) != nil {
		t.Error("this test was taken for a JVM")
	}
}

func TestTheHeapIsLeftOutOfTheResidentMemory(t *testing.T) {
	const mappings = "70000000-80000000 rw-p\nRss: 1 kB\n80000000-c0000000 rw-p\nRss: 1048576 kB\n100000000-100100000 rw-p\nSize: 9 kB\nRss: 2 kB\n"
	if got := residentOutside(" garbage-first heap [0x0000000080000000, 0x0000000100000000)", mappings); got != 3<<10 {
		t.Errorf("%d bytes", got)
	}
	if got := residentOutside(" ZHeap used 40M", mappings); got != 0 {
		t.Errorf("%d bytes without the heap's place", got)
	}
}
