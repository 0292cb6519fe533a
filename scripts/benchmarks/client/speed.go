//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// A race compares the clients' throughput on one kind of load.
type race struct {
	workers int
	// nodes is the number of nodes in a reply. Without any, a reply is one number.
	nodes int
	// flags are for boltclient alone.
	flags               []string
	paramBytes          int
	encrypted, unpinned bool
	// falkorDB speaks RESP, against go-redis and redis-benchmark.
	falkorDB bool
	// text, when set, is sent to the real server.
	text string
	// The targets are multiples of the rivals' throughput. Zero is none.
	overDriver, overCPP float64
}

func (b *bench) speedCases() []benchCase {
	cases := []benchCase{
		{"row/1/busy-poll", race{workers: 1, flags: []string{"--busy-poll"}, overDriver: 2, overCPP: 2}.run},
		{"row/8", race{workers: 8, overDriver: 2, overCPP: 2.5}.run},
		{"row/64", race{workers: 64, overDriver: 2, overCPP: 2.5}.run},
		{"row/512", race{workers: 512, overDriver: 2, overCPP: 2.5}.run},
		{"100-nodes/64", race{workers: 64, nodes: 100, overDriver: 15, overCPP: 30}.run},
		{"10000-nodes/64", race{workers: 64, nodes: 10_000, overDriver: 75, overCPP: 200}.run},
		{"falkordb/row/8", race{workers: 8, falkorDB: true, overDriver: 2}.run},
		{"falkordb/row/64", race{workers: 64, falkorDB: true, overDriver: 2}.run},
		{"falkordb/100-nodes/64", race{workers: 64, nodes: 100, falkorDB: true, overDriver: 10}.run},
		{"other/row/1", race{workers: 1}.run},
		{"other/row/5000", race{workers: 5000}.run},
		{"tls/64", race{workers: 64, encrypted: true, overDriver: 2}.run},
		{"other/unpinned/64", race{workers: 64, unpinned: true}.run},
		{"other/portable/64", race{workers: 64, flags: []string{"--portable"}}.run},
		{"other/1MB-parameter/8", race{workers: 8, paramBytes: 1 << 20}.run},
	}
	cases = append(cases, postgresCases()...)
	if b.uri == "" {
		return cases
	}
	return append(cases,
		benchCase{"real/row/8", race{workers: 8, unpinned: true, text: "RETURN $id"}.run},
		benchCase{"real/1000-rows/8", race{workers: 8, unpinned: true, text: "UNWIND range(1, 1000) AS i RETURN {id: i, name: 'someone'}"}.run})
}

const pointRead = "MATCH (n:User {id: $id}) RETURN n"

// A rival is a client's command line and how fast it was in each round.
type rival struct {
	name   string
	args   []string
	target float64
	rates  []float64
	// costs are the processor microseconds of a query, which other load on the machine disturbs less than the rates.
	costs []float64
}

func (r race) run(b *bench, name string) error {
	clientCPU, serverCPU, uri := b.clientCPU, b.serverCPU, b.uri
	if r.unpinned {
		clientCPU, serverCPU = unpinned, unpinned
	}
	if r.text == "" {
		address, stop, err := b.startServer(serverCPU, r.nodes, r.encrypted)
		if err != nil {
			return err
		}
		defer stop()
		switch {
		case r.falkorDB:
			uri = "redis://" + address
		case r.encrypted:
			uri = "bolt+ssc://" + address
		default:
			uri = "bolt://" + address
		}
	}
	rivals, err := r.rivals(b, uri)
	if err != nil {
		return err
	}
	// The clients take turns, so that a slow spell of the machine does not fall on one.
	for range b.rounds {
		for _, rival := range rivals {
			result, err := runClient(clientCPU, rival.args...)
			if err != nil {
				return err
			}
			if s := result.Summary; s != nil && r.text == "" && s.Rows != s.Successes*int64(max(r.nodes, 1)) {
				return fmt.Errorf("boltclient counted %d rows in %d replies", s.Rows, s.Successes)
			}
			rival.rates = append(rival.rates, result.RawThroughput)
			rival.costs = append(rival.costs, result.cpu.Seconds()*1e6/float64(result.Executed))
		}
	}
	ours := scorecard.Median(rivals[0].rates)
	for _, rival := range rivals[1:] {
		theirs := scorecard.Median(rival.rates)
		figure, measured := name+": against "+rival.name, fmt.Sprintf("%.2fx (%.0f/s against %.0f/s)", ours/theirs, ours, theirs)
		if rival.target == 0 {
			b.card.Figure(figure, "%s", measured)
		} else {
			b.card.Target(figure, measured, fmt.Sprintf("at least %gx", rival.target), ours/theirs >= rival.target)
		}
		b.card.Figure(name+": CPU, against "+rival.name, "%.1f µs a query against %.1f µs", scorecard.Median(rivals[0].costs), scorecard.Median(rival.costs))
	}
	return nil
}

// rivals returns boltclient first.
func (r race) rivals(b *bench, uri string) ([]*rival, error) {
	params := map[string]any{"id": 4242}
	if r.paramBytes > 0 {
		params["text"] = strings.Repeat("x", r.paramBytes)
	}
	line, _ := json.Marshal([]any{cmp.Or(r.text, pointRead), params})
	input := filepath.Join(b.dir, "query.jsonl")
	if err := os.WriteFile(input, append(line, '\n'), 0o600); err != nil {
		return nil, err
	}
	common := []string{"--input=" + input, fmt.Sprint("--num-workers=", r.workers), fmt.Sprint("--time-dependent-execution=", b.seconds)}
	rivals := []*rival{
		{args: slices.Concat([]string{b.boltclient, "--uri=" + uri, "--queries-json"}, common, r.flags)},
		{name: "the tuned driver", args: slices.Concat([]string{b.self, "drive", "--uri=" + uri}, common), target: r.overDriver},
	}
	if r.falkorDB {
		rivals[1].name = "tuned go-redis"
		args, err := r.redisBenchmark(strings.TrimPrefix(uri, "redis://"), b.seconds)
		return append(rivals, &rival{name: "redis-benchmark", args: args, target: 1}), err
	}
	if b.cpp == "" || r.overCPP == 0 {
		return rivals, nil
	}
	parsed, err := url.Parse(uri)
	if err != nil {
		return nil, err
	}
	host, port, err := net.SplitHostPort(parsed.Host)
	args := slices.Concat([]string{b.cpp, "--address=" + host, "--port=" + port, "--queries-json"}, common)
	return append(rivals, &rival{name: "mgbench's client", args: args, target: r.overCPP}), err
}
