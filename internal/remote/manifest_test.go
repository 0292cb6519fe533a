package remote

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/results"
)

func writeKubeconfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

const twoContexts = `
current-context: a
clusters: [{name: c, cluster: {server: "https://cluster.invalid"}}]
contexts: [{name: a, context: {cluster: c, namespace: of-a}}, {name: b, context: {cluster: c, namespace: of-b}}]
`

func manifests(t *testing.T, c Config, withPassword bool) (job batchv1.Job, rest []string) {
	t.Helper()
	var text strings.Builder
	must(t, c.WriteManifests(&text, withPassword))
	documents := strings.Split(text.String(), "---\n")[1:]
	must(t, yaml.UnmarshalStrict([]byte(documents[0]), &job))
	return job, documents[1:]
}

func TestManifestsCarryTheConfig(t *testing.T) {
	job, rest := manifests(t, Config{
		On: Kubernetes, Image: "image:1", Replicas: 3, Kubeconfig: writeKubeconfig(t, twoContexts),
		Requests: map[string]string{"cpu": "500m"}, NodeSelector: map[string]string{"pool": "a: b\n"},
	}, true)
	spec, pod := job.Spec, job.Spec.Template.Spec
	equal(t, *spec.CompletionMode, batchv1.IndexedCompletion)
	equal(t, []int32{*spec.Completions, *spec.Parallelism, *spec.BackoffLimit, *spec.TTLSecondsAfterFinished}, []int32{3, 3, 0, 60})
	equal(t, *spec.ActiveDeadlineSeconds, 120)
	equal(t, pod.NodeSelector, map[string]string{"pool": "a: b\n"})
	container := pod.Containers[0]
	equal(t, []string{container.Image, container.Resources.Requests.Cpu().String(), container.Resources.Requests.Memory().String()},
		[]string{"image:1", "500m", "256Mi"})

	var secret corev1.Secret
	must(t, yaml.UnmarshalStrict([]byte(rest[0]), &secret))
	equal(t, secret.OwnerReferences[0].Name, job.Name)
	equal(t, container.Env[0].ValueFrom.SecretKeyRef.Name, secret.Name)
}

func TestNamespaceFollowsKubectl(t *testing.T) {
	t.Setenv("KUBECONFIG", writeKubeconfig(t, twoContexts))
	for want, c := range map[string]Config{"of-a": {}, "of-b": {Context: "b"}, "given": {Context: "b", Namespace: "given"}} {
		job, secrets := manifests(t, c, false)
		equal(t, job.Namespace, want)
		equal(t, len(secrets), 0)
	}
}

func TestBadKubeconfigIsBadInput(t *testing.T) {
	for want, c := range map[string]Config{
		"no such file":     {Kubeconfig: filepath.Join(t.TempDir(), "absent")},
		"error loading":    {Kubeconfig: writeKubeconfig(t, "[")},
		`"missing"`:        {Kubeconfig: writeKubeconfig(t, twoContexts), Context: "missing"},
		"found no cluster": {Kubeconfig: writeKubeconfig(t, "")},
	} {
		t.Setenv("KUBERNETES_SERVICE_HOST", "")
		c.On = Kubernetes
		_, err := Open(t.Context(), c, progress.Discard{})
		fails(t, err, fault.ExitInput, want)
	}
}

func TestValidate(t *testing.T) {
	const uri = "bolt://graph.invalid"
	good := Config{On: Kubernetes, Image: "image", Replicas: 3}
	must(t, good.Validate(results.External, uri))
	must(t, Config{}.Validate(results.Native, ""))
	fails(t, good.Validate(results.Native, ""), fault.ExitInput, "--installation-type external")
	fails(t, Config{On: Docker}.Validate(results.External, uri), fault.ExitInput, "--installation-type docker")
	for _, local := range []string{"bolt://LocalHost:7687", "neo4j://127.0.0.2", "bolt://[::1]:7687", "bolt://0.0.0.0"} {
		fails(t, good.Validate(results.External, local), fault.ExitInput, "--load-uri")
		forwarded := good
		forwarded.URI = uri
		must(t, forwarded.Validate(results.External, local))
	}
	for want, spoil := range map[string]func(*Config){
		"--load-image":              func(c *Config) { c.Image = "" },
		"from 1 to 500":             func(c *Config) { c.Replicas = 501 },
		"--load-requests cpu=a":     func(c *Config) { c.Requests = map[string]string{"cpu": "a"} },
		"--load-node-selector a b=": func(c *Config) { c.NodeSelector = map[string]string{"a b": ""} },
		"cannot hold a user":        func(c *Config) { c.URI = "bolt://user:secret@graph.invalid" },
	} {
		c := good
		spoil(&c)
		fails(t, c.Validate(results.External, uri), fault.ExitInput, want)
	}
}
