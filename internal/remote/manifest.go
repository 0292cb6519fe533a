package remote

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
)

const (
	namePrefix    = "benchgraph-load-"
	containerName = "boltclient"
	passwordKey   = "password"
	instanceLabel = "app.kubernetes.io/instance"
	// nobody is the user that clients run as.
	nobody = 65532
)

// lifetimes bound what a killed benchgraph leaves behind.
type lifetimes struct {
	// lease is how far ahead benchgraph keeps a Job's deadline, and retention how long a Job stays once it has ended.
	lease, retention time.Duration
}

func defaultLifetimes() lifetimes { return lifetimes{lease: 2 * time.Minute, retention: time.Minute} }

// WriteManifests writes, as YAML, what each fleet would create on Kubernetes. It does not contact the cluster.
func (c Config) WriteManifests(w io.Writer, withPassword bool) error {
	// A dry run needs no kubeconfig. Without one, the namespace is left to kubectl.
	if namespace, _, err := c.kubeconfig().Namespace(); err == nil {
		c.Namespace = namespace
	}
	job, err := c.job(namePrefix+"xxxxxxxx", withPassword, defaultLifetimes())
	if err != nil {
		return err
	}
	objects := []any{job}
	if withPassword {
		objects = append(objects, secretOf(job, "(not shown)"))
	}
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "---\n%s", text); err != nil {
			return err
		}
	}
	return nil
}

func labelsOf(name string) map[string]string {
	return map[string]string{"app.kubernetes.io/name": containerName, "app.kubernetes.io/managed-by": "benchgraph", instanceLabel: name}
}

func (c Config) job(name string, withPassword bool, life lifetimes) (*batchv1.Job, error) {
	container, err := c.container()
	if withPassword {
		container.Env = []corev1.EnvVar{{Name: loadflags.PasswordVariable, ValueFrom: &corev1.EnvVarSource{
			SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: passwordKey},
		}}}
	}
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: c.Namespace, Labels: labelsOf(name)},
		Spec: batchv1.JobSpec{
			CompletionMode:          new(batchv1.IndexedCompletion),
			Completions:             new(int32(c.Clients())),
			Parallelism:             new(int32(c.Clients())),
			BackoffLimit:            new(int32(0)),
			ActiveDeadlineSeconds:   new(int64(life.lease.Seconds())),
			TTLSecondsAfterFinished: new(int32(life.retention.Seconds())),
			// Otherwise the Job deletes the other pods while a deleted one still runs, and one of those takes the blame.
			PodReplacementPolicy: new(batchv1.Failed),
			Template:             c.pod(name, container),
		},
	}, err
}

func (c Config) pod(name string, container corev1.Container) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      labelsOf(name),
			Annotations: map[string]string{"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"},
		},
		Spec: corev1.PodSpec{
			Containers:                    []corev1.Container{container},
			RestartPolicy:                 corev1.RestartPolicyNever,
			TerminationGracePeriodSeconds: new(int64(5)),
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			NodeSelector:                  c.NodeSelector,
			TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{
				MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
				LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{instanceLabel: name}},
			}},
		},
	}
}

// container meets the restricted Pod Security Standard. It has no limits, because throttling would show as latency.
func (c Config) container() (corev1.Container, error) {
	requests, err := c.requests()
	return corev1.Container{
		Name:  containerName,
		Image: c.Image,
		Args:  []string{"--" + wire.Flag},
		// The input ends with benchgraph's connection, and boltclient with its input.
		Stdin:                    true,
		StdinOnce:                true,
		Resources:                corev1.ResourceRequirements{Requests: requests},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot:             new(true),
			RunAsUser:                new(int64(nobody)),
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}, err
}

// secretOf returns the Secret that Kubernetes deletes together with the job.
func secretOf(job *batchv1.Job, password string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Name: job.Name, Namespace: job.Namespace, Labels: labelsOf(job.Name),
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: job.Name, UID: job.UID}},
		},
		Immutable:  new(true),
		StringData: map[string]string{passwordKey: password},
	}
}

func (c Config) requests() (corev1.ResourceList, error) {
	texts := map[string]string{"cpu": "1", "memory": "256Mi"}
	maps.Copy(texts, c.Requests)
	list := corev1.ResourceList{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		quantity, err := resource.ParseQuantity(texts[name])
		if err != nil || quantity.Sign() < 0 {
			return nil, fault.Input("--load-requests %s=%s: want a quantity, as in cpu=500m,memory=1Gi", name, texts[name])
		}
		list[corev1.ResourceName(name)] = quantity
	}
	return list, nil
}

func (c Config) checkSelector() error {
	for key, value := range c.NodeSelector {
		if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(faults) > 0 {
			return fault.Input("--load-node-selector %s=%s: %s", key, value, strings.Join(faults, "; "))
		}
	}
	return nil
}
