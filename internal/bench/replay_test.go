package bench

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

func TestTheDeathOfAServerInAReplayQuotesNoLog(t *testing.T) {
	death := runners.WithLog(errors.New("it died"), "while running RETURN 'SECRET'")
	m := &measurement{Case: &Case{}}
	if !errors.Is(m.withoutServerLog(death), death) {
		t.Error("another measurement lost the log")
	}
	m.Method.Load.Log = &replay.Log{}
	if got := m.withoutServerLog(death).Error(); strings.Contains(got, "SECRET") || !strings.HasPrefix(got, "it died") {
		t.Error(got)
	}
}

func TestRareShapesShareTwoQueries(t *testing.T) {
	log := &replay.Log{}
	judgements := make([]workloads.Judgement, namedShapes+4)
	for i := range judgements {
		log.Shapes = append(log.Shapes, &replay.Shape{Index: i, Text: fmt.Sprint("q", i)})
		judgements[i] = workloads.Judgement{Writes: i%2 == 1, AutoCommit: i == namedShapes+1}
	}
	var got []string
	for _, q := range queriesOfShapes(log, judgements)[namedShapes-1:] {
		got = append(got, fmt.Sprint(q.Name, q.Statements, q.Writes, q.AutoCommit))
	}
	if want := "#50 q49[q49] true false|other reads[q50 q52] false false|other writes[q51 q53] true true"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}
