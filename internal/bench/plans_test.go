package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

func TestAProfileCountsOnlyForItsOwnOperators(t *testing.T) {
	operators := func(text string, hits *int64) (list []results.Operator) {
		for step := range strings.FieldsSeq(text) {
			name, detail, _ := strings.Cut(step, ":")
			list = append(list, results.Operator{Name: name, Detail: detail, Hits: hits})
		}
		return list
	}
	for profile, want := range map[string][]bool{
		"Union Scan:x Scan:y": {true, true, true},
		"Union Scan:b":        {true, false, true},
		"Union Seek:a Scan:b": {false, false, false},
	} {
		plan := operators("Union Scan:a Scan:b", nil)
		added := addCounts(plan, operators(profile, new(int64(1))))
		counted := []bool{plan[0].Hits != nil, plan[1].Hits != nil, plan[2].Hits != nil}
		if !slices.Equal(counted, want) || added != want[0] {
			t.Errorf("%s counts for %v", profile, counted)
		}
	}
}
