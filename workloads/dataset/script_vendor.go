package dataset

import (
	"context"
	"errors"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

// inDialect returns a script's statement as the server can run it, or nothing if the server has no such thing.
func inDialect(ctx context.Context, client *database.Client, text string) (string, error) {
	if client.Dialect == database.Neo4j {
		switch {
		case startsAny(text, "CREATE TRIGGER", "DROP TRIGGER", "CREATE ENUM", "ANALYZE GRAPH", "FREE MEMORY"):
			return "", nil
		case startsAny(text, "MATCH ( u ) REMOVE") && spelling(text) == dumpCleanUp:
			return removal(database.Neo4j, "__mg_vertex__", ", n.__mg_id__"), nil
		}
		return text, nil
	}
	// Memgraph's dumps hold a NUL as it is, but its parser takes only the escape.
	text = strings.ReplaceAll(text, "\x00", `\u0000`)
	start, end, sized := cypher.InTransactions(text)
	if start < 0 {
		return text, nil
	}
	// Memgraph has no default size, and before 2.19 no such clause. It only says when to commit.
	switch version, err := serverVersion(ctx, client); {
	case err != nil:
		return "", err
	case !cypher.AtLeast(version, "2.19") && end == len(text):
		// Nor can a statement end with a subquery there.
		return text[:start] + " RETURN count(*)", nil
	case !cypher.AtLeast(version, "2.19"):
		return text[:start] + text[end:], nil
	case !sized:
		return text[:end] + " OF 1000 ROWS" + text[end:], nil
	}
	return text, nil
}

// removal returns a statement that takes a label, and more, from all nodes. Neo4j
// holds a transaction on its heap, so it needs several.
func removal(dialect database.Dialect, label, more string) string {
	match, remove := "MATCH (n:"+label+") ", "REMOVE n:"+label+more
	if dialect == database.Neo4j {
		return match + "CALL { WITH n " + remove + " } IN TRANSACTIONS OF 20000 ROWS"
	}
	return match + remove
}

// refusalOf returns the server's words if an error is its answer.
func refusalOf(err error) (string, bool) {
	if refusal, ok := errors.AsType[*neo4j.Neo4jError](err); ok {
		return refusal.Msg, true
	}
	return "", false
}

func createdNothing(result *database.Result) bool {
	counters := result.Summary.Counters()
	return counters.NodesCreated()+counters.RelationshipsCreated() == 0
}
