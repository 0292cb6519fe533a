package runners_test

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	psprocess "github.com/shirou/gopsutil/v4/process"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners"
)

// onBoth runs a test on the stand-in and, where there is one, on a real Memgraph.
// Afterwards nothing may be left of its runners.
func onBoth(t *testing.T, test func(*testing.T, runners.Config)) {
	for name, binary := range map[string]func(testing.TB) string{"stand-in": standInBinary, "memgraph": testbed.MemgraphBinary} {
		t.Run(name, func(t *testing.T) {
			config := runners.Config{Binary: binary(t), CacheDir: t.TempDir()}
			t.Cleanup(func() {
				wantNone(t, config.CacheDir, "work")
				if children, _ := (&psprocess.Process{Pid: int32(os.Getpid())}).Children(); len(children) > 0 {
					t.Errorf("processes are left: %v", children)
				}
			})
			test(t, config)
		})
	}
}

// wrap returns a script that runs shell commands before each start of a server. It stays the server's parent.
func wrap(t *testing.T, binary, before string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "wrapper"),
		"#!/bin/sh\ncase \"$*\" in *--bolt-port=*) "+before+";; esac\n'"+binary+"' \"$@\"\nexit $?\n")
}

func portOf(t *testing.T, endpoint database.Endpoint) int {
	t.Helper()
	port, err := strconv.Atoi(endpoint.URI[strings.LastIndex(endpoint.URI, ":")+1:])
	check(t, err)
	return port
}

func TestServerKilledInImport(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		runner := newRunner(t, config)
		data := &ring{size: 10, during: func(c database.Conn) {
			pid := runners.FindListener(t.Context(), os.Getpid(), portOf(t, c.Endpoint()))
			if pid == 0 {
				t.Fatal("no child of this process is the server")
			}
			check(t, syscall.Kill(pid, syscall.SIGKILL))
		}}
		_, err := runner.Prepare(t.Context(), data)
		wantError(t, err, fault.ExitRun, "import ring/10", "memgraph died: signal: killed", "You are running Memgraph")
		wantNone(t, config.CacheDir, "snapshots")

		data.during = nil
		wantCounts(t, start(t, runner, prepare(t, runner, data)), data.counts())
	})
}

func TestServerKilledInMeasurement(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		runner, data := newRunner(t, config), &ring{size: 10}
		snapshot := prepare(t, runner, data)
		server := start(t, runner, snapshot)
		meter := server.Meter(true)
		check(t, server.Crash(t.Context()))
		<-server.Died()
		if usage, err := meter.Stop(); usage != nil || err == nil {
			t.Errorf("a dead server used %+v", usage)
		}
		wantError(t, server.Err(), fault.ExitRun, "signal: killed", "You are running Memgraph")
		check(t, server.Stop())
		wantCounts(t, start(t, runner, snapshot), data.counts())
	})
}

func TestInterruptedImport(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		if _, err := newRunner(t, config).Prepare(ctx, &ring{size: 10, during: func(database.Conn) { interrupt() }}); err == nil {
			t.Error("the import went on")
		}
		wantNone(t, config.CacheDir, "snapshots")
	})
}

func TestWrongCountsAreNotCached(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		_, err := newRunner(t, config).Prepare(t.Context(), &ring{size: 10, during: func(c database.Conn) { run(t, c, createNode) }})
		wantError(t, err, fault.ExitRun, "11 nodes and 10 edges, want 10 nodes")
		wantNone(t, config.CacheDir, "snapshots")
	})
}

func TestPortTakenBeforehand(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		other, err := newRunner(t, config).StartEmpty(t.Context())
		check(t, err)
		port := strconv.Itoa(portOf(t, other.Endpoint))
		config.Settings = settings{"bolt-port": port}
		_, err = newRunner(t, config).Prepare(t.Context(), &ring{size: 10})
		wantError(t, err, fault.ExitRun, "port "+port+" is taken")
		wantCounts(t, other, database.Counts{})
	})
}

