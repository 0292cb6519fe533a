package bolt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// A RoutingTable says which servers of a cluster take which queries of one database.
type RoutingTable struct {
	TTL time.Duration
	// Each list holds sorted host:port addresses.
	Routers, Readers, Writers []string
}

// Routed returns the protocol of a cluster.
func Routed(s protocols.Server) protocols.Protocol {
	routing := map[string]string{"address": s.Address}
	for key := range s.Query {
		routing[key] = s.Query.Get(key)
	}
	return cluster{client{Server: s, routing: routing}}
}

type cluster struct{ client }

func (c cluster) Router(database string, visit protocols.Visit) protocols.Router {
	return &router{client: c.client, database: database, visit: visit}
}

type router struct {
	client   client
	database string
	visit    protocols.Visit
	version  atomic.Int64

	mu      sync.Mutex
	table   RoutingTable
	fetched time.Time
}

// freshFor keeps the workers that meet one fault from each asking for the table.
const freshFor = 100 * time.Millisecond

func (r *router) Version() int64 { return r.version.Load() }

func (r *router) Choose(ctx context.Context, nth int, writes, stale bool) (address string, version int64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fetched.IsZero() || stale && time.Since(r.fetched) > freshFor {
		if err := r.fetch(ctx); err != nil {
			return "", 0, err
		}
	}
	servers := r.table.Readers
	if writes || len(servers) == 0 {
		servers = r.table.Writers
	}
	switch {
	case len(servers) > 0:
		return servers[nth%len(servers)], r.version.Load(), nil
	case writes:
		return "", 0, errors.New("the routing table names no server for writes")
	}
	return "", 0, errors.New("the routing table names no server for reads")
}

func (r *router) Renew(ctx context.Context) {
	for ctx.Err() == nil {
		r.mu.Lock()
		if time.Since(r.fetched) >= r.table.TTL {
			_ = r.fetch(ctx) // the old table serves until a worker finds it wrong
		}
		left := r.table.TTL - time.Since(r.fetched)
		r.mu.Unlock()
		select {
		case <-time.After(max(left, time.Second)):
		case <-ctx.Done():
		}
	}
}

// fetch asks the known routers in turn, and then the address that the user gave.
func (r *router) fetch(ctx context.Context) (err error) {
	for _, address := range slices.Concat(r.table.Routers, []string{r.client.Address}) {
		if err = r.visit(ctx, address, r.read); err == nil {
			break
		}
	}
	return err
}

func (r *router) read(conn io.ReadWriter) error {
	var s session
	if err := r.client.logIn(conn, &s); err != nil {
		return err
	}
	var database any
	if r.database != "" {
		database = r.database
	}
	if s.version.AtLeast(4, 4) {
		database = map[string]any{"db": database}
	}
	metadata, err := s.ask(conn, Route, r.client.routing, []any{}, database)
	if err != nil {
		return fmt.Errorf("no routing table (use bolt:// for a single server): %w", err)
	}
	_, _ = conn.Write(s.Goodbye(nil))
	table := parseRoutingTable(metadata)
	if !slices.Equal(table.Readers, r.table.Readers) || !slices.Equal(table.Writers, r.table.Writers) {
		r.version.Add(1)
	}
	r.table, r.fetched = table, time.Now()
	return nil
}

// parseRoutingTable reads the metadata of ROUTE's reply. What is missing from it stays empty.
func parseRoutingTable(metadata map[string]any) RoutingTable {
	rt, _ := metadata["rt"].(map[string]any)
	ttl, _ := rt["ttl"].(int64)
	servers, _ := rt["servers"].([]any)
	byRole := map[string][]string{}
	for _, item := range servers {
		server, _ := item.(map[string]any)
		role, _ := server["role"].(string)
		addresses, _ := server["addresses"].([]any)
		for _, address := range addresses {
			if text, ok := address.(string); ok {
				byRole[role] = append(byRole[role], text)
			}
		}
		slices.Sort(byRole[role])
	}
	return RoutingTable{TTL: time.Duration(ttl) * time.Second, Routers: byRole["ROUTE"], Readers: byRole["READ"], Writers: byRole["WRITE"]}
}
