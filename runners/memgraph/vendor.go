// Package memgraph is all that benchgraph knows of Memgraph.
package memgraph

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// Name is the vendor's, and that of its program and its default database.
const Name = "memgraph"

// Version is the release whose image is pulled unless another is asked for.
const Version = "3.12.0"

// Vendor is Memgraph.
type Vendor struct{}

func (Vendor) Name() string      { return Name }
func (Vendor) Title() string     { return "Memgraph" }
func (Vendor) Schemes() []string { return boltdriver.Schemes() }
func (Vendor) Port() int         { return boltdriver.Port }

func (Vendor) Image(version string) string { return "memgraph/memgraph:" + cmp.Or(version, Version) }

func (Vendor) Traits(mode results.StorageMode) database.Traits {
	return database.Traits{
		Transactions: true, StorageModes: true, ParallelPrefix: "USING PARALLEL EXECUTION",
		// In analytical mode ROLLBACK succeeds and keeps the write.
		Rollback: mode != results.Analytical, Atomic: mode != results.Analytical,
		ParallelImport: mode != results.OnDisk, LosesData: mode == results.OnDisk,
	}
}

func (Vendor) Connect(ctx context.Context, e database.Endpoint) (database.Conn, error) {
	client, err := boltdriver.Connect(ctx, e)
	if err != nil {
		return nil, err
	}
	return &conn{Plain: database.Plain{Client: client}, bolt: client}, nil
}

// Describe goes by how the server answers, because its name in the handshake can be set to Neo4j's.
func (Vendor) Describe(ctx context.Context, c database.Conn) (f runners.Facts, err error) {
	// Any database would do, and the one that was asked for may not exist yet.
	client := c.(*conn).bolt.On("")
	f.Version, err = database.Value[string](ctx, client, "SHOW VERSION")
	refusal := database.Refused(err)
	switch {
	case refusal != nil && strings.HasPrefix(refusal.Code, "Memgraph."):
		// A user without the privilege has only the handshake to tell.
		return runners.Facts{Version: client.Agent}, nil
	case refusal != nil || errors.Is(err, database.ErrUnexpectedAnswer):
		if strings.Contains(client.Agent, "Memgraph") {
			return runners.Facts{Version: client.Agent}, nil
		}
		return f, runners.ErrOtherProduct
	case err != nil:
		return f, err
	}
	build, err := database.NamedValues(ctx, client, "SHOW BUILD INFO")
	if err != nil && database.Refused(err) == nil {
		return f, err
	}
	f.BuildType, f.Edition = build["build_type"], runners.Community
	if hasLicence(ctx, client) {
		f.Edition = runners.Enterprise
	}
	return f, nil
}

func hasLicence(ctx context.Context, client database.Client) bool {
	if info, err := database.NamedValues(ctx, client, "SHOW LICENSE INFO"); err == nil {
		return info["is_valid"] == "true"
	}
	// Releases without that statement refuse this one without a licence.
	return database.Execute(ctx, client, "SHOW DATABASES") == nil
}
