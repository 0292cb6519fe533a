package runners

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	containers "github.com/docker/docker/api/types/container"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/progress"
)

// spikeGauge reads 900 bytes for its third sample, 100 otherwise, and a high-water mark from long before.
type spikeGauge struct {
	sampledOnly
	reads atomic.Int64
}

func (g *spikeGauge) read() (reading, error) {
	n := g.reads.Add(1)
	r := reading{cpu: time.Hour + time.Duration(n)*time.Second, ram: 100, peak: 5000}
	if n == 3 {
		r.ram = 900
	}
	return r, nil
}

func TestMeterSamplesWhereThePeakCannotBeReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		meter := startMeter(&spikeGauge{}, false)
		time.Sleep(4*samplePeriod + time.Millisecond)
		usage, err := meter.Stop()
		if err != nil || usage.PeakRAM != 900 || usage.CPUSeconds != 5 || usage.Track != nil {
			t.Errorf("%+v (%v)", usage, err)
		}
	})
}

func TestEngineReadingLeavesOutTheFileCache(t *testing.T) {
	for name, memory := range map[string]map[string]uint64{
		"cgroup v1": {"total_rss": 70, "total_mapped_file": 30, "total_cache": 5000},
		"cgroup v2": {"anon": 70, "file_mapped": 30, "file": 5000},
	} {
		if r, err := readingOf(containers.StatsResponse{MemoryStats: containers.MemoryStats{Usage: 5070, Stats: memory}}); r.ram != 100 || err != nil {
			t.Errorf("%s: %d bytes (%v)", name, r.ram, err)
		}
	}
	if _, err := readingOf(containers.StatsResponse{}); err == nil {
		t.Error("unknown memory passed for none")
	}
}

type countedTask struct {
	progress.Discard
	total int64
}

func (c *countedTask) Add(n int64) { c.total += n }

func TestFollowPull(t *testing.T) {
	const messages = `{"status":"Pulling from library/neo4j","id":"5.26"}
		{"status":"Downloading","id":"a","progressDetail":{"current":10,"total":30}}
		{"status":"Downloading","id":"b","progressDetail":{"current":5,"total":5}}
		{"status":"Downloading","id":"a","progressDetail":{"current":30,"total":30}}
		{"status":"Extracting","id":"b","progressDetail":{"current":99}}`
	task := &countedTask{}
	if err := followPull(strings.NewReader(messages), task); err != nil || task.total != 35 {
		t.Errorf("%d bytes (%v)", task.total, err)
	}
	if err := followPull(strings.NewReader(messages+`{"error":"no space left"}`), task); err == nil || err.Error() != "no space left" {
		t.Errorf("got %v", err)
	}
}

func TestTrimZerosKeepsEveryEntry(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	rapid.Check(t, func(t *rapid.T) {
		entries := append(bytes.Repeat([]byte{1}, rapid.IntRange(0, 600_000).Draw(t, "written")), 0, 0, 0, 0)
		file, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		_, err = file.Write(entries)
		err = errors.Join(err, file.Truncate(int64(len(entries)+rapid.IntRange(0, 2<<20).Draw(t, "reserved"))), trimZeros(file))
		if kept, _ := os.ReadFile(path); err != nil || !bytes.HasPrefix(kept, entries) || len(kept) > len(entries)+512<<10 {
			t.Fatalf("kept %d bytes for %d (%v)", len(kept), len(entries), err)
		}
	})
}

func TestLogIsQuotedBriefly(t *testing.T) {
	var log tail
	_, _ = log.Write(bytes.Repeat([]byte("noise\n"), keptOutput))
	_, _ = log.Write([]byte("Caused by: the reason\n" + strings.Repeat("\tat org.neo4j.Frame\n", 100) + strings.Repeat("x", 5000)))
	quoted := withLog(errors.New("failed"), log.output()).Error()
	if !strings.Contains(quoted, "the reason") || len(quoted) > 2*quotedWidth || len(log.output()) > 2*keptOutput {
		t.Errorf("kept %d bytes and quoted:\n%s", len(log.output()), quoted)
	}
}

func FuzzParseMemgraphFlags(f *testing.F) {
	f.Add("warning\n<AllFlags><flag><name>bolt_port</name><default>1</default><current>2</current></flag></AllFlags>\nmore")
	f.Fuzz(func(t *testing.T, output string) {
		flags, _ := parseMemgraphFlags(output)
		for name := range flags {
			if strings.Contains(name, "_") {
				t.Errorf("%q has two spellings", name)
			}
		}
	})
}
