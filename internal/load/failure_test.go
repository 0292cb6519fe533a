package load

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
)

const (
	deadlock          = "Neo.TransientError.Transaction.DeadlockDetected"
	syntaxError       = "Neo.ClientError.Statement.SyntaxError"
	memgraphTransient = "Memgraph.TransientError.MemgraphError.MemgraphError"
)

var nearly = cmpopts.EquateApprox(1e-9, 0)

func TestFailuresAreGroupedAndRetriesBounded(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		var sent sightings
		server := standin.Start(t, standin.Config{Version: bolt.Version{Major: 5, Minor: 8}, Answer: func(q standin.Query) standin.Reply {
			switch attempt := sent.note(q); {
			case q.Text == "bad":
				return standin.Reply{Code: syntaxError, Message: "Invalid input"}
			case q.Text == "stuck", attempt < 3:
				return standin.Reply{Rows: [][]any{{1}, {2}}, Code: deadlock, Message: "deadlock"}
			}
			return standin.Value(1)
		}})
		o.Workers, o.MaxAttempts = 2, 4
		s := mustRun(t, server, poolOf(15, write("contended"), write("bad"), write("stuck")), o)
		wantCounts(t, s, counts{successes: 5, failures: 10, retries: 5*2 + 5*3})
		if got := server.Counts().Queries; got != 5*3+5*1+5*4 || s.Rows != 5 || s.Queries[1].Failures != 5 {
			t.Errorf("%d queries were sent, and %d rows counted", got, s.Rows)
		}
		if len(s.Errors) != 2 || s.Errors[0] != (results.ErrorGroup{Code: syntaxError, Count: 5, Sample: "Invalid input"}) || s.Errors[1].Code != deadlock {
			t.Errorf("errors are %+v", s.Errors)
		}
	})
}

func TestATransactionIsRetriedWhole(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		var seconds, commits sightings
		server := standin.Start(t, standin.Config{
			Answer: func(q standin.Query) standin.Reply {
				if q.Text == "second" && seconds.note(q) == 1 {
					return standin.Reply{Code: deadlock}
				}
				return standin.Value(1)
			},
			Commit: func(statements []standin.Query) standin.Reply {
				if len(statements) != 2 {
					t.Errorf("a commit of %v", statements)
				}
				if commits.note(statements[0]) == 1 {
					return standin.Reply{Code: memgraphTransient, Message: "Cannot resolve conflicting transactions."}
				}
				return standin.Reply{}
			},
		})
		o.MaxAttempts = 5
		s := mustRun(t, server, poolOf(3, write("first", "second")), o)
		if wantCounts(t, s, counts{successes: 3, retries: 6}); s.Rows != 6 {
			t.Errorf("%d rows", s.Rows)
		}
	})
}

func TestAWriteThatCommitsInPartsIsNotRetried(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Code: deadlock} }})
	pool := poolOf(3, write("CALL { CREATE () } in transactions"), write("CALL { CREATE () } IN 3 CONCURRENT TRANSACTIONS"), write("USING PERIODIC COMMIT 9 CREATE ()"))
	wantCounts(t, mustRun(t, server, pool, Options{Workers: 1, MaxAttempts: 9}), counts{failures: 3, unknown: 3})
}

func TestALostConnectionRepeatsOnlyWhatCannotHaveCommitted(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		var sent sightings
		server := standin.Start(t, standin.Config{
			Answer: func(q standin.Query) standin.Reply {
				return standin.Reply{Drop: q.Text != "fine" && sent.note(q) == 1}
			},
			Commit: func(statements []standin.Query) standin.Reply {
				return standin.Reply{Drop: statements[1].Text == "fine"}
			},
		})
		o.MaxAttempts = 3
		s := mustRun(t, server, poolOf(8, read("read"), write("write"), write("fine", "before the commit"), write("fine", "fine")), o)
		wantCounts(t, s, counts{successes: 4, failures: 4, unknown: 4, retries: 4})
		wantOnlyError(t, s, CodeUnknownOutcome)
		if s.Queries[1].Unknown != 2 || s.Queries[3].Unknown != 2 || server.Counts().Commits != 4 || !hasCaveat(s, CaveatUnknownOutcome) {
			t.Errorf("%+v, after %+v", s.Queries, server.Counts())
		}
	})
}

