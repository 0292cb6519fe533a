package memgraph

import (
	"context"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

const (
	logFlag   = "storage-wal-enabled"
	flushFlag = "storage-wal-file-flush-every-n-tx"
)

// durableFlags go beyond the packaged configuration, which has the log on but flushes it after 100,000 commits.
var durableFlags = map[string]string{logFlag: "true", flushFlag: "1"}

// Durability also asks for the storage mode, since only one of them writes the log whatever the flags say.
func (Vendor) Durability(ctx context.Context, c database.Conn) (results.Durability, string, error) {
	mode, err := c.StorageMode(ctx)
	if err != nil {
		return "", "", err
	}
	if mode != results.Transactional {
		return results.NotDurable, fmt.Sprintf("%s mode flushes no log at a commit", mode), nil
	}
	rows, err := database.Rows(ctx, c, "SHOW CONFIG")
	current := map[string]string{}
	for _, row := range rows {
		// A row has the name, the default and the current value.
		if len(row) >= 3 {
			current[runners.Dashed(fmt.Sprint(row[0]))] = fmt.Sprint(row[2])
		}
	}
	basis := logFlag + "=" + current[logFlag]
	switch current[logFlag] {
	case "":
		return "", "", err
	case "false":
		return results.NotDurable, basis, nil
	}
	basis += ", " + flushFlag + "=" + current[flushFlag]
	if current[flushFlag] != durableFlags[flushFlag] {
		return results.NotDurable, basis, nil
	}
	return results.Durable, basis, nil
}
