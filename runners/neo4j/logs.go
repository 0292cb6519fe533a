package neo4j

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners"
)

// Neo4j reserves a whole transaction log in advance, which makes commits cheaper.
// A snapshot leaves that room out, and a measured server gets it back.

const (
	preallocateSetting = "db.tx_log.preallocate"
	rotationSetting    = "db.tx_log.rotation.size"
)

// importSettings keep old transaction logs out of a snapshot. They change the
// cost of a commit, so no measured server has them.
var importSettings = map[string]string{
	preallocateSetting:                    "false",
	rotationSetting:                       "128KiB",
	"db.tx_log.rotation.retention_policy": "keep_none",
}

// retireLastBatch commits something small that leaves no trace in the graph. Neo4j keeps the
// log with the last transaction, and without this that log would hold a whole batch.
func retireLastBatch(ctx context.Context, client database.Conn) error {
	id, err := database.Value[string](ctx, client, "CREATE (n) RETURN elementId(n)")
	if err == nil {
		_, err = client.Run(ctx, "MATCH (n) WHERE elementId(n) = $id DELETE n", map[string]any{"id": id})
	}
	return err
}

// transactionLogs returns a database's logs, oldest first.
func transactionLogs(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "neostore.transaction.db.*")
	// The names end in a number without padding.
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// eachNewestLog calls do with the log that each database writes to.
func eachNewestLog(home string, do func(*os.File) error) error {
	for _, dir := range cache.Folders(filepath.Join(home, runners.DataFolder, "transactions")) {
		logs := transactionLogs(dir)
		if len(logs) == 0 {
			continue
		}
		file, err := os.OpenFile(logs[len(logs)-1], os.O_RDWR, 0)
		if err != nil {
			return err
		}
		if err := errors.Join(do(file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// trimZeros cuts off the room that the bulk importer reserves whatever the settings say.
// It keeps one empty block, since an entry may end in zeros.
func trimZeros(file *os.File) error {
	const block = 256 << 10
	info, err := file.Stat()
	if err != nil {
		return err
	}
	end, buffer, zeros := info.Size(), make([]byte, block), make([]byte, block)
	for ; end >= block; end -= block {
		if _, err := file.ReadAt(buffer, end-block); err != nil {
			return err
		}
		if !bytes.Equal(buffer, zeros) {
			break
		}
	}
	return file.Truncate(min(info.Size(), end+block))
}

// reserveLogs does to restored logs what Neo4j does only to new ones.
func reserveLogs(home string, settings map[string]string) error {
	size, ok := parseSize(cmp.Or(settings[rotationSetting], "256MiB"))
	if !ok || settings[preallocateSetting] == "false" {
		return nil
	}
	return eachNewestLog(home, func(file *os.File) error {
		preallocate(file, size)
		return nil
	})
}
