package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/benchgraph/benchgraph/internal/pause"
)

// DefaultStartTimeout leaves a cluster time to add a node and pull the image.
const DefaultStartTimeout = 5 * time.Minute

const (
	pollInterval = 250 * time.Millisecond
	// noteAfter is how long pods may take before the user is told what they wait for.
	noteAfter = 10 * time.Second
)

func newName() string { return namePrefix + strings.ToLower(rand.Text()[:8]) }

// An indexedJob is a Job that benchgraph created, and keeps alive by moving its deadline.
type indexedJob struct {
	*cluster
	name    string
	created time.Time

	stopRenewing context.CancelFunc
	renewing     sync.WaitGroup
}

func (k *cluster) launch(ctx context.Context, server Server) (*Fleet, error) {
	j := &indexedJob{cluster: k, name: newName(), created: time.Now()}
	// The lease must outlast an interrupt, after which the pods still report.
	lease, stop := context.WithCancel(context.WithoutCancel(ctx))
	j.stopRenewing = stop
	links, err := j.start(ctx, lease, server.Endpoint.Password)
	if err != nil {
		return nil, errors.Join(err, j.remove())
	}
	return assemble(ctx, links, cmp.Or(k.URI, server.Endpoint.URI), "", j.remove)
}

func (j *indexedJob) start(ctx, lease context.Context, password string) ([]link, error) {
	// A request that is given up halfway may still create the Job, and too late to be removed.
	if err := j.create(lease, password); err != nil {
		return nil, err
	}
	j.renewing.Go(func() { j.keepAlive(lease) })
	pods, err := j.awaitPods(ctx)
	if err != nil {
		return nil, err
	}
	links := make([]link, len(pods))
	for i := range pods {
		links[i] = j.attach(pods[i].Name)
	}
	return links, nil
}

// create makes the Job before the Secret, so that a password is never there without its owner.
func (j *indexedJob) create(ctx context.Context, password string) error {
	job, err := j.job(j.name, password != "", j.life)
	if err != nil {
		return err
	}
	if err := j.call(j.batch, "POST", "jobs").Body(job).Do(ctx).Into(job); err != nil {
		return j.refusal("create a Job", err)
	}
	if password != "" {
		if err := j.call(j.core, "POST", "secrets").Body(secretOf(job, password)).Do(ctx).Error(); err != nil {
			return j.refusal("create a Secret", err)
		}
	}
	// A missing permission must show now, not when the deadline ends a measurement.
	if err := j.renew(ctx); err != nil {
		return j.refusal("move a Job's deadline", err)
	}
	return nil
}

func (j *indexedJob) renew(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"spec":{"activeDeadlineSeconds":%.0f}}`, (time.Since(j.created) + j.life.lease).Seconds())
	return j.call(j.batch, "PATCH", "jobs").Name(j.name).SetHeader("Content-Type", string(types.MergePatchType)).Body(patch).Do(ctx).Error()
}

// keepAlive lets a renewal fail: several more come before the deadline, which explains itself.
func (j *indexedJob) keepAlive(ctx context.Context) {
	for pause.For(ctx, j.life.lease/6) == nil {
		_ = j.renew(ctx)
	}
}

func (j *indexedJob) remove() error {
	j.stopRenewing()
	j.renewing.Wait()
	err := j.call(j.batch, "DELETE", "jobs").Name(j.name).Param("propagationPolicy", "Background").Do(context.Background()).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("delete Job %s, which will expire by itself: %w", j.name, err)
	}
	return nil
}

// awaitPods returns the pods once all of them run.
func (j *indexedJob) awaitPods(ctx context.Context) ([]corev1.Pod, error) {
	task := j.progress.Begin(fmt.Sprintf("start %d pods", j.Clients()), 0, "")
	defer task.End()
	timeout, told := cmp.Or(j.StartTimeout, DefaultStartTimeout), false
	for {
		var list corev1.PodList
		if err := j.call(j.core, "GET", "pods").Param("labelSelector", instanceLabel+"="+j.name).Do(ctx).Into(&list); err != nil {
			return nil, cmp.Or(context.Cause(ctx), j.refusal("list pods", err))
		}
		running, err := countRunning(list.Items)
		if err != nil || running == j.Clients() {
			return list.Items, err
		}
		if reason := j.failure(ctx); reason != "" {
			return nil, fmt.Errorf("the pods did not start: %s", reason)
		}
		if waited := time.Since(j.created); waited > timeout {
			return nil, fmt.Errorf("%d of %d pods ran after %s (--load-timeout): %s", running, j.Clients(), timeout, j.waitReason(ctx, list.Items))
		} else if waited > noteAfter && !told {
			j.progress.Note("Waiting up to %s for pods: %s", timeout, j.waitReason(ctx, list.Items))
			told = true
		}
		if err := pause.For(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// failure says why Kubernetes gave the Job up, if it did.
func (j *indexedJob) failure(ctx context.Context) string {
	var job batchv1.Job
	if err := j.call(j.batch, "GET", "jobs").Name(j.name).Do(ctx).Into(&job); apierrors.IsNotFound(err) {
		return fmt.Sprintf("Job %s was deleted", j.name)
	}
	for _, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobFailed || c.Type == batchv1.JobFailureTarget) {
			return fmt.Sprintf("Job %s failed: %s", j.name, phrase(c.Reason, c.Message))
		}
	}
	return ""
}

// waitReason says what the pods wait for. A quota or a policy that keeps them from being created shows only in events.
func (j *indexedJob) waitReason(ctx context.Context, pods []corev1.Pod) string {
	for i := range pods {
		if pod := &pods[i]; !isRunning(pod) {
			return fmt.Sprintf("pod %s: %s", pod.Name, cmp.Or(j.lastWarning(ctx, pod.Name), waitingFor(pod)))
		}
	}
	return fmt.Sprintf("Job %s: %s", j.name, cmp.Or(j.lastWarning(ctx, j.name), "Kubernetes has not created its pods"))
}

// lastWarning is empty also for a user who may not list events.
func (j *indexedJob) lastWarning(ctx context.Context, object string) string {
	var events corev1.EventList
	_ = j.call(j.core, "GET", "events").Param("fieldSelector", "type=Warning,involvedObject.name="+object).Do(ctx).Into(&events)
	if len(events.Items) == 0 {
		return ""
	}
	last := events.Items[len(events.Items)-1]
	return phrase(last.Reason, last.Message)
}
