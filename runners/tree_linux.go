package runners

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/affinity"
)

const (
	// memoryShare is the part of one processor, as a divisor, that sampling a tree's memory may take.
	memoryShare = 200
	// quickTurn is from one pause to the next, and wakingCPU is more than a process takes to stop and go on.
	quickTurn = 50 * time.Millisecond
	wakingCPU = 80 * time.Microsecond
)

// A treeGauge reads a process of this machine together with its children, each of which has one thread.
type treeGauge struct {
	sampledOnly
	pid int

	mu sync.Mutex
	// last is the last reading. Its memory serves for samples until stale.
	last   reading
	stale  time.Time
	before treeTimes

	// paused has the processes that are stopped, and atPause the processor time of all at the last pause.
	paused   []int
	atPause  map[int]time.Duration
	pausedAt time.Time
}

func newTreeGauge(pid int) gauge { return &treeGauge{pid: pid} }

func (g *treeGauge) pids() []int {
	pids, _ := g.list()
	return pids
}

// list returns the parent first, even with an error.
func (g *treeGauge) list() ([]int, error) {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", g.pid))
	pids := []int{g.pid}
	for child := range strings.FieldsSeq(string(children)) {
		pid, _ := strconv.Atoi(child)
		pids = append(pids, pid)
	}
	return pids, err
}

func (g *treeGauge) read() (reading, error) { return g.measure(true) }

// readCheaply reads the memory only now and then, because the kernel walks every page for it.
func (g *treeGauge) readCheaply() (reading, error) { return g.measure(false) }

func (g *treeGauge) measure(fresh bool) (reading, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now, err := g.times()
	if err != nil {
		return reading{}, fmt.Errorf("read the processor time of process %d and its children: %w", g.pid, err)
	}
	g.last.cpu += now.since(g.before)
	g.before = now
	if fresh || time.Now().After(g.stale) {
		var cost time.Duration
		asOwnerOf(g.pid, func() {
			before, _ := clock(unix.CLOCK_THREAD_CPUTIME_ID)
			g.last.ram, err = proportionalMemory(now.pids)
			after, _ := clock(unix.CLOCK_THREAD_CPUTIME_ID)
			cost = after - before
		})
		g.stale = time.Now().Add(memoryShare * cost)
	}
	return g.last, err
}

// treeTimes are the processor times of a tree at one moment. That of the children that have ended comes in steps of 10 ms.
type treeTimes struct {
	pids   []int
	living map[int]time.Duration
	ended  time.Duration
}

// since is exact unless a child has ended meanwhile.
func (t treeTimes) since(before treeTimes) (spent time.Duration) {
	ofEnded := t.ended - before.ended
	for pid, cpu := range before.living {
		if _, lives := t.living[pid]; !lives {
			ofEnded -= cpu
		}
	}
	for pid, cpu := range t.living {
		spent += max(0, cpu-before.living[pid])
	}
	return spent + max(0, ofEnded)
}

// times looks again if a child ends while it reads.
func (g *treeGauge) times() (t treeTimes, err error) {
	for range 100 {
		t.living = map[int]time.Duration{}
		if t.pids, err = g.list(); err != nil {
			return t, err
		}
		if t.ended, err = endedChildrenCPU(g.pid); err != nil {
			return t, err
		}
		for i := 0; i < len(t.pids) && err == nil; i++ {
			t.living[t.pids[i]], err = cpuOf(t.pids[i])
		}
		if err == nil {
			break
		}
	}
	return t, err
}

// cpuOf reads the clock of clock_getcpuclockid(3).
func cpuOf(pid int) (time.Duration, error) { return clock(int32(^pid<<3 | 2)) }

func clock(id int32) (time.Duration, error) {
	var t unix.Timespec
	err := unix.ClockGettime(id, &t)
	return time.Duration(t.Nano()), err
}

func endedChildrenCPU(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, fields := parseStat(string(stat))
	if len(fields) <= childSystemField {
		return 0, cmp.Or(err, os.ErrProcessDone)
	}
	return cpuAt(fields, childUserField, childSystemField), nil
}

// proportionalMemory counts a page once however many of the processes share it.
func proportionalMemory(pids []int) (total int64, _ error) {
	for i, pid := range pids {
		rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		// A child may have ended.
		if total += statusBytes(rollup, "\nPss:"); i == 0 && total == 0 {
			return 0, fmt.Errorf("read the memory of process %d: %w", pid, cmp.Or(err, os.ErrProcessDone))
		}
	}
	return total, nil
}

// asOwnerOf runs look on one thread, with the right to see into a process. Root in a container lacks that for another user's.
func asOwnerOf(pid int, look func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var folder unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(fmt.Sprintf("/proc/%d", pid), &folder) == nil && folder.Uid != 0 {
		group, _ := unix.SetfsgidRetGid(int(folder.Gid))
		user, _ := unix.SetfsuidRetUid(int(folder.Uid))
		defer unix.Setfsgid(group) //nolint:errcheck // The call reports no error.
		defer unix.Setfsuid(user)  //nolint:errcheck // Nor does this one.
	}
	look()
}

// signal continues the processes that it stopped, even if their parent has died since.
func (g *treeGauge) signal(s unix.Signal) {
	if s == unix.SIGSTOP {
		g.pause(time.Now())
		return
	}
	if g.atPause == nil {
		g.paused = g.pids()
	}
	for _, pid := range g.paused {
		_ = unix.Kill(pid, s)
	}
	g.paused = g.paused[:0]
}

// pause leaves idle processes alone while pauses come in quick turns, since waking them would take a tenth of each turn.
// One that begins to work is stopped from the next pause on.
func (g *treeGauge) pause(now time.Time) {
	before, quick := g.atPause, now.Sub(g.pausedAt) < quickTurn
	g.atPause, g.pausedAt = map[int]time.Duration{}, now
	stop := func(pid int) {
		g.atPause[pid], _ = cpuOf(pid)
		if cpu, known := before[pid]; !quick || !known || g.atPause[pid]-cpu > wakingCPU {
			_ = unix.Kill(pid, unix.SIGSTOP)
			g.paused = append(g.paused, pid)
		}
	}
	// The parent comes first, so that a stopped tree gets no new child.
	stop(g.pid)
	for _, pid := range g.pids()[1:] {
		stop(pid)
	}
}

// confine also releases the children that start meanwhile, which inherit the parent's processors.
func (g *treeGauge) confine(cpus []int) func() {
	var before unix.CPUSet
	if unix.SchedGetaffinity(g.pid, &before) != nil {
		return func() {}
	}
	move := func(set *unix.CPUSet) {
		_ = unix.SchedSetaffinity(g.pid, set)
		for _, pid := range g.pids()[1:] {
			_ = unix.SchedSetaffinity(pid, set)
		}
	}
	move(affinity.Set(cpus))
	return func() { move(&before) }
}
