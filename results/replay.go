package results

import "strings"

// Replayed is the mode of a pool that is a log of queries.
const Replayed Mode = "replay"

// A Replay describes the log that a measurement sent again. It holds none of the log's values.
type Replay struct {
	// Speed is the multiple of the log's own pace, or zero where the queries followed each other without a pause.
	Speed float64 `json:"speed"`
	// Shapes are those that have figures of their own, the most frequent first.
	Shapes []Shape `json:"shapes"`
}

// A Shape is the logged queries that differ only in their values.
type Shape struct {
	// Name is that of its tally in Load.Queries.
	Name string `json:"name"`
	// Text has ? for each literal.
	Text string `json:"text"`
	// Line is where it first occurs in the log, and Count how often it does.
	Line  int   `json:"line"`
	Count int64 `json:"count"`
}

// Rank is the start of a name, such as #3, or the whole name of the rare shapes that share a tally.
func (s Shape) Rank() string {
	if rank, _, _ := strings.Cut(s.Name, " "); strings.HasPrefix(rank, "#") {
		return rank
	}
	return s.Name
}
