package report

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

// scaledRun sweeps the server's cores from 1, doubling them for each throughput.
func scaledRun(m *maker, workers int, throughputs ...float64) *results.Run {
	for i, qps := range throughputs {
		key := m.key("q")
		key.Workers = workers
		key.Target += fmt.Sprintf("[server-cores=%d]", 1<<i)
		key.Variables = map[string]string{"server-cores": fmt.Sprint(1 << i)}
		m.measureKey(key, qps)
	}
	return m.run
}

func TestTheHeadlineSaysWhereACurveFlattens(t *testing.T) {
	saturated := scaledRun(exactMaker(), 64, 1000, 2000, 2000)
	saturated.Measurements[2].Caveats = []results.Caveat{{Code: "client-saturated"}}
	paced := scaledRun(exactMaker(), 64, 1000, 1000)
	for _, m := range paced.Measurements {
		m.Rate.QPS = 1000
	}
	noisy := func(throughputs ...float64) *results.Run {
		run := scaledRun(exactMaker(), 64, throughputs...)
		for _, m := range run.Measurements {
			qps := m.Metrics[results.QPS].Mean
			m.Metrics[results.QPS] = results.NewSpread([]float64{0.95 * qps, qps, 1.05 * qps})
		}
		return run
	}
	for want, run := range map[string]*results.Run{
		"Throughput flattens at 4 server cores: 3.00× that of 1 server core, at 75% efficiency":    scaledRun(exactMaker(), 64, 1000, 1900, 3000, 3200, 2500),
		"Throughput still rises at 8 server cores: 4.00× that of 1 server core, at 50% efficiency": scaledRun(exactMaker(), 64, 1000, 2000, 2000, 4000),
		"Throughput flattens at 1 server core, under a load of only 1 worker":                      scaledRun(exactMaker(), 1, 1000, 1010),
		"Throughput flattens at 2 server cores, where the client may have been the limit: 2.00×":   saturated,
		"Throughput flattens between 2 and 4 server cores":                                         noisy(1000, 2000, 2180, 2000),
		"Throughput may flatten from 1 server core on":                                             noisy(1000, 1100),
		"Throughput still rises at 16 workers (4 of 4 curves)":                                     sweptRun(),
		"2 measurements done": paced,
	} {
		if got := OfRun(run).verdict.headline; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryFormShowsSpeedUpAndEfficiency(t *testing.T) {
	d := OfRun(scaledRun(exactMaker(), 64, 1000, 1800, 1900))
	var text, markdown, page strings.Builder
	if err := errors.Join(d.Text(&text), d.Markdown(&markdown), d.HTML(&page)); err != nil {
		t.Fatal(err)
	}
	wantLines(t, text.String(), `2 server cores +1,800.* 1\.80× +90%`, `q +flattens at 2 server cores`)
	wantLines(t, markdown.String(), `2 server cores.*\| 1\.80× \| 90%`)
	wantLines(t, page.String(), `1\.80×`, `Speed-up by server cores`)
	if curves := findSweeps(scaledRun(exactMaker(), 64, 1, 2, 3).Measurements)[0].curves(results.QPS); len(curves) != 1 || len(curves[0].Y) != 3 {
		t.Errorf("the servers of a sweep make the curves %+v", curves)
	}
}

func TestASweptSettingIsNamedOnceAndAsTheManualDoes(t *testing.T) {
	m := exactMaker()
	scaledRun(m, 64, 1000, 1800)
	for i, made := range m.run.Measurements {
		made.Variables["time-depended-execution"] = fmt.Sprint(i+1, "s")
	}
	wantLines(t, rendered(t, OfRun(m.run).Text), `^memgraph\[server-cores=2\]\n  q · duration=2s +\d`)
	if k := m.run.Measurements[0].Key; !strings.HasSuffix(k.Name(), " duration=1s") || !strings.Contains(k.StableName(), " time-depended-execution=1s") {
		t.Errorf("it is called %s, and by programs %s", k.Name(), k.StableName())
	}
}
