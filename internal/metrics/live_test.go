package metrics

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

func scraped(s *Server) string {
	response := httptest.NewRecorder()
	s.scrape(response, httptest.NewRequest("GET", "/metrics", nil))
	return response.Body.String()
}

func TestAnIntervalIsNotShownOnceTheLoadHasStopped(t *testing.T) {
	s := newServer()
	s.Observe(results.Key{}, false, results.Interval{Seconds: 1000, Successes: 1})
	during := scraped(s)
	s.expires = time.Now().Add(-time.Second)
	if after := scraped(s); !strings.Contains(during, "live_throughput") || strings.Contains(after, "live_throughput") {
		t.Errorf("during the load:\n%s\nafter it:\n%s", during, after)
	}
}

func TestPublishFollowsAMeasurement(t *testing.T) {
	s, m := newServer(), &results.Measurement{Status: results.Done, Repetitions: []results.Repetition{{Load: &results.Load{Throughput: 7}}}}
	m.Summarise()
	run := &results.Run{Measurements: []*results.Measurement{m}}
	s.Publish(run)
	if text := scraped(s); !strings.Contains(text, "benchgraph_throughput_qps") {
		t.Error(text)
	}
	m.Status = results.Failed
	s.Publish(run)
	if text := scraped(s); strings.Contains(text, "benchgraph_throughput_qps") || strings.Contains(text, `status="done"`) || !strings.Contains(text, `status="failed"`) {
		t.Error(text)
	}
}
