package load

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/querygen"
)

// The codes of the failures that the client finds itself. All others are the server's.
const (
	// CodeTimeout is a query that outlasted Options.QueryTimeout.
	CodeTimeout = "Client.Timeout"
	// CodeConnectionLost is a query that lost its connection and cannot have committed.
	CodeConnectionLost = "Client.ConnectionLost"
	// CodeUnknownOutcome is a write that lost its connection and may have committed.
	CodeUnknownOutcome = "Client.UnknownOutcome"
	// CodeProtocol is a query whose reply made no sense.
	CodeProtocol = "Client.ProtocolError"
)

// A protocolError is a reply that breaks the protocol's rules. Its connection is of no further use.
type protocolError struct{ error }

// connectionFailure describes an attempt whose connection ended with err.
func connectionFailure(err error, mayHaveCommitted bool) *protocols.Failure {
	if errors.Is(err, io.EOF) {
		err = protocols.ErrClosed
	}
	if _, ok := errors.AsType[protocolError](err); ok {
		return &protocols.Failure{Code: CodeProtocol, Message: "the server broke the protocol: " + err.Error()}
	}
	if mayHaveCommitted {
		return &protocols.Failure{Code: CodeUnknownOutcome, Message: "a write may or may not have committed: " + err.Error()}
	}
	return &protocols.Failure{Code: CodeConnectionLost, Message: err.Error(), Remedy: protocols.Reconnect}
}

// commitsInParts reports whether a failed entry may have left some of its work behind.
func commitsInParts(e *querygen.Entry) bool {
	if len(e.Statements) != 1 {
		return false
	}
	text := e.Statements[0].Text
	return cypher.CommitsInParts(text) ||
		slices.ContainsFunc(cypher.Procedures(text), func(name string) bool { return strings.Contains(strings.ToLower(name), "periodic.") })
}

// backOff returns the pause after a number of failed attempts: a random time
// up to a bound that doubles from half a millisecond to 32 ms.
func backOff(attempts int, random *rand.Rand) time.Duration {
	bound := 500 * time.Microsecond << min(attempts-1, 6)
	return time.Duration(random.Int64N(int64(bound)))
}
