package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

const (
	maxStreams = 16
	// maxStreamQueries bounds the queries of all streams of a scenario, each of which gets a histogram.
	maxStreamQueries = 1000
	// maxWeightRatio bounds the sum of a stream's weights, as a multiple of the lowest.
	maxWeightRatio = 1e6
)

type scenarioPart struct {
	Scenarios map[name]scenarioEntry `yaml:"scenarios" doc:"Streams of queries that run at once, for --scenario NAME."`
}

type scenarioEntry struct {
	Description string               `yaml:"description" doc:"One line for benchgraph list."`
	Duration    span                 `yaml:"duration" doc:"How long the scenario runs, such as 60s."`
	Streams     map[name]streamEntry `yaml:"streams" doc:"The streams by name. Each has connections of its own."`
}

func (s scenarioEntry) Validate() error {
	switch {
	case s.Duration == 0:
		return errors.New("duration is missing: say how long the scenario runs, such as 60s")
	case len(s.Streams) == 0:
		return errors.New("streams is missing: write streams: {NAME: {queries: {QUERY: WEIGHT}}}")
	case len(s.Streams) > maxStreams:
		return fmt.Errorf("there are over %d streams", maxStreams)
	}
	return nil
}

type streamEntry struct {
	Queries map[string]shareEntry `yaml:"queries" doc:"The weight of each query, named as QUERY or GROUP/QUERY."`
	Workers *int                  `yaml:"workers" doc:"The number of connections. The default is 1, or 32 at a rate."`
	Rate    *float64              `yaml:"rate" doc:"Queries to start in a second. Without it, each worker waits for its reply."`
	RampTo  *float64              `yaml:"ramp_to" doc:"The rate at the end of the scenario."`
	Think   span                  `yaml:"think" doc:"The time between a worker's reply and its next query, such as 100ms."`
	Start   span                  `yaml:"start" doc:"The time from the start of the scenario to that of the stream."`
	Require []limit               `yaml:"require" doc:"Thresholds for the stream, such as p99<20ms."`
}

func (s streamEntry) Validate() error {
	switch {
	case len(s.Queries) == 0:
		return errors.New("queries is missing: write queries: {QUERY: WEIGHT}")
	case s.Workers != nil && *s.Workers < 1:
		return errors.New("workers must be at least 1")
	case s.Rate != nil && *s.Rate <= 0 || s.RampTo != nil && *s.RampTo <= 0:
		return errors.New("a rate must be above 0: leave it out to run as fast as the workers can")
	case s.RampTo != nil && s.Rate == nil:
		return errors.New("ramp_to needs rate, from which the ramp starts")
	case s.Rate != nil && s.Think > 0:
		return errors.New("give rate or think, not both: a rate starts queries on a schedule, whenever their replies come")
	}
	return nil
}

type shareEntry struct {
	Weight  *float64 `yaml:"weight" short:"true" doc:"The query's part of the stream. The default is 1."`
	Require []limit  `yaml:"require" doc:"Thresholds for the query in this stream, such as p99<5ms."`
}

func (s shareEntry) Validate() error {
	if s.Weight != nil && *s.Weight <= 0 {
		return errors.New("a weight must be above 0")
	}
	for _, l := range s.Require {
		if !l.Metric.IsPercentile() && !slices.Contains([]results.Metric{results.Min, results.Mean, results.Max, results.ErrorRate}, l.Metric) {
			return fmt.Errorf("%s: a query has only latencies and errors of its own, so require this of the stream", l)
		}
	}
	return nil
}

// A span is a time with its unit. A bare 100 could be seconds or milliseconds.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(strings.ReplaceAll(string(text), " ", ""))
	if err != nil || d < 0 {
		return fmt.Errorf("%.60q is not a time with its unit, such as 100ms, 60s or 2m", text)
	}
	*s = span(d)
	return nil
}

// A limit is a threshold on a figure of the client's.
type limit struct{ results.Threshold }

func (l limit) Validate() error {
	if l.Metric.OfServer() {
		return fmt.Errorf("%s: %s belongs to the whole scenario, so give it with --require", l, l.Metric.Label())
	}
	return nil
}

func thresholds(limits []limit) (all []results.Threshold) {
	for _, l := range limits {
		all = append(all, l.Threshold)
	}
	return all
}

// A Scenario is streams of queries that run at once.
type Scenario struct {
	Name, Description string
	Duration          time.Duration
	// Streams are in the order of their definition.
	Streams []*Stream
}

// A Stream is a mix of queries on connections of its own.
type Stream struct {
	At   yamlfile.Position
	Name string
	// Workers is zero for the default.
	Workers      int
	Rate         results.Rate
	Think, Start time.Duration
	Require      []results.Threshold
	Shares       []Share
}

// A Share is a query in a stream.
type Share struct {
	Query   *Query
	Weight  float64
	Require []results.Threshold
	// Stride keeps the parameter values apart from those that other streams send with the query.
	Stride querygen.Stride
}

// Scenario returns the scenario of a name, or nil.
func (s *Selection) Scenario(name string) *Scenario {
	if i := slices.IndexFunc(s.Scenarios, func(c *Scenario) bool { return c.Name == name }); i >= 0 {
		return s.Scenarios[i]
	}
	return nil
}

