package runners

import (
	"bytes"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	containers "github.com/docker/docker/api/types/container"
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
		meter := startMeter(&spikeGauge{}, nil, false)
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

func TestLogIsQuotedBriefly(t *testing.T) {
	var log tail
	_, _ = log.Write(bytes.Repeat([]byte("noise\n"), keptOutput))
	_, _ = log.Write([]byte("Caused by: the reason\n" + strings.Repeat("\tat org.neo4j.Frame\n", 100) + strings.Repeat("x", 5000)))
	quoted := WithLog(errors.New("failed"), log.output()).Error()
	if !strings.Contains(quoted, "the reason") || len(quoted) > 2*quotedWidth || len(log.output()) > 2*keptOutput {
		t.Errorf("kept %d bytes and quoted:\n%s", len(log.output()), quoted)
	}
}