func TestADeadServerEndsTheRun(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Delay: time.Millisecond} }})
		o.Workers, o.Duration, o.Tick, o.MaxAttempts = 4, time.Hour, minTick, 50
		r, err := newRun(server.Endpoint, poolOf(1, read("q")), o)
		if err != nil {
			t.Fatal(err)
		}
		r.timeouts.reconnect = 50 * time.Millisecond
		s, err := r.execute(t.Context(), Hooks{Interval: func(i results.Interval) bool {
			if i.Successes > 0 {
				server.Close()
			}
			return true
		}})
		if err == nil || !strings.Contains(err.Error(), "lost the server") || s.Successes == 0 {
			t.Fatal(err, s)
		}
	})
}

func TestTheTimeOutBoundsEveryQuery(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			if q.Extras["tx_timeout"] != int64(30) {
				t.Errorf("extras are %v", q.Extras)
			}
			return standin.Reply{Hang: true}
		}})
		o.Workers, o.QueryTimeout, o.MaxAttempts = 2, 30*time.Millisecond, 5
		s := mustRun(t, server, poolOf(3, read("silent"), write("silent too"), write("silent", "before the commit")), o)
		wantCounts(t, s, counts{failures: 3, unknown: 1})
		wantOnlyError(t, s, CodeTimeout)
	})
}

// The first worker's refusal arrives while its loop is held up by the second worker's entry.
func TestTheServersOwnTimeOutIsTheClients(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		o.Workers, o.QueryTimeout = 2, 10*time.Millisecond
		server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply {
			return standin.Reply{Delay: o.QueryTimeout, Code: "Neo.ClientError.Transaction.TransactionTimedOutClientConfiguration"}
		}})
		s := mustRun(t, server, stallingPool{poolOf(2, read("q")), 5 * o.QueryTimeout}, o)
		wantCounts(t, s, counts{failures: 2})
		wantOnlyError(t, s, CodeTimeout)
	})
}

func TestAPoolInWhichEverythingFailsStopsEarly(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Code: syntaxError, Message: "Invalid input"} }})
		s, err := Run(t.Context(), server.Endpoint, poolOf(1e9, read("q")), o, Hooks{})
		if !errors.Is(err, ErrAllFailed) || !strings.Contains(err.Error(), "Invalid input") || s.Failures > 110 {
			t.Fatal(err, s)
		}
		o.MaxErrorRate = 1
		wantCounts(t, mustRun(t, server, poolOf(150, read("q")), o), counts{failures: 150})
	})
}

func TestABrokenReplyIsAClearFailure(t *testing.T) {
	success, _ := bolt.AppendMessage(nil, bolt.Success, map[string]any{})
	row, _ := bolt.AppendMessage(nil, bolt.Record, []any{1})
	more, _ := bolt.AppendMessage(nil, bolt.Success, map[string]any{"has_more": true})
	endless := bytes.Repeat(append([]byte("\xFF\xFF\xB1\x70"), make([]byte, 0xFFFF-2)...), bolt.MaxMessage/0xFFFF+2)
	eachTransport(t, func(t *testing.T, o Options) {
		for want, raw := range map[string][]byte{
			"no Bolt message":       []byte("HTTP/1.1 400 Bad Request\r\n\r\n"),
			"unknown type":          []byte("\x00\x02\xB0\x55\x00\x00"),
			"cut short":             []byte("\x00\x04\xB1\x70\xA1\x85\x00\x00"),
			"rows that were not":    bytes.Join([][]byte{row, success, success}, nil),
			"reply that was not":    bytes.Join([][]byte{success, success, success}, nil),
			"only some of the rows": bytes.Join([][]byte{success, more}, nil),
			"ignored for no reason": bolt.AppendSignal(nil, bolt.Ignored),
			"too large":             endless,
			"closed the connection": bytes.Join([][]byte{success, row[:4]}, nil),
		} {
			server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
				if index(q) == 0 {
					return standin.Reply{Raw: raw, Drop: want == "closed the connection"}
				}
				return standin.Value(1)
			}})
			s := mustRun(t, server, poolOf(2, read("q")), o)
			if wantCounts(t, s, counts{successes: 1, failures: 1}); !strings.Contains(s.Errors[0].Sample, want) {
				t.Errorf("got %+v, want %q", s.Errors, want)
			}
		}
	})
}

