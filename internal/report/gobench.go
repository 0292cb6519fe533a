package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/benchgraph/benchgraph/results"
)

// GoBench writes runs in Go's benchmark format, with a line for each repetition, so that benchstat can test them.
// The target and the commit are part of no name, so that benchstat matches the files of two builds.
func GoBench(w io.Writer, runs []*results.Run) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "Unit queries/s better=higher")
	for _, run := range runs {
		fmt.Fprintf(out, "\ngoos: %s\ngoarch: %s\ncpu: %s\n", plain(run.Host.OS), plain(run.Host.Arch), plain(run.Host.CPU))
		withTarget := severalTargets(run.Measurements)
		for _, m := range withStreams(run.Measurements) {
			if m.Status != results.Done {
				continue
			}
			name := benchmarkName(m.Key, withTarget)
			// benchstat passes over these lines; a person who reads the file does not.
			for _, c := range run.CaveatsOf(m) {
				fmt.Fprintf(out, "# %s: %s\n", name, plain(c.Message))
			}
			if m.Unsettled() || m.HeldNoRate() {
				fmt.Fprintf(out, "# %s: %s\n", name, plain(capacitySentence(m.Capacity)))
			}
			for _, r := range m.Counted() {
				writeBenchmark(out, name, r)
			}
		}
	}
	return out.Flush()
}

func writeBenchmark(out io.Writer, name string, r results.Repetition) {
	metrics := results.Measure(r)
	fmt.Fprintf(out, "%s %d", name, r.Load.Successes)
	for _, u := range []struct {
		metric results.Metric
		unit   string
	}{
		{results.QPS, "queries/s"}, {results.Mean, "sec/op"}, {results.P50, "p50-sec"}, {results.P95, "p95-sec"},
		{results.P99, "p99-sec"}, {results.P999, "p99.9-sec"}, {results.PeakRAM, "peak-B"}, {results.CPU, "cpu-sec/op"},
	} {
		if value, measured := metrics[u.metric]; measured {
			fmt.Fprintf(out, " %s %s", strconv.FormatFloat(value, 'g', -1, 64), u.unit)
		}
	}
	fmt.Fprintln(out)
}

// benchmarkName is a path with /key=value parts, which benchstat can pivot on.
func benchmarkName(k results.Key, withTarget bool) string {
	parts := mapped(known(k.Dataset, k.Variant, k.Group, k.Query), namePart)
	set := func(key, value string) {
		if value != "" {
			parts = append(parts, namePart(key)+"="+namePart(value))
		}
	}
	set(string(k.Mode), strings.ReplaceAll(numberWords(k.Mix), " ", "_"))
	set("only", strings.Join(k.Only, ","))
	set("stream", k.Stream)
	set("rate", strings.NewReplacer("/s", "", " ", "_").Replace(rateWords(k.Rate)))
	set("storage", when(k.StorageModeOrDefault() != results.Transactional, strings.ToLower(string(k.StorageMode))))
	set("authorized", when(k.Authorized, "true"))
	for _, name := range slices.Sorted(maps.Keys(k.Variables)) {
		set(name, k.Variables[name])
	}
	set("warm-up", k.WarmUp)
	set("workers", strconv.Itoa(k.Workers))
	set("target", when(withTarget, k.Target))
	return "BenchmarkGraph/" + strings.Join(parts, "/")
}

// namePart escapes, as a URL does, what would end a name or a part of it.
func namePart(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsSpace(r) || plain(string(r)) != string(r) || strings.ContainsRune("/=%", r) {
			fmt.Fprintf(&b, "%%%02X", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
