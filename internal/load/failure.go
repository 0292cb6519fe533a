package load

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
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
	// CodeDriver is any other error of the official driver.
	CodeDriver = "Client.DriverError"
)

// A remedy is what could make a failed attempt succeed.
type remedy uint8

const (
	noRemedy remedy = iota
	tryAgain
	// reconnect tries again on new connections, after a new look at the routing table.
	reconnect
)

// A failure is the end of an attempt that did not succeed.
type failure struct {
	code, message string
	remedy        remedy
	// unknown says that the entry may have committed.
	unknown bool
}

func timedOut(limit time.Duration, mayHaveCommitted bool) *failure {
	return &failure{code: CodeTimeout, message: fmt.Sprintf("no result within %v", limit), unknown: mayHaveCommitted}
}

// A protocolError is a reply that breaks Bolt's rules. Its connection is of no further use.
type protocolError struct{ error }

// connectionFailure describes an attempt whose connection ended with err.
func connectionFailure(err error, mayHaveCommitted bool) *failure {
	if errors.Is(err, io.EOF) {
		err = errClosed
	}
	if _, ok := errors.AsType[protocolError](err); ok {
		return &failure{code: CodeProtocol, message: "the server broke the Bolt protocol: " + err.Error(), unknown: mayHaveCommitted}
	}
	if mayHaveCommitted {
		return &failure{code: CodeUnknownOutcome, message: "a write may or may not have committed: " + err.Error(), unknown: true}
	}
	return &failure{code: CodeConnectionLost, message: err.Error(), remedy: reconnect}
}

var errClosed = errors.New("the server closed the connection")

func serverFailure(e *bolt.ServerError, routed bool) *failure {
	return &failure{code: e.Code, message: e.Message, remedy: remedyFor(e, routed)}
}

func remedyFor(e *bolt.ServerError, routed bool) remedy {
	title := e.Code[strings.LastIndexByte(e.Code, '.')+1:]
	switch {
	case bolt.IsConflict(e.Code, e.Message):
		return tryAgain
	case title == "AuthorizationExpired",
		routed && (title == "NotALeader" || title == "ForbiddenOnReadOnlyDatabase" || title == "DatabaseUnavailable"):
		return reconnect
	case strings.HasPrefix(e.Code, "Neo.TransientError."):
		// A query that was stopped on purpose, or that ran out of memory, would only do so again.
		if !containsAny(title, "Terminated", "LockClientStopped", "TimedOut", "Memory", "StackOverFlow") {
			return tryAgain
		}
	}
	return noRemedy
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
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
