package docker

import (
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/progress"
)

type countedTask struct {
	progress.Discard
	total int64
}

func (c *countedTask) Add(n int64) { c.total += n }

func TestFollowPull(t *testing.T) {
	const messages = `{"status":"Pulling from library/neo4j","id":"5.26"}
		{"status":"Downloading","id":"a","progressDetail":{"current":10,"total":30}}
		{"status":"Downloading","id":"b","progressDetail":{"current":5,"total":5}}
		{"status":"Downloading","id":"a","progressDetail":{"current":30,"total":30}}
		{"status":"Extracting","id":"b","progressDetail":{"current":99}}`
	task := &countedTask{}
	if err := followPull(strings.NewReader(messages), task); err != nil || task.total != 35 {
		t.Errorf("%d bytes (%v)", task.total, err)
	}
	if err := followPull(strings.NewReader(messages+`{"error":"no space left"}`), task); err == nil || err.Error() != "no space left" {
		t.Errorf("got %v", err)
	}
}