// Memgraph lives on when it loses the race for its port, and the winner answers in its place.
func TestPortTakenDuringStart(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		wrapped, flags := config, filepath.Join(t.TempDir(), "flags")
		wrapped.Binary = wrap(t, config.Binary, `[ -e '`+flags+`' ] || { echo "$*" >'`+flags+`'; sleep 600; }`)
		runner, data := newRunner(t, wrapped), &ring{size: 10}
		prepared := make(chan error)
		go func() {
			_, err := runner.Prepare(t.Context(), data)
			prepared <- err
		}()
		var port []string
		eventually(t, "the server is launched", func() bool {
			text, _ := os.ReadFile(flags)
			port = regexp.MustCompile(`--bolt-port=(\d+) `).FindStringSubmatch(string(text))
			return port != nil
		})
		config.Settings = settings{"bolt-port": port[1]}
		other, err := newRunner(t, config).StartEmpty(t.Context())
		check(t, err)
		check(t, <-prepared) // on another port
		wantCounts(t, other, database.Counts{})
	})
}

func TestServerThatIsNeverReady(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		config.Binary, config.StartTimeout = wrap(t, config.Binary, "sleep 600"), 100*time.Millisecond
		_, err := newRunner(t, config).Prepare(t.Context(), &ring{size: 10})
		wantError(t, err, fault.ExitRun, "not ready within 100ms")
	})
	t.Run("with its port open", func(t *testing.T) {
		config := standIn(t)
		config.Settings, config.StartTimeout = settings{faultFlag: "hang"}, time.Second
		_, err := newRunner(t, config).Prepare(t.Context(), &ring{size: 10})
		wantError(t, err, fault.ExitRun, "not ready within 1s")
	})
	// The time is up when the server is asked a second time, and so its first answer has been heard.
	t.Run("its last answer and its log are quoted", func(t *testing.T) {
		config := standIn(t)
		config.Settings = settings{faultFlag: "recovering"}
		runner := newRunner(t, config)
		ctx, timeOut := context.WithCancelCause(t.Context())
		defer timeOut(nil)
		started := make(chan error, 1)
		go func() {
			_, err := runner.StartEmpty(ctx)
			started <- err
		}()
		eventually(t, "the server is asked again", func() bool {
			return len(started) > 0 || len(glob(t, string(rootOf(t, config.CacheDir)), "work", "*", "server-*", askedAgain)) > 0
		})
		timeOut(errors.New("the time is up"))
		wantError(t, <-started, fault.ExitRun, "the time is up", "still recovering", "You are running Memgraph")
	})
}

func TestServerThatEndsAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		const onlyInLogFile = `echo "[critical] the data directory has another owner" >../logs/memgraph_2026-01-01.log; exit 12`
		config.Binary = wrap(t, config.Binary, onlyInLogFile)
		_, err := newRunner(t, config).Prepare(t.Context(), &ring{size: 10})
		wantError(t, err, fault.ExitRun, "ended before it was ready: exit status 12", "another owner")
	})
}

func TestDamagedSnapshot(t *testing.T) {
	edit := func(pattern string, change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			path := glob(t, dir, pattern)[0]
			content, err := os.ReadFile(path)
			check(t, err)
			check(t, os.WriteFile(path, change(content), 0o644))
		}
	}
	damages := map[string]func(*testing.T, string){
		"truncated":        edit("data/snapshots/*", func(b []byte) []byte { return b[:len(b)/2] }),
		"one byte changed": edit("data/snapshots/*", func(b []byte) []byte { b[len(b)/2]++; return b }),
		"counts changed":   edit("manifest.json", func(b []byte) []byte { return []byte(strings.Replace(string(b), `"nodes":10`, `"nodes":11`, 1)) }),
		"half written":     func(t *testing.T, dir string) { check(t, os.Remove(filepath.Join(dir, "manifest.json"))) },
	}
	onBoth(t, func(t *testing.T, config runners.Config) {
		said, data := &notes{}, &ring{size: 10}
		config.Progress = said
		runner := newRunner(t, config)
		snapshot := prepare(t, runner, data)
		for name, damage := range damages {
			damage(t, snapshot.Dir())
			if snapshot = prepare(t, runner, data); snapshot.Import.Cached || !said.has("is damaged") {
				t.Errorf("%s: the snapshot passed", name)
			}
		}
		damages["one byte changed"](t, snapshot.Dir())
		_, err := runner.Start(t.Context(), snapshot)
		wantError(t, err, fault.ExitRun, "has been removed", "has changed")
		wantNone(t, config.CacheDir, "snapshots")
	})
}

