package querygen

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAStreamGivesEachQueryItsShareOfAnyWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var queries []Query
		var sum float64
		for i := range 2 + random.IntN(6) {
			queries = append(queries, Query{Name: string(rune('a' + i)), Statements: []string{"RETURN 1"}, Weight: math.Pow(10, 4*random.Float64()-2)})
			sum += queries[i].Weight
		}
		pool, _ := Spec{Parts: []Part{{Stream: "s", Queries: queries}}}.Stream("s")
		for _, m := range pool.members() {
			if want := m.Weight / sum * float64(pool.Count); m.count == 0 || math.Abs(float64(m.count)-want) > max(1, want/1000) {
				t.Fatalf("%s runs %d times in %d, not %g", m.Name, m.count, pool.Count, want)
			}
		}
	}
	if n := passLength([]Query{{Weight: 1}, {Weight: 9.5}}); n != 105 {
		t.Errorf("1 to 9.5 takes a pass of %d", n)
	}
}

func TestStreamsThatShareAQueryNeverSendTheSameValues(t *testing.T) {
	const values, streams = 1000, 3
	seen, fingerprints := map[any]bool{}, map[string]bool{}
	for i := range int64(streams) {
		queries := []Query{{Name: "use_up", Statements: []string{"RETURN $id"}, Params: Params{"id": {Unique: []int64{1, values}}}, Stride: Stride{i, streams}}}
		if i == 0 {
			queries = append(queries, Query{Name: "other", Statements: []string{"RETURN 1"}, Weight: 99})
		}
		spec, _ := Spec{Seed: 1, Parts: []Part{{Stream: "s", Queries: queries}}}.Stream("s")
		pool, err := New(spec)
		if err != nil {
			t.Fatal(err)
		}
		fingerprints[spec.Fingerprint()] = true
		for entry := range pool.Limit() {
			if kind, statements := pool.Statements(entry); kind.Name == "use_up" {
				id := statements[0].Params["id"]
				if seen[id] {
					t.Fatalf("stream %d sends %v again", i, id)
				}
				seen[id] = true
			}
		}
	}
	if len(seen) != values || len(fingerprints) != streams {
		t.Errorf("the streams used %d of %d values, under %d fingerprints", len(seen), values, len(fingerprints))
	}
}
