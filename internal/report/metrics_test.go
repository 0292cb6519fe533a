package report

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/metrics"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
)

func fetch(address string) (string, error) {
	response, err := http.Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

func serve(t *testing.T) *metrics.Server {
	e, err := metrics.Serve("0")
	check(t, err)
	t.Cleanup(e.Close)
	return e
}

func scraped(t *testing.T, e *metrics.Server) string {
	t.Helper()
	text, err := fetch(e.URL())
	check(t, err)
	return text
}

// longInterval stays current for longer than any test lasts.
func longInterval(m *maker, qps int64) results.Interval {
	return results.Interval{Seconds: 1000, Successes: 1000 * qps, Failures: 3, Latency: m.latency(500, 0.001)}
}

func TestFinalMetrics(t *testing.T) {
	m := exactMaker()
	m.measure("good", 1000)
	m.measure("bad", 1000).Status = results.Failed
	text := written(t, Runs(m.run), AsPrometheus)
	wantLines(t, text,
		`^benchgraph_throughput_qps\{.*measurement="social/small/basic/good workers=4 warm-up=steady".*\} 1000$`,
		`^benchgraph_latency_seconds\{.*statistic="p99".*\} 0.014$`,
		`^benchgraph_measurement_status\{.*query="bad",status="failed".*\} 1$`)
	if regexp.MustCompile(`_qps\{.*query="bad"`).MatchString(text) {
		t.Error("a failed measurement has a throughput")
	}
	for _, run := range []*results.Run{eventfulRun(), hostileRun(1)} {
		problems, err := promlint.New(strings.NewReader(written(t, Runs(run), AsPrometheus))).Lint()
		if err != nil || len(problems) > 0 {
			t.Errorf("promlint: %v %v", problems, err)
		}
	}
}

func TestExporterShowsOnlyTheCurrentInterval(t *testing.T) {
	e, m := serve(t), exactMaker()
	if !strings.HasPrefix(e.URL(), "http://127.0.0.1:") {
		t.Errorf("a bare port listens at %s", e.URL())
	}
	e.Observe(m.key("first"), false, longInterval(m, 10))
	e.Observe(m.key("second"), false, longInterval(m, 25))
	text := scraped(t, e)
	wantLines(t, text,
		`^benchgraph_live_throughput_qps\{.*phase="measure",query="second".*\} 25$`,
		`^benchgraph_live_latency_seconds\{.*statistic="p99".*\} 0.0035$`,
		`^benchgraph_live_queries_total\{outcome="success".*\} 35000$`,
		`^benchgraph_live_queries_total\{outcome="failure".*\} 6$`)
	if strings.Contains(text, "first") {
		t.Error("an earlier measurement is still shown")
	}
}

func TestBadAddresses(t *testing.T) {
	taken := strings.TrimSuffix(strings.TrimPrefix(serve(t).URL(), "http://"), "/metrics")
	for _, address := range []string{taken, "127.0.0.1:99999", "http://127.0.0.1:1/metrics"} {
		if _, err := metrics.Serve(address); fault.ExitCode(err) != fault.ExitInput {
			t.Errorf("metrics.Serve(%q): %v", address, err)
		}
	}
	for _, address := range []string{"", "ftp://127.0.0.1", "http://user:hunter2@"} {
		if _, err := metrics.NewPushgateway(address); fault.ExitCode(err) != fault.ExitInput || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("NewPushgateway(%q): %v", address, err)
		}
	}
}

func TestPushSendsThePasswordButDoesNotShowIt(t *testing.T) {
	passwords := make(chan string, 1)
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		passwords <- password
		http.Error(w, "full", http.StatusInsufficientStorage)
	}))
	defer standIn.Close()
	gateway, err := metrics.NewPushgateway(strings.Replace(standIn.URL, "://", "://user:hunter2@", 1))
	check(t, err)
	err = gateway.Push(t.Context(), eventfulRun())
	if <-passwords != "hunter2" || err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func stackFile(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join("..", "..", "docker", "grafana", name))
	check(t, err)
	return string(content)
}

func TestStackListensOnLoopbackAndReportsNothing(t *testing.T) {
	var stack struct {
		Services map[string]struct {
			Command, Ports []string
			Environment    map[string]string
		}
	}
	check(t, yaml.Unmarshal([]byte(stackFile(t, "compose.yaml")), &stack))
	for name, service := range stack.Services {
		onLoopback := service.Environment["GF_SERVER_HTTP_ADDR"] == "127.0.0.1" ||
			slices.ContainsFunc(service.Command, func(arg string) bool { return strings.HasPrefix(arg, "--web.listen-address=127.0.0.1:") })
		if !onLoopback || len(service.Ports) > 0 {
			t.Errorf("%s can be reached from other machines", name)
		}
	}
	if taken := regexp.MustCompile(`\b(9091|3000)\b`).FindString(stackFile(t, "compose.yaml")); taken != "" {
		t.Errorf("port %s is that of Memgraph's metrics or Lab", taken)
	}
	if stack.Services["grafana"].Environment["GF_ANALYTICS_REPORTING_ENABLED"] != "false" {
		t.Error("Grafana's telemetry is on")
	}
}