// WithScenario returns the selections that have a scenario, of which there must be one.
func WithScenario(selections []*Selection, name string) (having []*Selection, err error) {
	var known []string
	for _, s := range selections {
		known = append(known, namesOf(s.Scenarios, func(c *Scenario) string { return c.Name })...)
		if s.Scenario(name) != nil && s.narrowed {
			return nil, fault.Input("--scenario %s names its own queries: select only the workload, as %s/%s", name, s.Name, s.Variant)
		} else if s.Scenario(name) != nil {
			having = append(having, s)
		}
	}
	switch {
	case len(known) == 0:
		return nil, fault.Input("--scenario %s: no selected workload has scenarios (see docs/scenarios.md)", name)
	case len(having) == 0:
		return nil, fault.Input("--scenario: unknown scenario %q: %s", name, suggest.Hint(name, slices.Compact(slices.Sorted(slices.Values(known)))))
	}
	return having, nil
}

// scenarios decodes the scenarios of a workload whose queries are in groups.
func (r *resolver) scenarios(w *workload, groups []Group) (all []*Scenario) {
	root, err := r.expander.expand(yamlfile.Part[scenarioPart](w.root))
	var part scenarioPart
	if r.mistakes.Add(err) || r.mistakes.Add(root.Decode(&part)) || len(part.Scenarios) == 0 {
		return nil
	}
	named := map[string][]*Query{}
	for _, group := range groups {
		for _, q := range group.All {
			named[q.Name] = append(named[q.Name], q)
			named[q.path()] = []*Query{q}
		}
	}
	// The nodes have the order and the lines, which maps do not keep.
	for _, field := range root.Get("scenarios").Fields {
		entry := part.Scenarios[name(field.Key)]
		scenario := &Scenario{Name: field.Key, Description: entry.Description, Duration: time.Duration(entry.Duration)}
		for _, stream := range field.Value.Get("streams").Fields {
			scenario.Streams = append(scenario.Streams, r.stream(stream, entry.Streams[name(stream.Key)], named))
		}
		if err := scenario.complete(); err != nil && r.mistakes.Err() == nil {
			r.mistakes.Add(field.Errorf("%s: %w", field.Key, err))
		}
		all = append(all, scenario)
	}
	return all
}

func (q *Query) path() string { return q.Group + "/" + q.Name }

func (r *resolver) stream(field yamlfile.Field, entry streamEntry, named map[string][]*Query) *Stream {
	s := &Stream{
		At: field.Position, Name: field.Key, Workers: *cmp.Or(entry.Workers, new(0)),
		Rate:  results.Rate{QPS: *cmp.Or(entry.Rate, new(0.0)), RampTo: *cmp.Or(entry.RampTo, new(0.0))},
		Think: time.Duration(entry.Think), Start: time.Duration(entry.Start), Require: thresholds(entry.Require),
	}
	for _, query := range field.Value.Get("queries").Fields {
		share, found := entry.Queries[query.Key], named[query.Key]
		switch {
		case r.stopped():
		case len(found) == 0:
			r.mistakes.Add(query.Errorf("%s: unknown query %q: %s", s.Name, query.Key, suggest.Hint(query.Key, namesLike(query.Key, named))))
		case len(found) > 1:
			r.mistakes.Add(query.Errorf("%s: several groups have a query %s: write %s", s.Name, query.Key, strings.Join(namesOf(found, (*Query).path), " or ")))
		case slices.ContainsFunc(s.Shares, func(other Share) bool { return other.Query == found[0] }):
			r.mistakes.Add(query.Errorf("%s: %s is there twice", s.Name, found[0].path()))
		default:
			s.Shares = append(s.Shares, Share{Query: found[0], Weight: *cmp.Or(share.Weight, new(1.0)), Require: thresholds(share.Require)})
		}
	}
	return s
}

// namesLike returns the names that have a group if wanted does, and else those without.
func namesLike(wanted string, named map[string][]*Query) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool { return strings.Contains(name, "/") != strings.Contains(wanted, "/") })
}

// complete checks the rules across streams, and divides each query's parameter values among the streams that have it.
func (s *Scenario) complete() error {
	if !slices.ContainsFunc(s.Streams, func(stream *Stream) bool { return stream.Start == 0 }) {
		return errors.New("no stream runs from the beginning: leave start out of one")
	}
	users, total := map[string][]*Share{}, 0
	for _, stream := range s.Streams {
		sum, lowest := 0.0, math.Inf(1)
		for i, share := range stream.Shares {
			others := users[share.Query.Name]
			if len(others) > 0 && others[0].Query != share.Query {
				return fmt.Errorf("%s and %s have one name, under which both would be reported: copy one with like", others[0].Query.path(), share.Query.path())
			}
			users[share.Query.Name] = append(others, &stream.Shares[i])
			sum, lowest = sum+share.Weight, min(lowest, share.Weight)
		}
		total += len(stream.Shares)
		switch {
		case stream.Start >= s.Duration:
			return fmt.Errorf("%s starts at %v, but the scenario ends at %v", stream.Name, stream.Start, s.Duration)
		case sum/lowest > maxWeightRatio:
			return fmt.Errorf("a query of %s has under a millionth of its weight: give it a stream of its own", stream.Name)
		case total > maxStreamQueries:
			return fmt.Errorf("its streams have over %d queries", maxStreamQueries)
		}
	}
	for _, shares := range users {
		for i, share := range shares {
			if len(shares) > 1 {
				share.Stride = querygen.Stride{First: int64(i), Step: int64(len(shares))}
			}
		}
	}
	return nil
}

// summary says in one line what a scenario is.
func (s *Scenario) summary() string {
	streams := strings.Join(namesOf(s.Streams, func(stream *Stream) string { return stream.Name }), ", ")
	return strings.TrimPrefix(fmt.Sprintf("%s; %v of %s", phrase.OneLine(s.Description), s.Duration, streams), "; ")
}
