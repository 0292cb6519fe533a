package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A router keeps the routing table of one database.
type router struct {
	target   *target
	database string
	patience time.Duration
	// version changes with the table's readers or writers, which tells workers to reconnect.
	version atomic.Int64

	mu      sync.Mutex
	table   bolt.RoutingTable
	fetched time.Time
}

// freshFor keeps the workers that meet one fault from each asking for the table.
const freshFor = 100 * time.Millisecond

// choose returns the servers for a database's nth worker.
func (r *router) choose(ctx context.Context, nth int, stale bool) (reader, writer string, version int64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fetched.IsZero() || stale && time.Since(r.fetched) > freshFor {
		if err := r.fetch(ctx); err != nil {
			return "", "", 0, err
		}
	}
	readers, writers := r.table.Readers, r.table.Writers
	if len(writers) == 0 {
		return "", "", 0, errors.New("the routing table names no server for writes")
	}
	if len(readers) == 0 {
		readers = writers
	}
	return readers[nth%len(readers)], writers[nth%len(writers)], r.version.Load(), nil
}

// renew reads the table again whenever it expires, until the context ends.
func (r *router) renew(ctx context.Context) {
	for ctx.Err() == nil {
		r.mu.Lock()
		if time.Since(r.fetched) >= r.table.TTL {
			_ = r.fetch(ctx) // the old table serves until a worker finds it wrong
		}
		left := r.table.TTL - time.Since(r.fetched)
		r.mu.Unlock()
		sleep(max(left, time.Second), ctx.Done())
	}
}

// fetch asks the known routers in turn, and then the address that the user gave.
func (r *router) fetch(ctx context.Context) (err error) {
	for _, address := range slices.Concat(r.table.Routers, []string{r.target.address}) {
		var table bolt.RoutingTable
		if table, err = r.ask(ctx, address); err != nil {
			continue
		}
		if !slices.Equal(table.Readers, r.table.Readers) || !slices.Equal(table.Writers, r.table.Writers) {
			r.version.Add(1)
		}
		r.table, r.fetched = table, time.Now()
		return nil
	}
	return err
}

func (r *router) ask(ctx context.Context, address string) (table bolt.RoutingTable, err error) {
	k, version, err := r.target.dial(ctx, address, r.patience)
	if err != nil {
		return table, err
	}
	defer k.hangUp()
	request, err := bolt.AppendRoute(nil, version, r.target.routing, r.database)
	if err != nil {
		return table, err
	}
	err = k.within(ctx, r.patience, func() error {
		metadata, err := k.ask(request)
		table = bolt.ParseRoutingTable(metadata)
		return err
	})
	if err != nil {
		return table, fmt.Errorf("%s gave no routing table (use bolt:// for a single server): %w", address, err)
	}
	return table, nil
}
