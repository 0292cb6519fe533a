package remote

import (
	"cmp"
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as in kubectl, for kubeconfigs with an auth-provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/version"
)

// requestTimeout bounds a request that a cluster or an engine should answer at once.
const requestTimeout = 30 * time.Second

// A cluster is one namespace of a Kubernetes cluster. It has plain REST clients for two API groups,
// because client-go's full set would be compiled, linked and initialised for every command.
type cluster struct {
	Config
	life        lifetimes
	progress    progress.Reporter
	rest        *rest.Config
	core, batch *rest.RESTClient
}

// kubeconfig follows kubectl: the named file, $KUBECONFIG, ~/.kube/config, and last the service account of a pod.
func (c Config) kubeconfig() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	// Migration would write into the user's ~/.kube.
	rules.ExplicitPath, rules.MigrationRules = c.Kubeconfig, nil
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context}
	overrides.Context.Namespace = c.Namespace
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

func openCluster(ctx context.Context, c Config, reporter progress.Reporter) (*cluster, error) {
	k := &cluster{Config: c, life: defaultLifetimes(), progress: reporter}
	if err := k.connect(); clientcmd.IsEmptyConfig(err) {
		return nil, fault.Input("--load-on kubernetes found no cluster: give --kubeconfig, or set KUBECONFIG")
	} else if err != nil {
		return nil, fault.Input("kubeconfig: %w", err)
	}
	job, err := k.job(newName(), false, k.life)
	if err != nil {
		return nil, err
	}
	if err := k.call(k.batch, "POST", "jobs").Param("dryRun", "All").Body(job).Do(ctx).Error(); err != nil {
		return nil, k.refusal("create a Job", err)
	}
	return k, nil
}

func (k *cluster) connect() (err error) {
	config := k.kubeconfig()
	if k.rest, err = config.ClientConfig(); err != nil {
		return err
	}
	if k.Namespace, _, err = config.Namespace(); err != nil {
		return err
	}
	k.rest.UserAgent, k.rest.QPS, k.rest.WarningHandler = "benchgraph/"+version.String(), -1, rest.NoWarnings{}
	scheme := runtime.NewScheme()
	if err := cmp.Or(corev1.AddToScheme(scheme), batchv1.AddToScheme(scheme)); err != nil {
		return err
	}
	client := func(path string, group schema.GroupVersion) (*rest.RESTClient, error) {
		config := rest.CopyConfig(k.rest)
		config.APIPath, config.GroupVersion = path, &group
		config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
		return rest.RESTClientFor(config)
	}
	if k.core, err = client("/api", corev1.SchemeGroupVersion); err != nil {
		return err
	}
	k.batch, err = client("/apis", batchv1.SchemeGroupVersion)
	return err
}

func (k *cluster) call(group *rest.RESTClient, verb, resource string) *rest.Request {
	return group.Verb(verb).Namespace(k.Namespace).Resource(resource).Timeout(requestTimeout)
}

// refusal blames the input for what the cluster understood and declined.
func (k *cluster) refusal(action string, err error) error {
	err = fmt.Errorf("%s in namespace %s of the cluster at %s: %w", action, k.Namespace, k.rest.Host, err)
	if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err) || apierrors.IsInvalid(err) {
		return fault.Input("%w", err)
	}
	return err
}
