package bolt

import (
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// Classify returns a server's failure with its remedy. Only a routed client can turn to another server.
func Classify(code, message string, routed bool) *protocols.Failure {
	f := &protocols.Failure{Code: code, Message: ShortenSyntaxError(message)}
	title := code[strings.LastIndexByte(code, '.')+1:]
	wrongServer := title == "NotALeader" || title == "ForbiddenOnReadOnlyDatabase" || title == "DatabaseUnavailable" ||
		strings.HasPrefix(code, "Memgraph.") && containsAny(message, "forbidden on the replica instance", "currently forbidden on the main instance")
	// A query that was stopped on purpose, or that ran out of memory, would only do so again.
	passing := strings.HasPrefix(code, "Neo.TransientError.") && !containsAny(title, "Terminated", "LockClientStopped", "TimedOut", "Memory", "StackOverFlow")
	switch {
	case routed && wrongServer, title == "AuthorizationExpired":
		f.Remedy = protocols.Reconnect
	case passing, IsConflict(code, message):
		f.Remedy = protocols.TryAgain
	}
	return f
}

// IsConflict reports whether a server rolled a transaction back because another one was in its way.
// Memgraph has one code for conflicts, time-outs, memory limits and more, so only its message tells.
func IsConflict(code, message string) bool {
	return strings.HasSuffix(code, ".DeadlockDetected") ||
		strings.HasPrefix(code, "Memgraph.TransientError.") && containsAny(message, "conflicting transactions", "serialization error",
			"Cannot get shared access", "Cannot get unique access", "Cannot get read-only access", "Cannot get read only access")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