// Memgraph starts empty on a snapshot that it cannot read, such as one of a later release.
func TestServerThatStartsEmpty(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		config.Binary = wrap(t, config.Binary, `for f in data/snapshots/*; do [ ! -f "$f" ] || { rm "$f"; echo foreign >"$f"; }; done`)
		runner := newRunner(t, config)
		_, err := runner.Start(t.Context(), prepare(t, runner, &ring{size: 10}))
		wantError(t, err, fault.ExitRun, "started with 0 nodes and 0 edges, not the 10 nodes", "Its log ends")
		wantNone(t, config.CacheDir, "snapshots")
	})
}

// TestFullDisk runs itself again in a mount namespace, where the cache is a small file system.
func TestFullDisk(t *testing.T) {
	const variable = "BENCHGRAPH_TEST_SMALL_DISK"
	disk := os.Getenv(variable)
	if disk == "" {
		if err := exec.Command("unshare", "--map-root-user", "--mount", "true").Run(); err != nil {
			t.Skipf("needs a mount namespace: %v", err)
		}
		again := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=32m tmpfs "$`+variable+`" && exec "$@"`,
			"sh", os.Args[0], "-test.run=^TestFullDisk$", "-test.v", "-test.short="+strconv.FormatBool(testing.Short()))
		again.Env = append(os.Environ(), variable+"="+t.TempDir())
		if output, err := again.CombinedOutput(); err != nil || !strings.Contains(string(output), "PASS: TestFullDisk/stand-in") {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	onBoth(t, func(t *testing.T, config runners.Config) {
		config.CacheDir = filepath.Join(disk, t.Name())
		ballast := filepath.Join(disk, "ballast")
		runner := newRunner(t, config)
		data := &ring{size: 1000, during: func(database.Conn) {
			if err := os.WriteFile(ballast, make([]byte, 33<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("the disk is not full: %v", err)
			}
		}}
		_, err := runner.Prepare(t.Context(), data)
		wantError(t, err, fault.ExitRun, "is full", "Its log ends")
		wantNone(t, config.CacheDir, "snapshots")

		check(t, os.Remove(ballast))
		data.during = nil
		wantCounts(t, start(t, runner, prepare(t, runner, data)), data.counts())
	})
}

func TestKilledRunLeavesNoServer(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		// Under a wrapper, the server is not even a child of the run.
		config.Binary = wrap(t, config.Binary, ":")
		victim := startVictim(t, config)
		check(t, newRunner(t, config).Close())
		if len(glob(t, string(rootOf(t, config.CacheDir)), "work", "*", "server-*")) != 1 {
			t.Error("the folder of a living run was removed")
		}
		victim.kill()
		eventually(t, "the server is gone", func() bool {
			conn, err := net.Dial("tcp", strings.TrimPrefix(victim.URI, "bolt://"))
			if err == nil {
				conn.Close()
			}
			return err != nil
		})
		newRunner(t, config) // removes the leftovers
	})
}

func TestASilentServerIsReplacedOnce(t *testing.T) {
	config, marker := standIn(t), filepath.Join(t.TempDir(), "started")
	config.Binary = wrap(t, config.Binary, `[ -e '`+marker+`' ] || { touch '`+marker+`'; set -- "$@" --`+faultFlag+`=hang; }`)
	runner, data := newRunner(t, config), &ring{size: 10}
	wantCounts(t, start(t, runner, prepare(t, runner, data)), data.counts())
	if caveats := runner.Info().Caveats; len(caveats) != 1 || caveats[0].Code != runners.ServerReplaced {
		t.Errorf("the caveats are %v", caveats)
	}
}

func TestAFrozenServerHoldsNothingUp(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		server, err := newRunner(t, config).StartEmpty(t.Context())
		check(t, err)
		check(t, syscall.Kill(server.PID(), syscall.SIGSTOP))
		// The signal takes a moment to reach every thread.
		eventually(t, "FREE MEMORY runs out of time", func() bool {
			return errors.Is(server.Tidy(database.WithTimeout(t.Context(), 100*time.Millisecond)), database.ErrTimeout)
		})
		ctx, interrupt := context.WithCancel(database.WithTimeout(t.Context(), 0))
		time.AfterFunc(100*time.Millisecond, interrupt)
		if err := server.Tidy(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("an interrupt gave %v", err)
		}
	})
}
