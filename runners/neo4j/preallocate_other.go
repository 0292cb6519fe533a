//go:build !linux

package neo4j

import "os"

// preallocate does nothing, because Neo4j reserves room only on Linux.
func preallocate(*os.File, int64) {}
