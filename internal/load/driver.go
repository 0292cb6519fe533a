package load

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A driverLane runs one worker through the official driver, which decodes every row.
// Retries stay the worker's: the driver's own would wait for seconds and repeat time-outs.
type driverLane struct {
	*worker
	// Each worker has a driver of its own, so that it is connected before the clock starts.
	driver neo4j.DriverWithContext
	// The two sessions are the same unless the URI routes.
	readSession, writeSession neo4j.SessionWithContext
	params                    []map[string]any
	// rows and changed describe the current attempt.
	rows    int64
	changed bool
}

func (r *run) openDrivers() error {
	lanes := make([]*driverLane, len(r.workers))
	for i, w := range r.workers {
		driver, err := database.NewDriver(r.target.Endpoint)
		if err != nil {
			return err
		}
		w.ledger = r.recorder.newLedger()
		d := &driverLane{worker: w, driver: driver}
		d.writeSession = driver.NewSession(r.ctx, neo4j.SessionConfig{DatabaseName: w.database})
		if d.readSession = d.writeSession; r.target.routing != nil {
			d.readSession = driver.NewSession(r.ctx, neo4j.SessionConfig{DatabaseName: w.database, AccessMode: neo4j.AccessModeRead})
		}
		lanes[i], r.lanes = d, append(r.lanes, d)
	}
	return r.connectAll(func(ctx context.Context, id int) error { return lanes[id].connect(ctx) })
}

func (d *driverLane) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, d.run.patience.connect)
	defer cancel()
	return d.driver.VerifyConnectivity(ctx)
}

func (d *driverLane) work() {
	r := d.run
	for d.take(r.now()) {
		if err := d.decodeParams(); err != nil {
			r.abort(err)
			return
		}
		sleep(d.due-r.now(), r.stopped)
		if d.withdrawn(r.now()) {
			return
		}
		for d.try() {
		}
		d.giveUp()
	}
}

func (d *driverLane) decodeParams() error {
	d.params = d.params[:0]
	for _, statement := range d.entry.Statements {
		params, err := bolt.DecodeMap(statement.Params)
		if err != nil {
			return fmt.Errorf("the parameters of %s: %w", d.run.kinds[d.entry.Kind].Name, err)
		}
		d.params = append(d.params, params)
	}
	return nil
}

// try makes one attempt, and reports whether another is to follow.
func (d *driverLane) try() bool {
	r := d.run
	deadline := d.attempt(r.now())
	mayHaveCommitted, err := d.send(deadline)
	now := r.now()
	var f *failure
	refusal, refused := errors.AsType[*neo4j.Neo4jError](err)
	switch {
	case err == nil && now <= deadline:
		d.succeed(d.rows, d.changed, now)
		return false
	case r.aborted():
		return false
	case now > deadline:
		f = timedOut(r.options.QueryTimeout, mayHaveCommitted && !refused)
	case refused:
		f = serverFailure(&bolt.ServerError{Code: refusal.Code, Message: refusal.Msg}, r.target.routing != nil)
	case neo4j.IsConnectivityError(err):
		f = connectionFailure(err, mayHaveCommitted)
	default:
		f = &failure{code: CodeDriver, message: err.Error(), unknown: mayHaveCommitted}
	}
	retryAt, retry := d.fail(f, now)
	if err != nil && !refused {
		if err := r.persist(func() error { return d.connect(r.ctx) }); err != nil {
			r.abort(err)
		}
	}
	sleep(retryAt-r.now(), r.ctx.Done())
	return retry && !r.aborted()
}

func (d *driverLane) send(deadline instant) (mayHaveCommitted bool, err error) {
	d.rows, d.changed = 0, false
	session, request := d.readSession, d.request()
	if d.writes {
		session = d.writeSession
	}
	// The driver heeds a cancelled context only if it also has a deadline, however distant.
	const century = 100 * 365 * 24 * time.Hour
	ctx, cancel := context.WithDeadline(d.run.ctx, d.run.started.Add(min(deadline, century)+d.run.grace()))
	defer cancel()
	var settings []func(*neo4j.TransactionConfig)
	if deadline != never {
		settings = append(settings, neo4j.WithTxTimeout(d.run.options.QueryTimeout))
	}
	if !request.explicit() {
		result, err := session.Run(ctx, request.statements[0].Text, d.params[0], settings...)
		if err == nil {
			err = d.read(ctx, result)
		}
		return d.writes, err
	}
	tx, err := session.BeginTransaction(ctx, settings...)
	if err != nil {
		return false, err
	}
	defer tx.Close(ctx)
	for i, statement := range request.statements {
		result, err := tx.Run(ctx, statement.Text, d.params[i])
		if err != nil {
			return false, err
		}
		if err := d.read(ctx, result); err != nil {
			return false, err
		}
	}
	if request.rollback {
		return false, tx.Rollback(ctx)
	}
	return d.writes, tx.Commit(ctx)
}

func (d *driverLane) read(ctx context.Context, result neo4j.ResultWithContext) error {
	for result.Next(ctx) {
		d.rows++
	}
	if !d.writes || result.Err() != nil {
		return result.Err()
	}
	summary, err := result.Consume(ctx)
	if err == nil && (summary.Counters().ContainsUpdates() || summary.Counters().ContainsSystemUpdates()) {
		d.changed = true
	}
	return err
}

func (d *driverLane) wake() {}

func (d *driverLane) spun() time.Duration { return 0 }

func (d *driverLane) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.readSession.Close(ctx)
	_ = d.writeSession.Close(ctx)
	_ = d.driver.Close(ctx)
}
