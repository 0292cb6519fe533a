package bench

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// A stream is a seeded sequence of queries on a graph, by their fingerprints.
type stream struct{ Data, Pool string }

// A speedKey holds everything that shapes one worker's speed, so that a cached speed cannot go stale.
type speedKey struct {
	Stream            stream
	Server            results.Info
	Host              results.Host
	Tool              string
	Driver, BusyPoll  bool
	ParallelExecution bool
	LoadOn            string
}

// speeds remembers how many queries a second one worker runs. Within a session the
// first speed of a stream stands for every target, so that all of them get the same count.
type speeds struct {
	dir        string
	load, save bool
	session    map[stream]float64
}

type cachedSpeed struct {
	QPS float64 `json:"qps"`
}

func (s *speeds) path(key speedKey) string {
	return filepath.Join(s.dir, runners.CountsFolder, querygen.Digest(key)+".json")
}

// cacheable is false for an external server, whose hardware and data can change unseen.
func (key speedKey) cacheable() bool { return key.Server.Place != results.External }

func (s *speeds) get(key speedKey) (qps float64, known bool) {
	if qps, known = s.session[key.Stream]; known || !s.load || !key.cacheable() {
		return qps, known
	}
	var cached cachedSpeed
	content, err := os.ReadFile(s.path(key))
	if err != nil || json.Unmarshal(content, &cached) != nil || cached.QPS <= 0 {
		return 0, false
	}
	s.session[key.Stream] = cached.QPS
	return cached.QPS, true
}

func (s *speeds) put(key speedKey, qps float64) error {
	s.session[key.Stream] = qps
	if !s.save || !key.cacheable() || qps == 0 {
		return nil
	}
	content, err := json.Marshal(cachedSpeed{qps})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.path(key)), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(s.path(key), content, 0o644)
}
