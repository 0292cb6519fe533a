package neo4j

import (
	"os"

	"golang.org/x/sys/unix"
)

// preallocate reserves room in a file if it can. Neo4j too goes on where it cannot.
func preallocate(file *os.File, size int64) { _ = unix.Fallocate(int(file.Fd()), 0, 0, size) }