func TestAServerCannotFillAResultWithErrors(t *testing.T) {
	var groups []results.ErrorGroup
	for i := range 500 {
		groups = addError(groups, results.ErrorGroup{Code: strings.Repeat("c", i+1), Count: 1, Sample: strings.Repeat("é", 5000)})
	}
	if last := groups[len(groups)-1]; len(groups) != maxErrorGroups+1 || last.Count != 450 || len(last.Sample) > maxErrorText {
		t.Errorf("%d groups, the last with %d failures and %d bytes", len(groups), last.Count, len(last.Sample))
	}
}

func TestAnyFailureOfAWriteThatCommitsInPartsMayHaveCommitted(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply {
		return standin.Reply{Code: "Neo.ClientError.Statement.ArithmeticError"}
	}})
	pool := poolOf(1, write("CALL { CREATE () } /* in\nparts */ // as usual\n IN TRANSACTIONS"))
	wantCounts(t, mustRun(t, server, pool, Options{Workers: 1}), counts{failures: 1, unknown: 1})
	wantCounts(t, mustRun(t, server, pool, Options{Workers: 1, Rehearse: true}), counts{failures: 1})
	pool = poolOf(1, write("CALL apoc.periodic.iterate('MATCH (n) RETURN n', 'SET n.x = 1', {})"))
	wantCounts(t, mustRun(t, server, pool, Options{Workers: 1}), counts{failures: 1, unknown: 1})
}

func TestAVariableNamedTransactionsDoesNotPreventARetry(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Code: deadlock} }})
	pool := poolOf(1, write("MATCH (a {id: 1})-->(t) WITH collect(t) AS transactions FOREACH (t IN transactions | SET t.seen = true)"))
	wantCounts(t, mustRun(t, server, pool, Options{Workers: 1, MaxAttempts: 3}), counts{failures: 1, retries: 2})
}

func TestPercentilesWithoutTheSlowestQueriesHaveACaveat(t *testing.T) {
	t.Parallel()
	s := &results.Load{Tally: results.Tally{Successes: 98, Failures: 2}, Errors: []results.ErrorGroup{{Code: syntaxError, Count: 2}}}
	if warnOfTotals(s); len(s.Caveats) > 0 {
		t.Error(s.Caveats)
	}
	s.Errors[0].Code = CodeTimeout
	if warnOfTotals(s); !hasCaveat(s, CaveatTimedOut) {
		t.Error("there is no caveat")
	}
}

// mustRunRecovering is mustRun with another wait for a connection whose attempt has failed.
func mustRunRecovering(t *testing.T, server *standin.Server, pool Pool, o Options, recovery time.Duration) *results.Load {
	t.Helper()
	r, err := newRun(server.Endpoint, pool, o)
	if err != nil {
		t.Fatal(err)
	}
	r.timeouts.recovery = recovery
	s, err := r.execute(t.Context(), Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAFailureWithoutIgnoredIsReportedAsItIs(t *testing.T) {
	failure, _ := bolt.AppendMessage(nil, bolt.Failure, map[string]any{"code": syntaxError})
	eachTransport(t, func(t *testing.T, o Options) {
		// The first server answers RESET, and the second says nothing more at all.
		for _, first := range []standin.Reply{{Code: syntaxError}, {Raw: failure, Hang: true}} {
			server := standin.Start(t, standin.Config{OmitsIgnored: true, Answer: func(q standin.Query) standin.Reply {
				if index(q) == 0 {
					return first
				}
				return standin.Value(1)
			}})
			s := mustRunRecovering(t, server, poolOf(3, write("q")), o, 100*time.Millisecond)
			wantCounts(t, s, counts{successes: 2, failures: 1})
			wantOnlyError(t, s, syntaxError)
		}
	})
}

// The official driver hides the FAILURE while it waits for IGNORED, so only the time-out or the user can end that.
func TestTheDriverDoesNotWaitForEverForIgnored(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := standin.Start(t, standin.Config{OmitsIgnored: true, Answer: func(q standin.Query) standin.Reply {
		if q.Text == "cancel" {
			time.AfterFunc(50*time.Millisecond, cancel)
		}
		return standin.Reply{Code: syntaxError}
	}})
	o := Options{Workers: 1, Driver: true, QueryTimeout: 50 * time.Millisecond}
	if s := mustRun(t, server, poolOf(2, read("q"), read("a", "b")), o); s.Failures != 2 {
		t.Errorf("%+v", s.Tally)
	}
	o.QueryTimeout = 0
	if _, err := Run(ctx, server.Endpoint, poolOf(1000, read("cancel")), o, Hooks{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
