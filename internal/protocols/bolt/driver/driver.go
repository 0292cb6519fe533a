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
	d := &driver{endpoint: e, database: s.Database, routed: strings.HasPrefix(strings.ToLower(e.URI), "neo4j")}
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
	read := func(result neo4j.ResultWithContext, err error) error {
		if err != nil {
			return err
		}
		for result.Next(ctx) {
			o.Rows++
		}
		if !r.Writes || result.Err() != nil {
			return result.Err()
		}
		summary, err := result.Consume(ctx)
		if err == nil && (summary.Counters().ContainsUpdates() || summary.Counters().ContainsSystemUpdates()) {
			o.Changed = true
			o.Growth = o.Growth.Plus(boltdriver.Growth(summary.Counters()))
		}
		return err
	}
	if !r.NeedsTransaction() {
		o.MayHaveCommitted = r.Writes
		return read(session.Run(ctx, r.Statements[0].Text, d.params[0], d.config...))
	}
	tx, err := session.BeginTransaction(ctx, d.config...)
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	for i, statement := range r.Statements {
		if err := read(tx.Run(ctx, statement.Text, d.params[i])); err != nil {
			return err
		}
	}
	if r.Rollback {
		return tx.Rollback(ctx)
	}
	o.MayHaveCommitted = r.Writes
	return tx.Commit(ctx)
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
