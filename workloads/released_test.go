package workloads

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// Saved results know a pool by its fingerprint, so a released file must keep its meaning and its values.
func TestReleasedFilesKeepTheirPools(t *testing.T) {
	const dir = "testdata/released/"
	var got strings.Builder
	for _, s := range slices.Concat(
		must(must(Load(dir+"metro.yaml")).Select([]string{"metro/*", "metro_on_disk"}, nil)),
		must(must(fromFiles([]string{"social/tiny"}, dir+"queries.cypher")).Select(nil, nil)),
	) {
		for _, l := range s.listings([]database.Dialect{memgraph.Vendor{}, neo4j.Vendor{}}) {
			q := s.query(strings.SplitN(l.Selector, "/", 3)[2])
			fmt.Fprintln(&got, l.Selector, l.Class, l.Weight, l.Writes, q.Expect.Rows, len(q.Expect.Invariants), querygen.Digest(l), poolOf(t, q))
		}
	}
	if diff := cmp.Diff(string(must(os.ReadFile(dir+"pools.txt"))), got.String()); diff != "" {
		t.Error(diff)
	}
}

// poolOf returns the fingerprint of a query's pool and a digest of its first entries.
func poolOf(t *testing.T, q *Query) string {
	if q.Name == "sampled" {
		return "needs a server"
	}
	spec := querygen.Isolated(1, bind(t, q, memgraph.Name), 10)
	// The stored digests are of entries in this form.
	type statement struct {
		Text   string
		Params []byte
	}
	entries := make([]struct {
		Kind       int
		Statements []statement
		Scratch    []byte
	}, spec.Count)
	pool := must(querygen.New(spec))
	for i := range entries {
		var e querygen.Entry
		pool.Entry(int64(i), &e)
		entries[i].Kind, entries[i].Scratch = e.Kind, e.Scratch
		for _, s := range e.Statements {
			entries[i].Statements = append(entries[i].Statements, statement{s.Text, s.Params})
		}
	}
	return spec.Fingerprint() + " " + querygen.Digest(entries)
}
