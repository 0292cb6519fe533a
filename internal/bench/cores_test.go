package bench

import (
	"fmt"
	"strings"
	"testing"
)

func TestFirstCores(t *testing.T) {
	cores := [][]int{{0, 4}, {1, 5}, {2, 6}, {3, 7}}
	server, _ := partCores(cores, CPUChoice{}, CPUChoice{})
	for _, c := range []struct {
		n     int
		among []int
		want  string
	}{
		{2, server, "[0 1 4 5]"},
		{4, nil, "[0 1 2 3 4 5 6 7]"},
		{2, []int{7, 2, 5}, "[2 5]"},
		{4, server, "can have 3 cores, of the 4 here"},
		{5, nil, "only 4 physical cores"},
	} {
		if got := fmt.Sprint(firstCores(cores, c.n, c.among)); !strings.Contains(got, c.want) {
			t.Errorf("%d among %v: got %s, want %s", c.n, c.among, got, c.want)
		}
	}
}
