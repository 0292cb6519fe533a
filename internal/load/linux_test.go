//go:build linux

package load

import (
	"context"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
)

// threadsOnOneCPU counts this process's threads that may use only one processor.
func threadsOnOneCPU(t *testing.T) (n int) {
	tasks, err := os.ReadDir("/proc/self/task")
	if err != nil {
		t.Error(err)
	}
	for _, task := range tasks {
		var set unix.CPUSet
		if id, _ := strconv.Atoi(task.Name()); unix.SchedGetaffinity(id, &set) == nil && set.Count() == 1 {
			n++
		}
	}
	return n
}

func TestOnlyTheEnginesThreadsArePinned(t *testing.T) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 || !allowed.IsSet(0) {
		t.Skip("needs processor 0 and another")
	}
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply {
		if n := threadsOnOneCPU(t); n != 1 {
			t.Errorf("%d threads are pinned during the run", n)
		}
		return standin.Reply{}
	}})
	mustRun(t, server, poolOf(1, read("q")), Options{Workers: 4, CPUs: []int{0}})
	if n := threadsOnOneCPU(t); n != 0 {
		t.Errorf("%d threads stay pinned", n)
	}
	if _, err := Run(t.Context(), server.Endpoint, poolOf(1, read("q")), Options{Workers: 1, CPUs: []int{1000}}, Hooks{}); err == nil {
		t.Error("the client was pinned to a processor that does not exist")
	}
}

func TestAPinnedDriverHoldsNoThreadForEachWorker(t *testing.T) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 || !allowed.IsSet(0) {
		t.Skip("needs processor 0 and another")
	}
	const workers = 200
	var during int
	o := Options{Workers: workers, CPUs: []int{0}, Driver: true}
	_, err := Run(t.Context(), standin.Start(t, standin.Config{}).Endpoint, poolOf(workers, read("q")), o, Hooks{Connected: func(context.Context) error {
		during = threadsOnOneCPU(t)
		return nil
	}})
	if after := threadsOnOneCPU(t); err != nil || during == 0 || during >= workers || after != 0 {
		t.Errorf("%d threads were pinned, and %d still are; %v", during, after, err)
	}
}

func TestClientCPUIsNotTheProcesss(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply {
		for began := processCPU(); processCPU()-began < 150*time.Millisecond; {
		}
		return standin.Reply{}
	}})
	if s := mustRun(t, server, poolOf(1, read("q")), Options{Workers: 1}); s.ClientCPUSeconds > 0.05 || s.ClientCPUSeconds == 0 {
		t.Errorf("the client used %v s while the server used 0.15", s.ClientCPUSeconds)
	}
}

func TestBusyPollingIsNotSaturation(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Delay: 50 * time.Millisecond} }})
	s := mustRun(t, server, poolOf(3, read("q")), Options{Workers: 1, BusyPoll: true})
	if wantCounts(t, s, counts{successes: 3}); hasCaveat(s, CaveatClientSaturated) {
		t.Error(s.Caveats)
	}
}

// quietServer answers one connection with canned replies, and allocates nothing while it does.
func quietServer(t *testing.T, onQuery func()) database.Endpoint {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	success, _ := bolt.AppendMessage(nil, bolt.Success, map[string]any{"t_last": 1, "type": "r", "stats": map[string]any{"nodes-created": 1}})
	row, _ := bolt.AppendMessage(nil, bolt.Record, []any{1})
	replies := map[bolt.Tag][]byte{bolt.Hello: success, bolt.Begin: success, bolt.Run: success, bolt.Pull: slices.Concat(row, success), bolt.Commit: success}
	var serving sync.WaitGroup
	t.Cleanup(func() { _ = listener.Close(); serving.Wait() })
	serving.Go(func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		buffer := make([]byte, 4096)
		_, _ = io.ReadFull(conn, buffer[:len(bolt.Handshake)])
		_, _ = conn.Write([]byte{0, 0, 0, 5})
		var reader bolt.Reader
		for n, err := conn.Read(buffer); err == nil; n, err = conn.Read(buffer) {
			for data := buffer[:n]; len(data) > 0; {
				var m bolt.Message
				if m, data, _ = reader.Next(data); m.Tag == bolt.Pull {
					onQuery()
				}
				_, _ = conn.Write(replies[m.Tag])
			}
		}
	})
	return database.Endpoint{URI: "bolt://" + listener.Addr().String()}
}

func TestAQueryAllocatesNothing(t *testing.T) {
	for name, o := range map[string]Options{"epoll": {}, "portable": {Portable: true}, "open loop": {Rate: results.Rate{QPS: 10_000}}} {
		var before, after runtime.MemStats
		var queries atomic.Int64
		endpoint := quietServer(t, func() {
			if n := queries.Add(1); n == 300 {
				runtime.ReadMemStats(&before)
			} else if n == 1300 {
				runtime.ReadMemStats(&after)
			}
		})
		o.Workers, o.QueryTimeout, o.Tick = 1, time.Minute, time.Hour
		s, err := Run(t.Context(), endpoint, poolOf(1000, read("q"), write("a", "b")), o, Hooks{})
		// The runtime makes a few of its own.
		if queries.Load() != 1500 || err != nil || s.Rows != 1500 || after.Mallocs-before.Mallocs > 100 {
			t.Errorf("%s: %d allocations in 1000 statements; %v", name, after.Mallocs-before.Mallocs, err)
		}
	}
}

// A lone worker's sockets are not watched by epoll, so everything that epoll would announce is tried here.
func TestBusyPollingMissesNothing(t *testing.T) {
	large := "large" + strings.Repeat(" ", 8<<20)
	for _, encrypted := range []bool{false, true} {
		var sent sightings
		server := standin.Start(t, standin.Config{TLS: encrypted, Answer: func(q standin.Query) standin.Reply {
			return standin.Reply{Rows: [][]any{{q.Text}}, Drop: q.Text == "dropped" && sent.note(q) == 1}
		}})
		o := Options{Workers: 1, BusyPoll: true, MaxAttempts: 2, Rate: results.Rate{QPS: 100}}
		wantCounts(t, mustRun(t, server, poolOf(3, read(large), read("dropped"), write("a", "b")), o), counts{successes: 3, retries: 1})
	}
	silent := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Hang: true} }})
	wantOnlyError(t, mustRun(t, silent, poolOf(1, read("q")), Options{Workers: 1, BusyPoll: true, QueryTimeout: 10 * time.Millisecond}), CodeTimeout)
}
