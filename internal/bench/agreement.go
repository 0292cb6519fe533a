package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/answers"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// answerSamples is how often a query with parameters is asked before different vendors are measured.
const answerSamples = 10

// A question is a query that every target must answer alike.
type question struct {
	path, variables string
	seed            uint64
}

// A reply is one stage's answers to a question.
type reply struct {
	*answers.Query
	stage *stage
}

// checkAnswers opens every stage, asks it the queries of its pools, and gives each measurement the outcome.
func (s *session) checkAnswers(ctx context.Context) error {
	replies := map[question][]reply{}
	for _, st := range s.stages {
		err := st.openWith(ctx, func() error {
			if err := st.askPools(ctx, replies); err != nil {
				return err
			}
			return st.sizePools(ctx, st.pending()...)
		})
		if err != nil {
			return err
		}
	}
	outcomes := map[question]results.AnswerCheck{}
	for _, st := range s.stages {
		for _, m := range st.measurements {
			m.result.Answers = nil
			if m.log() != nil {
				m.result.Answers = []results.AnswerCheck{{Query: m.Key.Query, Agreement: results.NotCompared, Detail: "the answers to a log depend on its order"}}
			}
			for _, q := range m.pooledQueries() {
				asked := m.question(q)
				if _, compared := outcomes[asked]; !compared {
					outcomes[asked] = agreementOf(replies[asked])
					s.warnIfDiffers(asked, outcomes[asked])
				}
				check := st.ownOutcome(replies[asked], outcomes[asked])
				check.Query = q.Name
				check.Class = string(q.Class)
				check.Detail = m.secrets.Hide(check.Detail)
				m.result.Answers = append(m.result.Answers, check)
			}
		}
	}
	return nil
}

func (s *session) warnIfDiffers(asked question, outcome results.AnswerCheck) {
	if outcome.Agreement == results.AnswersDiffer {
		s.options.Progress.Note("warning: the answers to %s differ, so it gets no ratio: %s", asked.path, outcome.Detail)
	}
}

// pooledQueries returns the queries that a sound measurement's pool holds.
func (m *measurement) pooledQueries() []*workloads.Query {
	inPool := queriesOf(m.pool)
	return slices.DeleteFunc(slices.Clone(m.queries()), func(q *workloads.Query) bool {
		_, runs := inPool[q.Name]
		return !runs || m.result.Status != results.Done
	})
}

func (m *measurement) question(q *workloads.Query) question {
	key := m.Key
	key.Group = q.Group
	key.Query = q.Name
	return question{key.Path(), querygen.Digest(m.selection.Variables), m.Method.Load.Seed}
}

// askPools asks each query once, as validate does, and with the very text and parameters that the pools have.
func (st *stage) askPools(ctx context.Context, replies map[question][]reply) error {
	alone := &stage{session: st.session, target: st.target, data: st.data, live: st.live}
	var questions []question
	for _, m := range st.measurements {
		for _, q := range m.pooledQueries() {
			if err := q.CheckAnswer(); err != nil {
				return err
			}
			if asked := m.question(q); !slices.Contains(questions, asked) {
				questions = append(questions, asked)
				alone.measurements = append(alone.measurements, m.sampleOf(q))
			}
		}
	}
	if len(questions) == 0 {
		return nil
	}
	answered, err := (&asker{stage: alone}).askAll(ctx)
	st.live.used = true
	for i, q := range answered {
		replies[questions[i]] = append(replies[questions[i]], reply{q, st})
	}
	return err
}

// sampleOf returns a measurement of the first few executions of one of the pool's queries.
func (m *measurement) sampleOf(q *workloads.Query) *measurement {
	c := *m.Case
	c.Key.Mode = results.Isolated
	c.Key.Query = q.Name
	c.query = q
	c.fillers = nil
	c.Skip = q.Answer.Skip
	sample := newMeasurement(&c, m.result.Data)
	bound := queriesOf(m.pool)[q.Name]
	sample.pool = querygen.Isolated(c.Method.Load.Seed, bound, min(answerSamples, bound.Limit()))
	sample.result.Writes = bound.Writes
	return sample
}

// ownOutcome is the outcome among all, unless the stage had no part in it.
func (st *stage) ownOutcome(replies []reply, amongAll results.AnswerCheck) results.AnswerCheck {
	own := replies[slices.IndexFunc(replies, func(r reply) bool { return r.stage == st })]
	switch {
	case own.Error != "":
		return results.AnswerCheck{Agreement: results.AnswerFailed, Detail: own.Error}
	case own.Skipped != "":
		return results.AnswerCheck{Agreement: results.NotCompared, Detail: own.Skipped}
	}
	return amongAll
}

// agreementOf compares every two replies, because answers that may each be right need not agree through a third.
func agreementOf(replies []reply) results.AnswerCheck {
	replies = slices.DeleteFunc(slices.Clone(replies), func(r reply) bool { return r.Error+r.Skipped != "" })
	if len(replies) < 2 {
		return results.AnswerCheck{Agreement: results.NotCompared, Detail: "no other server answered it"}
	}
	weakestLast := []answers.Verdict{answers.Same, answers.Empty, answers.Unproven, answers.Differs}
	var weakest answers.Outcome
	var wanting, getting string
	for i, a := range replies {
		for _, b := range replies[:i] {
			if outcome := b.against(a); slices.Index(weakestLast, outcome.Verdict) > slices.Index(weakestLast, weakest.Verdict) {
				weakest = outcome
				wanting, getting = b.stage.target.Name, a.stage.target.Name
			}
		}
	}
	check := results.AnswerCheck{Agreement: results.Agreement(weakest.Verdict), Detail: weakest.Detail}
	if d := weakest.Difference; d != nil {
		check.Detail = fmt.Sprintf("%s, in %s: %s", disagreement(replies), d.Where, d.Problem)
		if d.Want != nil || d.Got != nil {
			want, got := d.ShownRows()
			check.Detail += fmt.Sprintf(": %s on %s, and %s on %s", want, wanting, got, getting)
		}
	}
	return check
}

func (r reply) against(other reply) answers.Outcome {
	return answers.Compare(&answers.Record{Queries: []*answers.Query{r.Query}}, &answers.Record{Queries: []*answers.Query{other.Query}}).Outcomes[0]
}

// disagreement names the targets that agree among themselves, as in "memgraph and neo4j against falkordb".
func disagreement(replies []reply) string {
	var groups [][]reply
	for _, r := range replies {
		differs := func(member reply) bool { return member.against(r).Verdict == answers.Differs }
		if i := slices.IndexFunc(groups, func(group []reply) bool { return !slices.ContainsFunc(group, differs) }); i >= 0 {
			groups[i] = append(groups[i], r)
		} else {
			groups = append(groups, []reply{r})
		}
	}
	texts := make([]string, len(groups))
	for i, group := range groups {
		var names []string
		for _, r := range group {
			names = append(names, r.stage.target.Name)
		}
		texts[i] = phrase.Listed(names)
	}
	return strings.Join(texts, " against ")
}

// differingAnswers returns the measurements' queries that the targets did not answer alike.
func differingAnswers(run *results.Run) (paths []string) {
	for _, m := range run.Measurements {
		for _, check := range m.Answers {
			key := m.Key
			key.Query = check.Query
			if check.Agreement == results.AnswersDiffer && !slices.Contains(paths, key.Path()) {
				paths = append(paths, key.Path())
			}
		}
	}
	return paths
}
