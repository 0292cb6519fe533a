package bolt

import (
	"slices"
	"strings"
)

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
