// Package shards makes a result of what `boltclient --shard` printed under any launcher.
package shards

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/textfile"
	"github.com/benchgraph/benchgraph/internal/version"
	"github.com/benchgraph/benchgraph/results"
)

// The limits of the output of one launcher or client.
const (
	maxFileBytes  = 256 << 20
	maxFileValues = 4_000_000
)

// CaveatOwnClocks says that nothing corrected the differences between the shards' clocks.
const CaveatOwnClocks results.CaveatCode = "own-clocks"

const (
	target = "server"
	// opening starts each of boltclient's summaries.
	opening = `{"count":`
)

// Merge returns a run with a measurement for each batch that the clients ran. A file may hold the output of several shards.
func Merge(paths ...string) (*results.Run, error) {
	batches, err := readBatches(paths)
	if err != nil {
		return nil, err
	}
	run := &results.Run{
		Tool:    "benchgraph " + version.String(),
		Targets: []results.Target{{Name: target, Info: results.Info{Place: results.External}}},
	}
	for i, batch := range batches {
		merged, err := load.Merge(batch)
		if err != nil && len(batches) > 1 {
			err = fmt.Errorf("batch %d of %d: %w", i+1, len(batches), err)
		}
		if err != nil {
			return nil, err
		}
		// A blank line too many in the clients' input is a batch of nothing.
		if merged.Successes+merged.Failures == 0 && interruption(merged) == "" {
			continue
		}
		run.Measurements = append(run.Measurements, measurement(i+1, batch[0].Part, merged))
		run.Finished = merged.Started.Add(time.Duration(merged.Seconds * float64(time.Second))).UTC()
	}
	if len(run.Measurements) == 0 {
		return nil, fault.Input("the shards ran no query")
	}
	run.Started = run.Measurements[0].Repetitions[0].Started
	run.ID = run.Started.Format("20060102-150405-") + "merged"
	return run, nil
}

// readBatches puts the n-th summary of every shard into the n-th batch.
func readBatches(paths []string) (batches [][]*results.Load, err error) {
	type identity struct {
		shard   int
		started int64
	}
	seen, known := map[int]int{}, map[identity]bool{}
	for _, path := range paths {
		summaries, err := read(path)
		if err != nil {
			return nil, err
		}
		for _, s := range summaries {
			id := identity{s.Part.Index, s.Started.UnixNano()}
			if known[id] {
				return nil, fault.Input("%s: shard %d/%d is there twice", path, s.Part.Index, s.Part.Count)
			}
			known[id] = true
			n := seen[s.Part.Index]
			seen[s.Part.Index]++
			if n == len(batches) {
				batches = append(batches, nil)
			}
			batches[n] = append(batches[n], s)
		}
	}
	if len(batches) == 0 {
		return nil, fault.Input("name the outputs of boltclient --shard")
	}
	return batches, nil
}

// read skips what launchers add: lines of standard error, and labels before a line.
func read(path string) (summaries []*results.Load, err error) {
	text, err := textfile.Limits{Bytes: maxFileBytes, Values: maxFileValues}.ReadAll(path)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		// Some launchers end lines in a bare CR, so one of these may hold several summaries.
		for start := bytes.Index(line, []byte(opening)); start >= 0; start = bytes.Index(line, []byte(opening)) {
			var output struct{ Summary *results.Load }
			decoder := json.NewDecoder(bytes.NewReader(line[start:]))
			if err := decoder.Decode(&output); err != nil {
				return nil, textfile.Errorf(path, number, "the summary is cut short or damaged: %v", err)
			}
			if output.Summary == nil || output.Summary.Part == nil {
				return nil, textfile.Errorf(path, number, "this summary is not of a shard: run boltclient with --shard I/N")
			}
			summaries, line = append(summaries, output.Summary), line[start+int(decoder.InputOffset()):]
		}
	}
	if len(summaries) == 0 {
		return nil, fault.Input("%s holds no summary line of boltclient", path)
	}
	return summaries, nil
}

func measurement(batch int, part *results.Part, s *results.Load) *results.Measurement {
	m := &results.Measurement{
		Key: results.Key{
			Target: target, Dataset: "boltclient", Variant: "shards", Group: "batch", Query: fmt.Sprint(batch),
			Mode: results.Isolated, Workers: s.Workers, WarmUp: "cold",
		},
		Status: results.Done, Pool: part.Pool, Count: s.Successes + s.Failures,
		Settings:    results.Settings{Restart: "never", Replicas: part.Count},
		Repetitions: []results.Repetition{{Started: s.Started.UTC(), Load: s}},
		Caveats: append(slices.Clone(s.Caveats), results.NewCaveat(CaveatOwnClocks,
			"The shards started within %.1f ms by their own clocks. Any difference between those is in that figure and in the wall time.", 1e3*s.StartSkew)),
	}
	if s.OpenLoop != nil {
		m.Rate = s.OpenLoop.Rate
	}
	if reason := failure(s); reason != "" {
		m.Status, m.Reason, m.Repetitions[0].Error = results.Failed, reason, reason
	}
	m.Summarise()
	return m
}

// failure says why a load is no measurement of its pool.
func failure(s *results.Load) string {
	if reason := interruption(s); reason != "" || s.Successes > 0 {
		return reason
	}
	return "no query succeeded"
}

func interruption(s *results.Load) string {
	for _, c := range s.Caveats {
		if c.Code == load.CaveatEndedEarly {
			return c.Message
		}
	}
	return ""
}
