package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

// namedShapes is how many shapes get figures of their own. Each has a histogram, in memory and in every repetition.
const namedShapes = 50

// log is nil unless the case is a replay.
func (c *Case) log() *replay.Log { return c.Method.Load.Log }

// replayCases returns the one case of a log for each storage mode.
func (b Benchmark) replayCases() (cases []*Case, err error) {
	for _, mode := range b.storageModes(b.Graph) {
		c := b.template(b.Graph, mode)
		c.Key.Group, c.Key.Query, c.Key.Mode = "replay", "log", results.Replayed
		c.mix.Count = c.log().Count
		if vendor := c.Target.vendor(); vendor != nil {
			c.Skip = c.unsupported(vendor, c.Target.Config.Version)
		}
		cases = append(cases, &c)
	}
	for _, shape := range b.Method.Load.Log.Shapes {
		if b.Target.Config.NoImport && !b.Target.AllowWrites && (shape.Escapes || workloads.JudgeText(textsOf(shape)).Writes) {
			return nil, refusedWrite(b.Method.Load.Log, shape)
		}
	}
	return cases, nil
}

func textsOf(shape *replay.Shape) (texts []string) {
	for _, s := range shape.Example {
		texts = append(texts, s.Text)
	}
	return texts
}

func refusedWrite(log *replay.Log, shape *replay.Shape) error {
	return fault.Input("%s:%d: the query %s may write to data that benchgraph did not import: add --allow-writes, or keep only reads in the log; %w",
		log.Path, shape.Line, shape.Name(), workloads.ErrWrite)
}

// unsupportedLog says why a server cannot replay the case's log.
func (c *Case) unsupportedLog(vendor database.Dialect, version string) string {
	if vendor.Traits("").Language == database.SQL {
		return "a log holds Cypher, and " + vendor.Title() + " runs SQL"
	}
	for _, shape := range c.log().Shapes {
		if len(shape.Example) > 1 && !vendor.Traits("").Transactions {
			return fmt.Sprintf("line %d of the log: %s has no transactions of several statements", shape.Line, vendor.Title())
		}
	}
	return c.selection.Data.Unsupported(vendor, version)
}

// bindLog takes each shape of a replay through the gate, and gives it a pool with a query for each line of its figures.
func (st *stage) bindLog(ctx context.Context, m *measurement) error {
	log, gate := m.log(), st.gate(m)
	if m.result.Pool != "" && m.result.Pool != log.Fingerprint {
		return cannotResume("the log %s has changed", log.Path)
	}
	task := st.session.options.Progress.Begin("planning the log's shapes", int64(len(log.Shapes)), progress.Queries)
	defer task.End()
	judgements := make([]workloads.Judgement, len(log.Shapes))
	for i, shape := range log.Shapes {
		j, err := gate.Judge(m.withQueryTimeout(ctx), textsOf(shape))
		if err != nil {
			m.fail(fmt.Errorf("line %d of the log: %w", shape.Line, err))
			return errors.Join(ctx.Err(), st.live.server.Err())
		}
		j.Writes = j.Writes || shape.Escapes
		if j.Writes && !gate.Writable {
			return refusedWrite(log, shape)
		}
		judgements[i] = j
		task.Add(1)
	}
	st.noteRefusals(log, judgements)
	m.pool = querygen.Spec{Count: log.Count, Parts: []querygen.Part{{Percent: 100, Queries: queriesOfShapes(log, judgements)}}}
	m.result.Pool = log.Fingerprint
	m.result.Writes = writes(m.pool)
	m.describeLog()
	return nil
}

// noteRefusals tells of queries that are bound to fail now, and not only after a replay of hours.
func (st *stage) noteRefusals(log *replay.Log, judgements []workloads.Judgement) {
	var refused int64
	var first string
	for i, j := range slices.Backward(judgements) {
		if j.Refusal != nil {
			refused += log.Shapes[i].Count
			first = strings.TrimSuffix(fmt.Sprintf("line %d: %s", log.Shapes[i].Line, j.Refusal.Code), ": ")
		}
	}
	if refused > 0 {
		st.session.options.Progress.Note("warning: the server refuses to plan %s of the log's %s, first at %s", phrase.Grouped(refused), phrase.Counted(log.Count, "query"), first)
	}
}

// queriesOfShapes gives each frequent shape a query, and has the rare ones share two. The statements are the shapes' texts.
func queriesOfShapes(log *replay.Log, judgements []workloads.Judgement) (queries []querygen.Query) {
	for i, shape := range log.Shapes {
		j, name := judgements[i], shape.Name()
		if i >= namedShapes {
			name = "other reads"
		}
		if i >= namedShapes && j.Writes {
			name = "other writes"
		}
		at := slices.IndexFunc(queries, func(q querygen.Query) bool { return q.Name == name })
		if at < 0 {
			at = len(queries)
			queries = append(queries, querygen.Query{Name: name, Writes: j.Writes, Identity: log.Fingerprint})
		}
		queries[at].AutoCommit = queries[at].AutoCommit || j.AutoCommit
		queries[at].Statements = append(queries[at].Statements, shape.Text)
	}
	return queries
}

// describeLog records the shapes, and what of the log is not replayed as it was written.
func (m *measurement) describeLog() {
	const longestText = 2000
	log := m.log()
	m.result.Replay = &results.Replay{}
	if m.Key.Rate.QPS > 0 {
		m.result.Replay.Speed = m.Method.Speed
	}
	for _, s := range log.Shapes[:min(len(log.Shapes), namedShapes)] {
		m.result.Replay.Shapes = append(m.result.Replay.Shapes, results.Shape{Name: s.Name(), Text: fmt.Sprintf("%.*s", longestText, s.Text), Line: s.Line, Count: s.Count})
	}
	if log.Failed+log.Internal > 0 {
		m.warn("log-left-out", "The replay leaves out the logged queries that had failed (%s), and those of the system database or from within the server (%s).",
			phrase.Grouped(log.Failed), phrase.Grouped(log.Internal))
	}
	if log.Misplaced > 0 {
		m.warn("log-out-of-order", "The log is too far out of order to be sorted whole, so %s started later than logged.", phrase.Counted(log.Misplaced, "query"))
	}
}

// inspectReplay names the shapes that did no work, as on a graph that is not the one of the log.
func (m *measurement) inspectReplay(s *results.Load) {
	var idle []string
	for _, q := range m.pool.Parts[0].Queries {
		t := load.TallyOf(q.Name, s)
		if t.Successes > 0 && (!q.Writes && t.Rows == 0 || t.Changed != nil && *t.Changed == 0) {
			idle = append(idle, results.Shape{Name: q.Name}.Rank())
		}
	}
	if len(idle) > 0 {
		m.warn("no-rows", "These shapes never returned a row or, if they write, never changed the graph: %s. Check that the data is that of the log.", strings.Join(idle, ", "))
	}
}

// withoutServerLog cuts the end of a server's own log from the error of a replay, since it may quote a logged query.
func (m *measurement) withoutServerLog(err error) error {
	// A server that did not start has seen no query.
	if _, notStarted := errors.AsType[runners.StartError](err); err == nil || m.log() == nil || notStarted {
		return err
	}
	if cause, _, cut := strings.Cut(err.Error(), runners.LogHeading); cut {
		return errors.New(cause + " (its log is left out, since it may quote logged values)")
	}
	return err
}
