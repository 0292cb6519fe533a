// Package driver sends the load client's requests through Neo4j's official Go driver.
// Retries stay the client's: the driver's own would wait for seconds and repeat time-outs.
package driver

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// codeDriver is an error that is neither the server's nor the connection's.
const codeDriver = "Client.DriverError"

// New returns a driver for one worker, which has it to itself so that it is connected before the clock starts.
func New(e database.Endpoint, s protocols.Settings) protocols.Driver {
	d := &driver{endpoint: e, database: s.Database, routed: strings.HasPrefix(strings.ToLower(e.URI), "neo4j"), kept: database.Kept{}}
	if s.Timeout > 0 {
		d.config = append(d.config, neo4j.WithTxTimeout(s.Timeout))
	}
	return d
}

type driver struct {
	endpoint database.Endpoint
	database string
	routed   bool
	config   []func(*neo4j.TransactionConfig)

	// official is nil while the driver is closed.
	official neo4j.DriverWithContext
	// The two sessions are the same unless the URI routes.
	reads, writes neo4j.SessionWithContext

	request protocols.Request
	params  []map[string]any
	kept    database.Kept
}

func (d *driver) Connect(ctx context.Context) (err error) {
	if d.official == nil {
		if d.official, err = boltdriver.NewDriver(d.endpoint); err != nil {
			return err
		}
		d.writes = d.official.NewSession(ctx, neo4j.SessionConfig{DatabaseName: d.database})
		d.reads = d.writes
		if d.routed {
			d.reads = d.official.NewSession(ctx, neo4j.SessionConfig{DatabaseName: d.database, AccessMode: neo4j.AccessModeRead})
		}
	}
	return d.official.VerifyConnectivity(ctx)
}

func (d *driver) Prepare(r protocols.Request) error {
	d.request, d.params = r, d.params[:0]
	for _, statement := range r.Statements {
		params, err := bolt.DecodeMap(statement.Params)
		if err != nil {
			return err
		}
		d.params = append(d.params, params)
	}
	return nil
}

func (d *driver) Send(ctx context.Context) (o protocols.Outcome, err error) {
	err = d.send(ctx, &o)
	if failure, ours := errors.AsType[*protocols.Failure](err); ours {
		o.Failure = failure
		return o, nil
	}
	refusal, refused := errors.AsType[*neo4j.Neo4jError](err)
	switch {
	case err == nil || neo4j.IsConnectivityError(err):
		return o, err
	case !refused:
		o.Failure = &protocols.Failure{Code: codeDriver, Message: err.Error()}
		return o, err
	}
	o.Failure, o.MayHaveCommitted = bolt.Classify(refusal.Code, refusal.Msg, d.routed), false
	// The official driver renews its routing table only for Neo4j's codes.
	if o.Failure.Remedy == protocols.Reconnect && !strings.HasPrefix(refusal.Code, "Neo.") {
		d.Close()
	}
	return o, nil
}

func (d *driver) send(ctx context.Context, o *protocols.Outcome) error {
	r, session := d.request, d.reads
	if r.Writes {
		session = d.writes
	}
	clear(d.kept)
	if !r.NeedsTransaction() {
		o.MayHaveCommitted = r.Writes
		result, err := session.Run(ctx, r.Statements[0].Text, d.params[0], d.config...)
		if err != nil {
			return err
		}
		return d.read(ctx, result, nil, o)
	}
	tx, err := session.BeginTransaction(ctx, d.config...)
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	for i, statement := range r.Statements {
		result, err := tx.Run(ctx, statement.Text, d.kept.AddTo(d.params[i]))
		if err == nil {
			err = d.read(ctx, result, statement.Keeps, o)
		}
		if err != nil {
			return err
		}
	}
	if r.Rollback {
		return tx.Rollback(ctx)
	}
	o.MayHaveCommitted = r.Writes
	return tx.Commit(ctx)
}

// read adds a statement's result to an outcome, and keeps some of its columns.
func (d *driver) read(ctx context.Context, result neo4j.ResultWithContext, keeps []string, o *protocols.Outcome) error {
	var answer database.Result
	for result.Next(ctx) {
		o.Rows++
		if len(keeps) > 0 {
			answer.Columns = result.Record().Keys
			answer.Rows = append(answer.Rows, result.Record().Values)
		}
	}
	if err := result.Err(); err != nil {
		return err
	}
	if err := d.kept.Keep(keeps, &answer); err != nil || !d.request.Writes {
		return err
	}
	summary, err := result.Consume(ctx)
	if err == nil && (summary.Counters().ContainsUpdates() || summary.Counters().ContainsSystemUpdates()) {
		o.Changed = true
		o.Growth = o.Growth.Plus(boltdriver.Growth(summary.Counters()))
	}
	return err
}

func (d *driver) Close() {
	if d.official == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.reads.Close(ctx)
	_ = d.writes.Close(ctx)
	_ = d.official.Close(ctx)
	d.official = nil
}
