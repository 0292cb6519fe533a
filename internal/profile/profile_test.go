package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/results"
)

const script = `
	ffffffff8155 do_syscall_64 ([kernel.kallsyms])
	           1a2b _ZNSt6vectorIiSaIiEE9push_backERKi (/a b/memgraph)
	           1a2c [unknown] (/lib/module.so)
	           1a2d [unknown] (/lib/module.so)
	ffffffffffffffff [unknown] ([unknown])

	ffffffff81550000 [unknown] ([unknown])
	           1a2b send@@GLIBC_2.2.5 (/lib/libc.so.6)

	ffffffff81550000 [unknown] ([unknown])
	           1a2f send@@GLIBC_2.2.5 (/lib/libc.so.6)`

func stacks() []results.Stack {
	return []results.Stack{
		{Samples: 1, Frames: []results.Frame{{Library: "module.so"}, {Function: "std::vector::push_back", Library: Server}, {Function: "do_syscall_64", Library: "kernel.kallsyms"}}},
		{Samples: 2, Frames: []results.Frame{{Function: "send", Library: "libc.so.6"}, {Library: Kernel}}},
	}
}

func TestPerfsStacksAreNamedAndCounted(t *testing.T) {
	got, err := FromPerf(strings.NewReader(script), "/a b/memgraph")
	if diff := cmp.Diff(stacks(), got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func FuzzPerf(f *testing.F) {
	f.Add(script)
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := FromPerf(strings.NewReader(text), "")
		for _, s := range found {
			if len(s.Frames) == 0 || s.Samples <= 0 {
				t.Errorf("an empty stack: %+v", s)
			}
		}
	})
}

func TestALambdaHasOneNameInEveryStart(t *testing.T) {
	want := results.Frame{Function: "org.neo4j.bolt.fsm.Machine$$Lambda.run", Library: "org.neo4j.bolt"}
	for _, class := range []string{"org/neo4j/bolt/fsm/Machine$$Lambda$12+0x00007f.34", "org/neo4j/bolt/fsm/Machine$$Lambda/0x00007e"} {
		if got := javaFrame(class, "run"); got != want {
			t.Errorf("%s is %+v", class, got)
		}
	}
}

func TestAProfileIsReadBackOnlyFromBesideItsResult(t *testing.T) {
	dir := t.TempDir()
	m := &results.Measurement{Key: results.Key{Dataset: "../..", Query: "q"}, Profile: &results.Profile{Stacks: stacks()}}
	run := &results.Run{Path: filepath.Join(dir, "results", "r.json"), Measurements: []*results.Measurement{m}}
	if err := Save(run.Path, run); err != nil || !strings.HasPrefix(m.Profile.File, "r-profiles/") || strings.Count(m.Profile.File, "/") != 1 {
		t.Fatal(m.Profile.File, err)
	}
	m.Profile.Stacks = nil
	Load(run)
	if diff := cmp.Diff(stacks(), m.Profile.Stacks); diff != "" {
		t.Error(diff)
	}
	if err := os.Rename(filepath.Join(dir, "results", m.Profile.File), filepath.Join(dir, "outside")); err != nil {
		t.Fatal(err)
	}
	m.Profile = &results.Profile{File: "../outside"}
	if Load(run); m.Profile.Stacks != nil || len(m.Caveats) != 1 {
		t.Errorf("%+v, %v", m.Profile, m.Caveats)
	}
}