// eventually retries until attempt succeeds.
func eventually(t *testing.T, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// startService runs Prometheus or its Pushgateway on a free loopback port, and returns the address once it is ready.
func startService(t *testing.T, path string, args ...string) string {
	address := testbed.FreeAddress(t)
	ctx, stop := context.WithCancel(context.Background())
	service := exec.CommandContext(ctx, path, append(args, "--web.listen-address="+address, "--log.level=error")...)
	service.Dir, service.Stderr = t.TempDir(), t.Output()
	check(t, service.Start())
	t.Cleanup(func() {
		stop()
		_ = service.Wait() // it was killed
	})
	eventually(t, func() error {
		_, err := fetch("http://" + address + "/-/ready")
		return err
	})
	return address
}

// query returns the values of an instant query, or an error if there are none.
func query(prometheus, expression string) ([]string, error) {
	body, err := fetch("http://" + prometheus + "/api/v1/query?query=" + url.QueryEscape(expression))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", expression, err)
	}
	type sample struct{ Value [2]any }
	var answer struct{ Data struct{ Result []sample } }
	if err := json.Unmarshal([]byte(body), &answer); err != nil {
		return nil, err
	}
	if len(answer.Data.Result) == 0 {
		return nil, fmt.Errorf("%s has no result", expression)
	}
	return mapped(answer.Data.Result, func(s sample) string { return fmt.Sprint(s.Value[1]) }), nil
}

// dashboardQueries returns the query of every panel and variable, as Grafana sends them with all values chosen.
func dashboardQueries(t *testing.T) []string {
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct{ List []struct{ Query string } }
	}
	check(t, json.Unmarshal([]byte(stackFile(t, "dashboards/benchgraph.json")), &dashboard))
	var queries []string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.NewReplacer("$target", ".*", "$dataset", ".*", "$__rate_interval", "1m").Replace(target.Expr))
		}
	}
	labelValues := regexp.MustCompile(`^label_values\(\{(.*)\}, (\w+)\)$`)
	for _, variable := range dashboard.Templating.List {
		queries = append(queries, labelValues.ReplaceAllString(variable.Query, `{$1, $2!=""}`))
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no query")
	}
	return queries
}

func TestDashboardOnRealPrometheus(t *testing.T) {
	prometheusPath, gatewayPath := program(t, "prometheus"), program(t, "prometheus-pushgateway", "pushgateway")
	t.Parallel()
	gatewayAddress := startService(t, gatewayPath, "--persistence.file=")
	gateway, err := metrics.NewPushgateway(gatewayAddress)
	check(t, err)
	m := exactMaker()
	m.measure("replaced", 1)
	run := eventfulRun()
	for _, pushed := range []*results.Run{m.run, run, hostileRun(1), {}} {
		check(t, gateway.Push(t.Context(), pushed))
	}
	e := serve(t)
	e.Observe(m.key(hostile), false, longInterval(m, 25))

	config := filepath.Join(t.TempDir(), "prometheus.yml")
	moved := strings.NewReplacer("127.0.0.1:9464", strings.Split(e.URL(), "/")[2], "127.0.0.1:19091", gatewayAddress, "15s", "1s")
	check(t, os.WriteFile(config, []byte(moved.Replace(stackFile(t, "prometheus.yml"))), 0o600))
	prometheus := startService(t, prometheusPath, "--config.file="+config, "--storage.tsdb.path=data")

	for _, expression := range dashboardQueries(t) {
		eventually(t, func() error {
			_, err := query(prometheus, expression)
			return err
		})
	}
	for expression, want := range map[string]float64{
		`benchgraph_throughput_qps{job="benchgraph", query="expansion_1"}`:      run.Measurements[1].Metrics[results.QPS].Mean,
		fmt.Sprintf(`benchgraph_live_throughput_qps{query=%q}`, plain(hostile)): 25,
		`absent(benchgraph_throughput_qps{query="replaced"})`:                   1,
	} {
		// A scrape that takes over a second hides its series until the next one.
		var got []string
		eventually(t, func() (err error) {
			got, err = query(prometheus, expression)
			return err
		})
		if !slices.Equal(got, []string{fmt.Sprint(want)}) {
			t.Errorf("%s = %v, want %v", expression, got, want)
		}
	}
}
