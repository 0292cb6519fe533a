package saving_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/saving"
	"github.com/benchgraph/benchgraph/results"
)

func TestBytesWrittenGrowLinearly(t *testing.T) {
	t.Chdir(t.TempDir())
	const measurements = 400
	padding := strings.Repeat("x", 10_000)
	key := results.Key{Target: "server", Dataset: "d", Variant: "v", Group: "g", Mode: results.Isolated}
	saver, err := saving.New("result.json", "", map[results.StorageMode]string{results.Transactional: "export.json"}, []results.Key{key})
	if err != nil {
		t.Fatal(err)
	}
	defer saver.Close()
	run := &results.Run{ID: "run", Started: time.Now()}
	written, latest := map[string]int64{}, map[string]os.FileInfo{}
	for i := range measurements {
		key.Query = fmt.Sprint("q", i)
		m := &results.Measurement{Key: key, Status: results.Done, Reason: padding, Repetitions: []results.Repetition{{Load: &results.Load{Throughput: 1}}}}
		m.Summarise()
		run.Measurements = append(run.Measurements, m)
		if i == measurements-1 {
			run.Finished = time.Now()
		}
		if err := saver.Save(run); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{"result.json", "export.json"} {
			info, err := os.Stat(path)
			if err != nil {
				t.Fatal(err)
			}
			written[path] += info.Size()
			if before := latest[path]; before != nil && os.SameFile(before, info) {
				written[path] -= before.Size()
			}
			latest[path] = info
		}
	}
	// Replacing a file each time would write 200 times its size. The result is replaced for the first 64 MiB.
	written["result.json"] -= 64 << 20
	for path, most := range map[string]int64{"result.json": 3, "export.json": 20} {
		saved, err := results.Read(path)
		if err != nil || len(saved.Measurements) != measurements || written[path] > most*latest[path].Size() {
			t.Errorf("%s: %d bytes were written for %d (%v)", path, written[path], latest[path].Size(), err)
		}
	}
}
