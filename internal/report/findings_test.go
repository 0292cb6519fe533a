package report

import (
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

// explainedRun has a plan, a profile and a pause. Its slow form spends a third of its time in a function with a hostile name.
func explainedRun(slow bool) *results.Run {
	maker, qps, scan := newMaker(1), 1000.0, "ScanAllByLabelPropertyValue"
	stacks := []results.Stack{{Samples: 2000, Frames: []results.Frame{{Function: "main", Library: "server"}, {Function: "pull", Library: "server"}}}}
	if slow {
		maker, qps, scan = newMaker(2), 666, "ScanAll"
		stacks = append(stacks, results.Stack{Samples: 1000, Frames: []results.Frame{{Function: "main", Library: "server"}, {Function: hostile, Library: "server"}}})
	}
	m := maker.measure("find", qps)
	m.Profile = &results.Profile{Stacks: stacks}
	m.Plans = []results.Plan{{Query: "find", Executions: 3, Operators: []results.Operator{{Name: "Produce", Detail: hostile}, {Name: scan, Depth: 1, Hits: new(int64(6))}}}}
	for _, r := range m.Repetitions {
		r.Usage.CPUSeconds = maker.near(float64(r.Load.Successes) / qps)
		r.Usage.JVM = &results.JVM{PauseSeconds: 0.02, Pauses: []results.Pause{{Offset: 1.5, Seconds: 0.02}}}
	}
	m.Summarise()
	return maker.run
}

func TestAComparisonGivesItsCauseInEveryForm(t *testing.T) {
	d := OfComparison(compared(t, explainedRun(false), explainedRun(true)))
	for _, text := range []string{rendered(t, d.Text), rendered(t, d.Markdown), rendered(t, d.HTML)} {
		wantLines(t, strings.Join(strings.Fields(text), " "), "the plan changed: ScanAllByLabelPropertyValue became ScanAll", "Time in functions")
	}
	if page := rendered(t, OfRun(explainedRun(false)).HTML); !strings.Contains(page, `"label":"GC 20.0 ms"`) {
		t.Error("the pause is not marked")
	}
	if strings.Contains(rendered(t, OfRun(eventfulRun()).HTML), "flamegraph") {
		t.Error("a page without a profile carries the library")
	}
}

func TestPlansAndFlameGraphsInChromium(t *testing.T) {
	b := startBrowser(t)
	b.open(t, OfComparison(compared(t, explainedRun(false), explainedRun(true))))
	wantLines(t, strings.Join(b.visible(t, ".listings pre"), "\n"), `│ ScanAllByLabelPropertyValue  \(6 hits`, `│ ScanAll  \(6 hits`)
	const fills = `Object.fromEntries([...document.querySelectorAll(".flame g")].map(g => [g.getAttribute("name"), g.firstChild.getAttribute("fill")]))`
	if fill := evaluate[map[string]string](t, b, fills); len(fill) != 4 || fill[plain(hostile)] != "rgb(240,82,82)" {
		t.Errorf("the frames are %q", fill)
	}
	found := evaluate[string](t, b, `(() => {
		const search = document.querySelector(".flame input");
		search.value = "PULL";
		search.dispatchEvent(new Event("input"));
		return document.querySelector(".flame output").textContent;
	})()`)
	if fill := evaluate[map[string]string](t, b, fills); !strings.Contains(found, "s a query, against") || fill["pull"] != "#e6a0ff" || fill["main"] == fill["pull"] {
		t.Errorf("the search says %q, and the frames are %q", found, fill)
	}
	if injected := evaluate[int](t, b, `document.querySelectorAll("img, [onerror], a[href^=http]").length`); injected > 0 {
		t.Errorf("%d elements were injected", injected)
	}
}
