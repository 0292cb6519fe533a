package remote

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/benchgraph/benchgraph/internal/pause"
)

// explainTimeout is how long Kubernetes has to notice what became of a pod.
const explainTimeout = 30 * time.Second

// A podLink is attached to a pod, as kubectl attach would be. Unlike a log, that stream is neither rotated nor cut into lines.
type podLink struct {
	pipes
	job *indexedJob
	pod string
}

func (j *indexedJob) attach(pod string) link {
	// client-go would log every closed stream to standard error.
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	stdin, messages := io.Pipe()
	answers, stdout := io.Pipe()
	go func() {
		executor, err := j.executor(pod)
		if err == nil {
			err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: stdout})
		}
		_ = stdout.CloseWithError(err)
		_ = stdin.Close()
	}()
	return &podLink{job: j, pod: pod, pipes: pipes{answers, messages, func() { _ = messages.Close(); cancel() }}}
}

// executor tries WebSocket and then SPDY, as kubectl does.
func (k *cluster) executor(pod string) (remotecommand.Executor, error) {
	url := k.core.Post().Namespace(k.Namespace).Resource("pods").Name(pod).SubResource("attach").
		Param("container", containerName).Param("stdin", "true").Param("stdout", "true").URL()
	websocket, err := remotecommand.NewWebSocketExecutor(k.rest, "GET", url.String())
	if err != nil {
		return nil, err
	}
	spdy, err := remotecommand.NewSPDYExecutor(k.rest, "POST", url)
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(websocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
}

func (p *podLink) name() string { return "pod " + p.pod }

func (p *podLink) explain() string {
	ctx, cancel := context.WithTimeout(context.Background(), explainTimeout)
	defer cancel()
	for {
		var pod corev1.Pod
		err := p.job.call(p.job.core, "GET", "pods").Name(p.pod).Do(ctx).Into(&pod)
		reason := ending(&pod)
		if apierrors.IsNotFound(err) {
			reason = deleted + " or evicted"
		}
		// The end of a pod ends the Job too, which is no news.
		if failure := p.job.failure(ctx); strings.HasPrefix(reason, deleted) && failure != "" && !strings.Contains(failure, "BackoffLimitExceeded") {
			reason += ": " + failure
		}
		if reason != "" || pause.For(ctx, pollInterval) != nil {
			return reason
		}
	}
}

const deleted = "was deleted"

func statusOf(pod *corev1.Pod) corev1.ContainerState {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == containerName {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

func isRunning(pod *corev1.Pod) bool { return statusOf(pod).Running != nil }

// countRunning fails on a pod that never will.
func countRunning(pods []corev1.Pod) (running int, err error) {
	permanent := []string{"ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}
	for i := range pods {
		pod := &pods[i]
		if reason := ending(pod); reason != "" {
			return 0, fmt.Errorf("pod %s %s", pod.Name, reason)
		}
		if waiting := statusOf(pod).Waiting; waiting != nil && slices.Contains(permanent, waiting.Reason) {
			return 0, fmt.Errorf("pod %s cannot start: %s", pod.Name, waitingFor(pod))
		}
		if isRunning(pod) {
			running++
		}
	}
	return running, nil
}

// ending says how a pod ended or is ending, and is empty for one that goes on.
func ending(pod *corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue {
			return "was evicted: " + phrase(c.Reason, c.Message)
		}
	}
	switch end := statusOf(pod).Terminated; {
	case pod.DeletionTimestamp != nil:
		return deleted
	case pod.Status.Reason != "":
		return "failed: " + phrase(pod.Status.Reason, pod.Status.Message)
	case end != nil:
		return fmt.Sprintf("ended with exit code %d: %s", end.ExitCode, phrase(end.Reason, logTail(end.Message)))
	case pod.Status.Phase == corev1.PodFailed:
		return "failed"
	}
	return ""
}

func waitingFor(pod *corev1.Pod) string {
	if waiting := statusOf(pod).Waiting; waiting != nil {
		return phrase(waiting.Reason, waiting.Message)
	}
	for _, c := range pod.Status.Conditions {
		if c.Status == corev1.ConditionFalse {
			return phrase(cmp.Or(c.Reason, "not "+string(c.Type)), c.Message)
		}
	}
	return string(pod.Status.Phase)
}

func phrase(reason, message string) string {
	if message == "" {
		return reason
	}
	return reason + ": " + message
}

// logTail is the end of a client's log without the protocol's messages, the first of which may be cut.
func logTail(log string) string {
	var lines []string
	for line := range strings.Lines(log) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasSuffix(line, "}") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
