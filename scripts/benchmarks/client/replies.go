//go:build linux

package main

import (
	"bytes"
	"math/rand/v2"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// replies are the canned bytes of the no-work server, for one version of Bolt.
type replies struct {
	version string
	// query answers RUN and PULL, and other every other request.
	query, other []byte
}

func newReplies(major byte, nodes int) *replies {
	message := func(dst []byte, tag bolt.Tag, field any) []byte {
		dst, _ = bolt.AppendMessage(dst, tag, field) // the values below all encode
		return dst
	}
	r := &replies{version: string([]byte{0, 0, 3, major})}
	r.other = message(nil, bolt.Success, map[string]any{"server": "Neo4j/5.26.0", "connection_id": "bolt-1"})
	r.query = message(nil, bolt.Success, map[string]any{"fields": []any{"n"}, "t_first": 0})
	if nodes == 0 {
		r.query = message(r.query, bolt.Record, []any{1})
	}
	// The nodes are Pokec's users. Random values give rows of different sizes, as the real graph does.
	random := rand.New(rand.NewPCG(1, 2))
	for range nodes {
		id := random.IntN(100_000)
		properties := map[string]any{"id": id, "age": random.IntN(90), "completion_percentage": random.IntN(101), "gender": []string{"man", "woman"}[random.IntN(2)]}
		node := []any{id, []any{"User"}, properties}
		if major >= 5 {
			node = append(node, strconv.Itoa(id))
		}
		r.query = message(r.query, bolt.Record, []any{bolt.Structure{Tag: 'N', Fields: node}})
	}
	r.query = message(r.query, bolt.Success, map[string]any{"type": "r", "t_last": 0, "db": "neo4j"})
	return r
}

// A conversation answers one client.
type conversation struct {
	modern, old *replies
	// compact answers a query in RESP.
	compact   []byte
	agreed    *replies
	handshake []byte
	reader    bolt.Reader
}

// answer returns the reply to some received bytes, which it may share with other conversations.
func (c *conversation) answer(data []byte) (reply []byte, err error) {
	if c.agreed == nil && bytes.HasPrefix(data, []byte("*")) {
		return c.answerRedis(data), nil
	}
	if c.agreed == nil {
		if c.handshake = append(c.handshake, data...); len(c.handshake) < len(bolt.Handshake) {
			return nil, nil
		}
		// mgbench's client speaks only Bolt 4.3.
		if c.agreed = c.old; bytes.IndexByte(c.handshake, 5) >= 0 {
			c.agreed = c.modern
		}
		return []byte(c.agreed.version), nil
	}
	for len(data) > 0 && err == nil {
		var m bolt.Message
		next := c.agreed.other
		switch m, data, err = c.reader.Next(data); m.Tag {
		case 0, bolt.Run, bolt.Goodbye:
			continue
		case bolt.Pull:
			next = c.agreed.query
		}
		if reply == nil {
			reply = next[:len(next):len(next)]
		} else {
			reply = append(reply, next...)
		}
	}
	return reply, err
}
