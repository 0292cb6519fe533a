package profile

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/results"
)

// The limits of a profile that is read back, which are some ten times those of the largest that is recorded.
const (
	maxBytes  = 32 << 20
	maxFrames = 10_000_000
)

var notInFileNames = regexp.MustCompile(`[^\w-]+`)

// Save writes the profiles that have no file yet into a folder beside the result at path, and names their files in the run.
func Save(path string, run *results.Run) error {
	folder := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + "-profiles"
	for _, m := range run.Measurements {
		if m.Profile == nil || m.Profile.File != "" {
			continue
		}
		id := sha256.Sum256([]byte(run.ID + m.Target + m.ID()))
		name := fmt.Sprintf("%s/%.80s-%x.pb.gz", folder, notInFileNames.ReplaceAllString(m.Path(), "-"), id[:4])
		var content bytes.Buffer
		if err := encode(m.Profile, m.Metrics[results.CPU].Mean).Write(&content); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(filepath.Dir(path), name), content.Bytes()); err != nil {
			return fmt.Errorf("saving a profile: %w", err)
		}
		m.Profile.File = name
	}
	return nil
}

// encode also gives each stack its part of the CPU for each query, so that pprof can subtract two profiles.
func encode(p *results.Profile, cpuSeconds float64) *pprof.Profile {
	out := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu_per_million_queries", Unit: "microseconds"}}}
	weight := cpuSeconds * 1e12 / float64(p.Samples())
	locations := map[results.Frame]*pprof.Location{}
	mappings := map[string]*pprof.Mapping{}
	for _, stack := range p.Stacks {
		sample := &pprof.Sample{Value: []int64{stack.Samples, int64(weight * float64(stack.Samples))}}
		for _, frame := range slices.Backward(stack.Frames) {
			if mappings[frame.Library] == nil {
				mappings[frame.Library] = &pprof.Mapping{ID: uint64(len(mappings) + 1), File: frame.Library, HasFunctions: true}
				out.Mapping = append(out.Mapping, mappings[frame.Library])
			}
			if locations[frame] == nil {
				id := uint64(len(locations) + 1)
				function := &pprof.Function{ID: id, Name: frame.Name(), SystemName: frame.Function}
				locations[frame] = &pprof.Location{ID: id, Mapping: mappings[frame.Library], Line: []pprof.Line{{Function: function}}}
				out.Function = append(out.Function, function)
				out.Location = append(out.Location, locations[frame])
			}
			sample.Location = append(sample.Location, locations[frame])
		}
		out.Sample = append(out.Sample, sample)
	}
	return out
}

// Load gives the runs the stacks of their profiles. A measurement whose file cannot be read gets a caveat instead.
func Load(runs ...*results.Run) {
	for _, run := range runs {
		for _, m := range run.Measurements {
			if m.Profile == nil || m.Profile.Stacks != nil {
				continue
			}
			var err error
			if m.Profile.Stacks, err = read(filepath.Dir(run.Path), m.Profile.File); err != nil {
				results.AddCaveats(&m.Caveats, results.NewCaveat(results.NoProfile, "Its profile %s is left out: %v.", m.Profile.File, err))
			}
		}
	}
}

// read stays within the folder, since a result file may come from anyone.
func read(folder, name string) ([]results.Stack, error) {
	file, err := os.OpenInRoot(folder, name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("it is not beside the result")
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(unzipped, maxBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxBytes {
		return nil, fmt.Errorf("it holds more than the limit of %d MiB", maxBytes>>20)
	}
	return decode(data)
}

func decode(data []byte) (stacks []results.Stack, err error) {
	p, err := pprof.ParseUncompressed(data)
	if err == nil {
		err = p.CheckValid()
	}
	if err != nil {
		return nil, err
	}
	frames := 0
	for _, sample := range p.Sample {
		if frames += len(sample.Location); frames > maxFrames {
			return nil, fmt.Errorf("it holds more than the limit of %d frames", maxFrames)
		}
		if len(sample.Location) == 0 || sample.Value[0] <= 0 || sample.Value[0] > 1<<32 {
			return nil, errNotOurs
		}
		stack := results.Stack{Samples: sample.Value[0]}
		for _, location := range slices.Backward(sample.Location) {
			if len(location.Line) != 1 || location.Mapping == nil {
				return nil, errNotOurs
			}
			stack.Frames = append(stack.Frames, results.Frame{Function: location.Line[0].Function.SystemName, Library: location.Mapping.File})
		}
		stacks = append(stacks, stack)
	}
	return stacks, nil
}

var errNotOurs = errors.New("it is not as benchgraph writes them")
