// Package falkordb is all that benchgraph knows of FalkorDB, a module of Redis.
package falkordb

import (
	"cmp"
	"context"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// Name is the vendor's.
const Name = "falkordb"

// Version is the release whose image is pulled unless another is asked for.
const Version = "4.22.1"

const port = 6379

// Vendor is FalkorDB.
type Vendor struct{}

func (Vendor) Name() string      { return Name }
func (Vendor) Title() string     { return "FalkorDB" }
func (Vendor) Schemes() []string { return []string{"redis", "rediss"} }
func (Vendor) Port() int         { return port }

func (Vendor) Image(version string) string { return "falkordb/falkordb:v" + cmp.Or(version, Version) }

// Traits are few: each statement is a transaction of its own, and one writer runs at a time.
func (Vendor) Traits(results.StorageMode) database.Traits {
	return database.Traits{Atomic: true, TimesAsText: true, IndexMixesBools: true}
}

func (Vendor) Connect(ctx context.Context, e database.Endpoint) (database.Conn, error) {
	c, err := dial(ctx, e)
	if err != nil {
		return nil, err
	}
	return &conn{Plain: database.Plain{Client: c}, redis: c}, nil
}

func (Vendor) Describe(ctx context.Context, c database.Conn) (f runners.Facts, err error) {
	client := c.(*conn).redis
	f.Edition = runners.Community
	// An account may be denied these two.
	modules, _ := client.do(ctx, "MODULE", "LIST")
	for _, module := range list(modules) {
		if number := item[int64](module, 3); item[string](module, 1) == "graph" {
			f.Version = fmt.Sprintf("%d.%d.%d", number/10000, number/100%100, number%100)
		}
	}
	info, _ := client.do(ctx, "INFO", "server")
	if match := redisVersion.FindStringSubmatch(fmt.Sprint(info)); match != nil {
		f.Runtime = "Redis " + match[1]
	}
	return f, nil
}
