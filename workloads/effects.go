package workloads

import (
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

var (
	// readingProcedure matches the procedures that are known to change nothing.
	readingProcedure = regexp.MustCompile(`^(db\.index\.(vector|fulltext)\.query(Nodes|Relationships)` +
		`|(vector|text)_search\.(regex_)?search(_all)?(_edges)?|db\.(labels|relationshipTypes|propertyKeys|ping))$`)
	command = regexp.MustCompile(`(?i)^(SHOW|DUMP|DROP|FREE|STORAGE|GRANT|REVOKE|DENY|ALTER|RENAME|RECOVER|ANALYZE|TERMINATE|START|STOP|SET|LOCK|UNLOCK` +
		`|CREATE\s+(SNAPSHOT|USER|ROLE|DATABASE|TRIGGER))\s+[^=(\s]|^(?i:CREATE\s+SNAPSHOT)$`)
)

// isCommand reports whether a statement is about the server or the schema, and so has no plan.
func isCommand(statement string) bool {
	return command.MatchString(statement) || cypher.IsSchema(statement)
}

// writes reports whether a statement visibly changes something.
func writes(statement string) bool {
	return cypher.Writes(statement) || isCommand(statement) && !strings.EqualFold(statement[:len("SHOW")], "SHOW")
}

// callsUnknown reports whether a statement calls a procedure that might write, even in transactions of its own.
func callsUnknown(statement string) bool {
	return slices.ContainsFunc(cypher.Procedures(statement), func(p string) bool { return !readingProcedure.MatchString(p) })
}

// needsAutoCommit reports whether a server refuses the statement in an explicit transaction.
func needsAutoCommit(statement string) bool {
	return isCommand(statement) || cypher.CommitsInParts(statement)
}
