package falkordb

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

const (
	logSetting   = "appendonly"
	flushSetting = "appendfsync"
)

var durableSettings = map[string]string{logSetting: "yes", flushSetting: "always"}

// beginLog offers the snapshot as the start of the log, because a Redis that keeps a log reads nothing else.
// Redis takes a lone file of that name for the log's base, which it never writes to.
func beginLog(l runners.Launch, settings map[string]string) error {
	if !strings.EqualFold(settings[logSetting], "yes") || l.Restored.Dataset == "" {
		return nil
	}
	data := filepath.Join(l.Home, runners.DataFolder)
	return os.Link(filepath.Join(data, snapshotFile), filepath.Join(data, cmp.Or(settings["appendfilename"], "appendonly.aof")))
}

func (Vendor) Durability(ctx context.Context, c database.Conn) (results.Durability, string, error) {
	durability := results.Durable
	var basis []string
	for _, name := range []string{logSetting, flushSetting} {
		reply, err := c.(*conn).redis.do(ctx, "CONFIG", "GET", name)
		value := item[string](reply, 1)
		if value == "" {
			return "", "", err
		}
		basis = append(basis, name+"="+value)
		if value != durableSettings[name] {
			durability = results.NotDurable
			break
		}
	}
	return durability, strings.Join(basis, ", "), nil
}
