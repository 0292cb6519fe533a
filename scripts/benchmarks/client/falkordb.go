//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/benchgraph/benchgraph/internal/protocols/resp"
)

func respArray(values ...string) string {
	return fmt.Sprintf("*%d\r\n%s", len(values), strings.Join(values, ""))
}

func respInt(n int) string { return fmt.Sprintf(":%d\r\n", n) }

func respText(text string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(text), text) }

// newCompactReply is FalkorDB's answer to GRAPH.QUERY --compact, with the rows of newReplies.
func newCompactReply(nodes int) []byte {
	const text, integer, node = 2, 3, 8
	var rows []string
	if nodes == 0 {
		rows = append(rows, respArray(respArray(respInt(integer), respInt(1))))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range nodes {
		id := random.IntN(100_000)
		properties := respArray(
			respArray(respInt(0), respInt(integer), respInt(id)),
			respArray(respInt(1), respInt(integer), respInt(random.IntN(90))),
			respArray(respInt(2), respInt(integer), respInt(random.IntN(101))),
			respArray(respInt(3), respInt(text), respText([]string{"man", "woman"}[random.IntN(2)])))
		rows = append(rows, respArray(respArray(respInt(node), respArray(respInt(id), respArray(respInt(0)), properties))))
	}
	statistics := respArray(respText("Cached execution: 1"), respText("Query internal execution time: 0.031637 milliseconds"))
	return []byte(respArray(respArray(respArray(respInt(1), respText("n"))), respArray(rows...), statistics))
}

// answerRedis takes each read for one command, which holds for short ones from clients that do not pipeline.
func (c *conversation) answerRedis(command []byte) []byte {
	switch {
	case bytes.Contains(command[:min(len(command), 24)], []byte("GRAPH.QUERY")):
		return c.compact
	case bytes.Contains(command, []byte("GRAPH.CONFIG")):
		return []byte(respArray(respText("limit"), respInt(-1)))
	}
	// redis-benchmark sends two CONFIG commands at once, and goes on when they fail.
	return bytes.Repeat([]byte("-ERR unknown command\r\n"), 1+bytes.Count(command, []byte("\r\n*")))
}

// graphQuery is the command that the other clients repeat. Unlike boltclient, they encode no parameters.
func graphQuery(text string) []string {
	return []string{"GRAPH.QUERY", resp.DefaultGraph, "CYPHER id=4242 " + text, "--compact"}
}

// redisWorker is go-redis at its best: a connection of its own, RESP2, no deadlines and no retries.
func redisWorker(ctx context.Context, address, text string) (query func() error, err error) {
	conn := redis.NewClient(&redis.Options{
		Addr: address, Protocol: 2, DisableIdentity: true, PoolSize: 1, MaxRetries: -1, ReadTimeout: -2, WriteTimeout: -2,
	}).Conn()
	var command []any
	for _, word := range graphQuery(text) {
		command = append(command, word)
	}
	query = func() error { return conn.Process(ctx, redis.NewCmd(ctx, command...)) }
	return query, query()
}

// redisBenchmark returns the rival's command line. It cannot run for a set time, so it gets a count.
func (r race) redisBenchmark(address string, seconds int) ([]string, error) {
	program, err := exec.LookPath("redis-benchmark")
	if err != nil {
		return nil, fmt.Errorf("%w; install Redis, or leave out the falkordb cases with -cases", err)
	}
	host, port, err := net.SplitHostPort(address)
	count := seconds * 200_000 / max(1, r.nodes/10)
	return append([]string{program, "--csv", "-h", host, "-p", port, "-c", strconv.Itoa(r.workers), "-n", strconv.Itoa(count)}, graphQuery(pointRead)...), err
}

// parseRedisBenchmark reads the rate from the line after the heading.
func parseRedisBenchmark(out []byte) (float64, error) {
	lines, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
	if err != nil || len(lines) != 2 || len(lines[1]) < 2 {
		return 0, fmt.Errorf("redis-benchmark printed %q", out)
	}
	return strconv.ParseFloat(lines[1][1], 64)
}
