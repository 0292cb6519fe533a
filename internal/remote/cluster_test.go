package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func configFor(cluster testbed.Cluster, replicas int) Config {
	return Config{
		On: Kubernetes, Kubeconfig: cluster.Kubeconfig, Image: cluster.Image, Replicas: replicas,
		Requests: map[string]string{"cpu": "10m", "memory": "16Mi"},
	}
}

// onCluster returns a Config for a new namespace of the private cluster, which enforces the restricted Pod Security Standard.
func onCluster(t *testing.T, replicas int) Config {
	t.Helper()
	c := configFor(testbed.Kubernetes(t), replicas)
	t.Parallel()
	c.Namespace = newName()
	kubectl(t, c, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: "+c.Namespace+
		", labels: {pod-security.kubernetes.io/enforce: restricted}}}", "create", "-f", "-")
	return c
}

func kubectl(t *testing.T, c Config, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command("kubectl", append([]string{"--kubeconfig", testbed.Kubernetes(t).Kubeconfig, "--namespace", c.Namespace}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func connect(t *testing.T, c Config) *cluster {
	t.Helper()
	k, err := openCluster(t.Context(), c, progress.Discard{})
	must(t, err)
	return k
}

// awaitEmpty waits until the namespace has no Job, pod or Secret.
func awaitEmpty(t *testing.T, c Config) {
	t.Helper()
	k := connect(t, c)
	eventually(t, "the namespace is empty", func() bool {
		return count(t, k, "jobs")+count(t, k, "pods")+count(t, k, "secrets") == 0
	})
}

func count(t *testing.T, k *cluster, resource string) int {
	t.Helper()
	group := k.core
	if resource == "jobs" {
		group = k.batch
	}
	body, err := k.call(group, "GET", resource).DoRaw(t.Context())
	must(t, err)
	var list struct{ Items []json.RawMessage }
	must(t, json.Unmarshal(body, &list))
	return len(list.Items)
}

// asDocumentedRole makes c a user who has the Role of the manual and nothing else.
func asDocumentedRole(t *testing.T, c Config) Config {
	t.Helper()
	manual, err := os.ReadFile("../../docs/distributed.md")
	must(t, err)
	kubectl(t, c, string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(manual)[1]), "create", "-f", "-")
	kubectl(t, c, "", "create", "rolebinding", "tester", "--role", "benchgraph", "--user", "tester")
	c = asTester(t, c)
	eventually(t, "the Role is in force", func() bool {
		_, err := Open(t.Context(), c, progress.Discard{})
		return err == nil
	})
	return c
}

func asTester(t *testing.T, c Config) Config {
	t.Helper()
	admin, err := os.ReadFile(c.Kubeconfig)
	must(t, err)
	c.Kubeconfig = writeKubeconfig(t, strings.Replace(string(admin), "user: {", "user: {as: tester, ", 1))
	return c
}

// A tappedLink keeps what the client said.
type tappedLink struct {
	link
	said bytes.Buffer
}

func (l *tappedLink) Read(p []byte) (int, error) { return io.TeeReader(l.link, &l.said).Read(p) }

// samples are the latencies of the link's first result, in seconds, straight from its histogram.
func (l *tappedLink) samples(t *testing.T) (samples []float64) {
	t.Helper()
	var m wire.Message
	for decoder := json.NewDecoder(&l.said); m.Kind != wire.Result; {
		must(t, decoder.Decode(&m))
	}
	histogram, err := hdr.Decode([]byte(m.Summary.Latency.Histogram))
	must(t, err)
	for _, bar := range histogram.Distribution() {
		samples = append(samples, slices.Repeat([]float64{float64(bar.To) / 1e9}, int(bar.Count))...)
	}
	return samples
}

func TestThreePodsLoadNeo4j(t *testing.T) {
	c := onCluster(t, 3)
	server, stop, err := testbed.StartEmpty(t.Context(), testbed.Neo4jConfig())
	must(t, err)
	defer func() { must(t, stop()) }()
	uri := testbed.Relay(t, testbed.Kubernetes(t).Gateway, server.Endpoint.URI)

	j := &indexedJob{cluster: connect(t, asDocumentedRole(t, c)), name: newName(), created: time.Now()}
	lease, endLease := context.WithCancel(t.Context())
	j.stopRenewing = endLease
	links, err := j.start(t.Context(), lease, "")
	must(t, err)
	var taps []*tappedLink
	for i, l := range links {
		taps = append(taps, &tappedLink{link: l})
		links[i] = taps[i]
	}
	fleet, err := assemble(t.Context(), links, uri, "", j.remove)
	must(t, err)

	const entries = 1501
	create := querygen.Query{Name: "create", Writes: true, Statements: []string{"CREATE (:Entry {n: $n})"}, Params: querygen.Params{"n": {Sequence: []int64{1}}}}
	job := load.Job{Endpoint: server.Endpoint, Pool: querygen.Isolated(1, create, entries), Options: load.Options{Workers: 6}}
	began := time.Now()
	summary, err := fleet.Run(t.Context(), job, load.Hooks{})
	must(t, err)
	took := time.Since(began)
	must(t, fleet.Close())

	found, err := database.Value[[]any](t.Context(), server.Conn(), "MATCH (e:Entry) RETURN [count(e), count(DISTINCT e.n), max(e.n)]")
	must(t, err)
	equal(t, found, []any{int64(entries), int64(entries), int64(entries)})
	equal(t, []int64{summary.Successes, summary.Failures, summary.Latency.Count, int64(summary.Workers)}, []int64{entries, 0, entries, 6})

	pooled := slices.Sorted(slices.Values(slices.Concat(taps[0].samples(t), taps[1].samples(t), taps[2].samples(t))))
	equal(t, len(pooled), entries)
	for share, merged := range map[float64]*float64{0.5: summary.Latency.P50, 0.9: summary.Latency.P90, 0.99: summary.Latency.P99} {
		if want := pooled[int(math.Ceil(share*entries))-1]; math.Abs(*merged-want) > want/500 {
			t.Errorf("quantile %g is %g, and that of the pooled samples %g", share, *merged, want)
		}
	}
	// BenchmarkStartSkew holds the target.
	if summary.StartSkew <= 0 || summary.StartSkew > took.Seconds() || summary.StartSkewError <= 0 {
		t.Errorf("start skew %g ± %g s", summary.StartSkew, summary.StartSkewError)
	}
	awaitEmpty(t, c)
}

// startPods returns a fleet, and an endless job for it on a stand-in that wants a password.
func startPods(t *testing.T, k *cluster) (*Fleet, load.Job) {
	t.Helper()
	job := endless(standInAt(t, testbed.Kubernetes(t).Gateway))
	fleet, err := k.launch(t.Context(), Server{Endpoint: job.Endpoint})
	must(t, err)
	return fleet, job
}

func TestLostPodFailsTheRun(t *testing.T) {
	t.Parallel()
	for want, lose := range map[string]func(t *testing.T, c Config, pod string){
		"was deleted": func(t *testing.T, c Config, pod string) { kubectl(t, c, "", "delete", "pod", pod, "--wait=false") },
		"was evicted: EvictionByEvictionAPI": func(t *testing.T, c Config, pod string) {
			// The reason goes with the pod, which a finalizer keeps however slow this machine is.
			kubectl(t, c, "", "patch", "pod", pod, "--patch", `{"metadata": {"finalizers": ["benchgraph.test/keep"]}}`)
			kubectl(t, c, `{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "`+pod+`"}}`,
				"create", "--raw", "/api/v1/namespaces/"+c.Namespace+"/pods/"+pod+"/eviction", "-f", "-")
		},
	} {
		t.Run(want, func(t *testing.T) {
			c := onCluster(t, 2)
			fleet, job := startPods(t, connect(t, c))
			pod := fleet.clients[1].link.(*podLink).pod
			summary, err := fleet.Run(t.Context(), job, onFirstTick(func() { lose(t, c, pod) }))
			fails(t, err, fault.ExitRun, "pod "+pod+" "+want)
			equal(t, summary == nil, true)
			eventually(t, "the Job has failed", func() bool { return fleet.clients[0].link.(*podLink).job.failure(t.Context()) != "" })
			var created int
			eventually(t, "the pods' creation is among the events", func() bool {
				created = strings.Count(kubectl(t, c, "", "get", "events"), "SuccessfulCreate")
				return created >= 2
			})
			equal(t, created, 2)
			must(t, fleet.Close())
		})
	}
}

func TestFailedPodIsQuoted(t *testing.T) {
	fleet, job := startPods(t, connect(t, onCluster(t, 1)))
	_, err := fleet.Run(t.Context(), job, onFirstTick(func() { must(t, fleet.clients[0].send(wire.Message{Kind: "nonsense"})) }))
	fails(t, err, fault.ExitRun, `ended with exit code 2: Error: boltclient: benchgraph sent an unexpected "nonsense" message`)
	must(t, fleet.Close())
}

func TestPodsThatCannotStart(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*Config){
		"didn't match Pod's node affinity/selector": func(c *Config) {
			c.NodeSelector, c.StartTimeout = map[string]string{"pool": "none"}, 5*time.Second
		},
		"InvalidImageName": func(c *Config) { c.Image = "Not::An:Image" },
	} {
		t.Run(want, func(t *testing.T) {
			c := onCluster(t, 1)
			spoil(&c)
			var err error
			eventually(t, "the scheduler saw the pod in time", func() bool {
				_, err = connect(t, c).launch(t.Context(), Server{Endpoint: database.Endpoint{Password: password}})
				return !regexp.MustCompile("(has not created its pods|: Pending)$").MatchString(fmt.Sprint(err))
			})
			fails(t, err, fault.ExitRun, want)
			awaitEmpty(t, c)
		})
	}
}

func TestRefusalComesBeforeAnythingRuns(t *testing.T) {
	c := onCluster(t, 1)
	_, err := Open(t.Context(), asTester(t, c), progress.Discard{})
	fails(t, err, fault.ExitInput, `cannot create resource "jobs"`)
	c.Namespace = "absent"
	_, err = Open(t.Context(), c, progress.Discard{})
	fails(t, err, fault.ExitInput, `namespaces "absent" not found`)
}

func TestInterruptKeepsTheSummaryAndLeavesNothing(t *testing.T) {
	c := onCluster(t, 2)
	fleet, job := startPods(t, connect(t, asDocumentedRole(t, c)))
	ctx, interrupt := context.WithCancel(t.Context())
	summary, err := fleet.Run(ctx, job, onFirstTick(interrupt))
	fails(t, err, fault.ExitRun, "canceled")
	equal(t, summary.Successes > 0 && summary.Failures == 0, true)

	pod := fleet.clients[0].link.(*podLink).pod
	if seen := kubectl(t, c, "", "get", "jobs,pods", "-o", "yaml") + kubectl(t, c, "", "logs", pod); strings.Contains(seen, password) {
		t.Errorf("the password is outside the Secret:\n%s", seen)
	}
	must(t, fleet.Close())
	awaitEmpty(t, c)
}

func TestLongMessagesSurviveTheTrip(t *testing.T) {
	fleet, job := startPods(t, connect(t, onCluster(t, 1)))
	defer func() { must(t, fleet.Close()) }()
	// The name of a query in a mix goes there and back. It is longer than a Secret, and than this cluster's logs before they are rotated.
	queries := job.Pool.Parts[0].Queries
	long := queries[0]
	long.Name = strings.Repeat("0123456789", 2<<20/10)
	job.Pool.Parts[0].Queries, job.Options = []querygen.Query{queries[0], long}, load.Options{Workers: 1}
	summary, err := fleet.Run(t.Context(), job, load.Hooks{})
	must(t, err)
	equal(t, slices.ContainsFunc(summary.Queries, func(q results.QueryTally) bool { return q.Name == long.Name }), true)
}

// orphan is the process that TestKillLeavesNothing kills. It has one Job that runs and one that never will.
func orphan(config, uri string) error {
	var c Config
	if err := json.Unmarshal([]byte(config), &c); err != nil {
		return err
	}
	ctx := context.Background()
	k, err := openCluster(ctx, c, progress.Discard{})
	if err != nil {
		return err
	}
	k.life.retention = time.Second
	job := endless(database.Endpoint{URI: uri, User: user, Password: password})
	fleet, err := k.launch(ctx, Server{Endpoint: job.Endpoint})
	if err != nil {
		return err
	}
	stuck := *k
	stuck.NodeSelector, stuck.life.lease = map[string]string{"pool": "none"}, 8*time.Second
	go func() { _, _ = stuck.launch(ctx, Server{Endpoint: job.Endpoint}) }()
	_, err = fleet.Run(ctx, job, onFirstTick(func() { fmt.Println("loading") }))
	return err
}

func TestKillLeavesNothing(t *testing.T) {
	c := onCluster(t, 1)
	config, err := json.Marshal(c)
	must(t, err)
	child := exec.CommandContext(t.Context(), os.Args[0], "orphan", string(config), standInAt(t, testbed.Kubernetes(t).Gateway).URI)
	child.Stderr = os.Stderr
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	k := connect(t, c)
	eventually(t, "both Jobs have their Secret", func() bool { return count(t, k, "secrets") == 2 })
	must(t, child.Process.Kill())
	_ = child.Wait()
	awaitEmpty(t, c)
	// One Job ended because its pod saw the connection close, and the other at its deadline.
	eventually(t, "both Jobs told how they ended", func() bool {
		events := kubectl(t, c, "", "get", "events")
		return strings.Contains(events, "Job completed") && strings.Count(events, "DeadlineExceeded") == 1
	})
}

func TestLeaseOutlastsItsFirstDeadline(t *testing.T) {
	c := onCluster(t, 1)
	c.NodeSelector, c.StartTimeout = map[string]string{"pool": "none"}, 16*time.Second
	k := connect(t, c)
	k.life.lease = 10 * time.Second
	_, err := k.launch(t.Context(), Server{})
	fails(t, err, fault.ExitRun, "0 of 1 pods ran after 16s")
}

// BenchmarkStartSkew reports the skew of three pods, whose target is 50 ms:
//
//	scripts/with-kubernetes go test ./internal/remote -run - -bench StartSkew -benchtime 50x
func BenchmarkStartSkew(b *testing.B) {
	launcher, err := Open(b.Context(), configFor(testbed.Kubernetes(b), 3), progress.Discard{})
	must(b, err)
	job := endless(standInAt(b, testbed.Kubernetes(b).Gateway))
	job.Options = load.Options{Workers: 3}
	began := time.Now()
	fleet, err := launcher.Start(b.Context(), Server{Endpoint: job.Endpoint})
	must(b, err)
	defer func() { must(b, fleet.Close()) }()
	startUp := time.Since(began)
	var skews, doubts []float64
	for b.Loop() {
		summary, err := fleet.Run(b.Context(), job, load.Hooks{})
		must(b, err)
		skews, doubts = append(skews, summary.StartSkew*1e3), append(doubts, summary.StartSkewError*1e3)
	}
	slices.Sort(skews)
	b.ReportMetric(skews[len(skews)/2], "median-skew-ms")
	b.ReportMetric(slices.Max(skews), "max-skew-ms")
	b.ReportMetric(slices.Max(doubts), "max-error-ms")
	b.ReportMetric(startUp.Seconds(), "start-up-s")
}
