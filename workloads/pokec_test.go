package workloads

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

func TestPokecIsDownloadedOrFails(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/pokec_large.setup.cypher.gz" {
			http.NotFound(w, r)
			return
		}
		script := gzip.NewWriter(w)
		defer script.Close()
		_, _ = io.WriteString(script, "CREATE (:User {id: 1});\nCREATE (:User {id: 2});\n;\n"+
			"MATCH (n:User {id: 1}), (m:User {id: 2}) CREATE (n)-[e:Friend]->(m);\n")
	}))
	defer mirror.Close()
	open := func(selector string) (*dataset.Dataset, error) {
		s := must(must(Load()).Select([]string{selector}, map[string]string{"mirror": mirror.URL, "users": "2", "friendships": "1"}))[0]
		return dataset.Open(t.Context(), s.Data, dataset.Options{CacheDir: t.TempDir(), Progress: progress.Discard{}})
	}
	large, family := must(open("pokec/large")), must(open("pokec_traversals/large"))
	if large.Verify(database.Counts{Nodes: 2, Edges: 1}) != nil || large.Verify(database.Counts{Nodes: 2}) == nil {
		t.Error("the counts are not those of the variant")
	}
	if large.Fingerprint() != family.Fingerprint() || large.Name() != family.Name() {
		t.Error("the family would not share one snapshot")
	}
	if d, err := open("pokec/small"); err == nil {
		t.Error("a missing file gave", d.Name())
	}
}
