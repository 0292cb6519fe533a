package workloads

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners/postgresql"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

func TestSocialReadsOnPostgreSQL(t *testing.T) {
	t.Parallel()
	selections := must(must(Load()).Select([]string{"social*/tiny"}, map[string]string{"users": "400", "friendships": "1200"}))
	config := testbed.PostgreSQLConfig()
	config.Binary, config.CacheDir = testbed.PostgreSQLBinary(t), t.TempDir()
	runner := must(vendors.All().Open(t.Context(), config))
	defer runner.Close()
	d := must(dataset.Open(t.Context(), selections[0].Data, dataset.Options{CacheDir: t.TempDir()}))
	s := server{Conn: must(runner.Start(t.Context(), must(runner.Prepare(t.Context(), d)))).Conn()}
	m, tested := newModel(selections[0].Data), map[string]bool{}
	for _, selection := range selections {
		s.each(t, selection, d, func(t *testing.T, q *Query, pool *querygen.Pool) {
			if text := q.Text.SQL.Text[0]; !q.Writes && !tested[text] {
				tested[text] = true
				s.testSocialRead(t, m, q, pool, false)
			}
		})
	}
}

func TestEverySocialAndPokecQueryHasSQL(t *testing.T) {
	selections := must(must(Load()).Select([]string{"social*", "pokec*"}, nil))
	for _, s := range selections {
		if !slices.Equal(s.Data.SQL, selections[0].Data.SQL) || len(s.Data.SQL) == 0 {
			t.Errorf("%s has other tables than %s", s.Name, selections[0].Name)
		}
		for _, group := range s.Groups {
			for _, q := range group.Selected {
				if reason := q.Unsupported(postgresql.Vendor{}, ""); reason != "" {
					t.Errorf("%s/%s: %s", s.Name, q.Name, reason)
				}
			}
		}
	}
}

func TestSQLIsInheritedOnlyWithItsCypher(t *testing.T) {
	s := must(must(Load(write(t, "w.yaml", `
dataset: social
sql: CREATE TABLE more ()
queries:
  g:
    same: {like: social/arango/aggregate}
    other: {like: social/arango/aggregate, cypher: RETURN 1}
    mended: {like: social/arango/aggregate, sql: SELECT 1}
`))).Select([]string{"w"}, nil))[0]
	same, other, mended := s.query("g/same").Text, s.query("g/other").Text, s.query("g/mended").Text
	if !strings.Contains(same.For(postgresql.Name)[0], "GROUP BY") || other.For(postgresql.Name) != nil || mended.For(postgresql.Name)[0] != "SELECT 1" {
		t.Errorf("got %q, %q and %q", same.SQL.Text, other.SQL.Text, mended.SQL.Text)
	}
	if querygen.Digest(same.fingerprinted()...) != querygen.Digest(mended.fingerprinted()...) {
		t.Error("mending the SQL changed the pool of every vendor")
	}
	if len(s.Data.SQL) != 2 {
		t.Errorf("the dataset's SQL is %q", s.Data.SQL)
	}
}
