package results

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/phrase"
)

// ScenarioGroup is the Group in the key of a scenario, whose Query is the scenario's name.
const ScenarioGroup = "scenarios"

// A Stream is some connections of a scenario, and how they were told to send their queries.
type Stream struct {
	Name    string `json:"name"`
	Workers int    `json:"workers"`
	Rate    Rate   `json:"rate,omitzero"`
	// Think is the seconds between a reply and the next query, and Start those before the stream begins.
	Think float64 `json:"think,omitempty"`
	Start float64 `json:"start,omitempty"`
	// Metrics is derived by Summarise, for those who read no repetitions. It is stored without its Values.
	Metrics map[Metric]Spread `json:"metrics,omitempty"`
}

// Pace says in words how the stream sends its queries, such as "2 workers, think 100ms, from 20s".
func (s Stream) Pace() string {
	words := []string{phrase.Counted(s.Workers, "worker")}
	if s.Rate.QPS > 0 {
		words = append(words, rateName(s.Rate)+"/s")
	}
	if s.Think > 0 {
		words = append(words, fmt.Sprint("think ", durationOf(s.Think)))
	}
	if s.Start > 0 {
		words = append(words, fmt.Sprint("from ", durationOf(s.Start)))
	}
	return strings.Join(words, ", ")
}

func durationOf(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// Paces gives the Pace of each stream. It is empty unless the measurement is a scenario.
func (m *Measurement) Paces() string {
	var paces []string
	for _, s := range m.Streams {
		paces = append(paces, s.Name+": "+s.Pace())
	}
	return strings.Join(paces, "; ")
}

// IsPart says that the key is of one stream or query within a measurement.
func (k Key) IsPart() bool { return k.Part != "" || k.Stream != "" }

// Whole returns the key of the measurement that a stream or a query is part of.
func (k Key) Whole() Key {
	k.Part = ""
	if k.Stream != "" {
		k.Stream, k.Workers, k.Rate = "", 0, Rate{}
	}
	return k
}

// OfStream returns the load of one stream of a scenario, or nil.
func (l *Load) OfStream(name string) *Load {
	if l != nil {
		if i := slices.IndexFunc(l.Streams, func(s *Load) bool { return s != nil && s.Stream == name }); i >= 0 {
			return l.Streams[i]
		}
	}
	return nil
}

// ByStream returns a measurement for each stream of a scenario, whose Parts are its queries.
// They have the client's figures. The server's cannot be split, and stay with the scenario.
func (m *Measurement) ByStream() (streams []*Measurement) {
	for _, s := range m.Streams {
		// What is said of the scenario's work, such as that its answers differ, holds for every stream that ran beside it.
		stream := new(*m)
		stream.Streams, stream.Repetitions, stream.Caveats, stream.Capacity, stream.Profile, stream.Plans = nil, nil, nil, nil, nil, nil
		stream.Metrics = s.Metrics
		stream.Stream, stream.Workers, stream.Rate = s.Name, s.Workers, s.Rate
		stream.Checks = slices.DeleteFunc(slices.Clone(m.Checks), func(c Check) bool { return m.streamOf(c) != s.Name })
		for _, r := range m.Repetitions {
			if load := r.Load.OfStream(s.Name); load != nil && !m.HeldNoRate() {
				stream.Repetitions = append(stream.Repetitions, Repetition{Started: r.Started, Load: withoutSoleQuery(*load), MachineSpeed: r.MachineSpeed, Error: r.Error})
			}
		}
		if len(stream.Repetitions) > 0 {
			ran := m.Repetitions[0].Load.OfStream(s.Name)
			stream.Plans = slices.DeleteFunc(slices.Clone(m.Plans), func(p Plan) bool {
				return ran == nil || !slices.ContainsFunc(ran.Queries, func(q QueryTally) bool { return q.Name == p.Query })
			})
			stream.Summarise()
		}
		streams = append(streams, stream)
	}
	return streams
}

// streamOf returns the stream that a threshold is on, or nothing for any other check.
func (m *Measurement) streamOf(c Check) string {
	subject, condition, _ := strings.Cut(c.Condition, ": ")
	if _, err := ParseThreshold(condition); err != nil || m.Mode != Scenario {
		return ""
	}
	stream, _, _ := strings.Cut(subject, "/")
	return stream
}

// withoutSoleQuery leaves a stream of one query without parts, like any pool of one.
func withoutSoleQuery(l Load) *Load {
	if len(l.Queries) == 1 {
		l.Queries = nil
	}
	return &l
}

func (m *Measurement) summariseStreams() {
	// A copy of the measurement may share them.
	m.Streams = slices.Clone(m.Streams)
	for i := range m.Streams {
		m.Streams[i].Metrics = nil
	}
	for i, stream := range m.ByStream() {
		m.Streams[i].Metrics = stream.Metrics
	}
}

// OfServer says that a metric is the server's, which no stream has a figure for.
func (m Metric) OfServer() bool {
	return !m.IsPercentile() && !slices.Contains([]Metric{QPS, Min, Mean, Max, ErrorRate, Duration, Parsing, Planning, Execution}, m)
}

// A QueryInterval is one query's successes in an interval, with their latency in seconds.
type QueryInterval struct {
	Successes int64   `json:"successes"`
	Mean      float64 `json:"mean,omitempty"`
	Max       float64 `json:"max,omitempty"`
}

// Plus returns the successes of both together.
func (q QueryInterval) Plus(other QueryInterval) QueryInterval {
	if other.Successes > 0 {
		q.Successes += other.Successes
		q.Mean += (other.Mean - q.Mean) * float64(other.Successes) / float64(q.Successes)
		q.Max = max(q.Max, other.Max)
	}
	return q
}
