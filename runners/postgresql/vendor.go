// Package postgresql is all that benchgraph knows of PostgreSQL, which holds a graph as tables and is asked in SQL.
package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// Name is the vendor's.
const Name = "postgresql"

// Version is the release whose image is pulled unless another is asked for.
const Version = "18.1"

const port = 5432

// Vendor is PostgreSQL.
type Vendor struct{}

func (Vendor) Name() string  { return Name }
func (Vendor) Title() string { return "PostgreSQL" }
func (Vendor) Port() int     { return port }

func (Vendor) Schemes() []string {
	return []string{"postgres", "postgresql", "postgres+s", "postgres+ssc"}
}

func (Vendor) Image(version string) string { return "postgres:" + cmp.Or(version, Version) }

// Traits include Rollback, because Tidy removes the dead rows that one leaves.
func (Vendor) Traits(results.StorageMode) database.Traits {
	return database.Traits{Language: database.SQL, Transactions: true, Rollback: true, Atomic: true, UniqueIsIndex: true}
}

func (Vendor) Connect(ctx context.Context, e database.Endpoint) (database.Conn, error) {
	c, err := dial(ctx, e)
	if err != nil {
		return nil, err
	}
	return &conn{c}, nil
}

func (Vendor) Describe(ctx context.Context, c database.Conn) (runners.Facts, error) {
	s, err := settings(ctx, c, "server_version", "debug_assertions")
	version, _, _ := strings.Cut(s["server_version"], " ")
	facts := runners.Facts{Version: version, Edition: runners.Community, BuildType: "Release"}
	if s["debug_assertions"] == "on" {
		facts.BuildType = "Debug"
	}
	return facts, err
}

// Durability needs both settings: either can let a commit be acknowledged before it is on disk.
func (Vendor) Durability(ctx context.Context, c database.Conn) (results.Durability, string, error) {
	s, err := settings(ctx, c, "fsync", "synchronous_commit")
	if err != nil {
		return "", "", err
	}
	basis := fmt.Sprintf("fsync=%s, synchronous_commit=%s", s["fsync"], s["synchronous_commit"])
	if s["fsync"] == "off" || s["synchronous_commit"] == "off" {
		return results.NotDurable, basis, nil
	}
	return results.Durable, basis, nil
}

func settings(ctx context.Context, c database.Client, names ...string) (map[string]string, error) {
	return database.NamedValues(ctx, c, "SELECT name, current_setting(name) FROM unnest('{"+strings.Join(names, ",")+"}'::text[]) name")
}
