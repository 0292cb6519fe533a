// Package jvm reads the counters of a HotSpot virtual machine on this Linux machine, and gives it diagnostic commands.
// It needs none of the JDK's tools, and reaches a machine in a container through /proc.
package jvm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/benchgraph/benchgraph/internal/pause"
)

// A JVM is a running virtual machine.
type JVM struct {
	pid int
	// innerPID is its id as it knows it, which differs in a container.
	innerPID string
	// counterFile is empty if it was told to keep none.
	counterFile string
	catchesQuit bool
}

var (
	counterMapping = regexp.MustCompile(`(?m)/hsperfdata_[^/\n]*/\d+$`)
	innerPIDLine   = regexp.MustCompile(`(?m)^NSpid:.*\s(\d+)$`)
	caughtLine     = regexp.MustCompile(`(?m)^SigCgt:\s*\w*(\w)$`)
)

// Open returns nil for a process that is no JVM, or that this user cannot look into.
func Open(pid int) *JVM {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	inner, caught := innerPIDLine.FindSubmatch(status), caughtLine.FindSubmatch(status)
	if !bytes.Contains(maps, []byte("/libjvm.so")) || inner == nil || caught == nil {
		return nil
	}
	firstSignals, _ := strconv.ParseUint(string(caught[1]), 16, 8)
	j := &JVM{pid: pid, innerPID: string(inner[1]), catchesQuit: firstSignals&(1<<(syscall.SIGQUIT-1)) != 0}
	// The mapping's path may start at another root, but the file is always in /tmp.
	if mapping := counterMapping.Find(maps); mapping != nil {
		j.counterFile = j.Path("/tmp" + string(mapping))
	}
	return j
}

// Path is how this process reaches one of the JVM's absolute paths.
func (j *JVM) Path(own string) string { return fmt.Sprintf("/proc/%d/root%s", j.pid, own) }

func (j *JVM) socket() string { return j.Path("/tmp/.java_pid" + j.innerPID) }

// RemoveFiles deletes what a JVM that is killed would leave in the system's temporary folder.
func (j *JVM) RemoveFiles() {
	_ = os.Remove(j.socket())
	_ = os.Remove(j.counterFile)
}

// Command runs a diagnostic command, as jcmd does, and returns what it printed.
func (j *JVM) Command(ctx context.Context, command string) (string, error) {
	conn, err := j.attach(ctx)
	if err != nil {
		return "", fmt.Errorf("attach to the JVM: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// A request is the protocol's version, an operation and three arguments.
	if _, err := io.WriteString(conn, "1\x00jcmd\x00"+command+"\x00\x00\x00"); err != nil {
		return "", err
	}
	reply, err := io.ReadAll(conn)
	code, output, _ := strings.Cut(string(reply), "\n")
	if err == nil && code != "0" {
		err = fmt.Errorf("the JVM refused %s: %s", strings.Fields(command)[0], strings.TrimSpace(output))
	}
	return output, err
}

// attach has the JVM open its socket, which it does on SIGQUIT if a file asks for that.
func (j *JVM) attach(ctx context.Context) (net.Conn, error) {
	conn, err := net.Dial("unix", j.socket())
	if err == nil || !j.catchesQuit {
		return conn, err
	}
	request := j.Path("/tmp/.attach_pid" + j.innerPID)
	file, err := os.OpenFile(request, os.O_CREATE|os.O_WRONLY|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	defer os.Remove(request)
	if err := errors.Join(file.Close(), syscall.Kill(j.pid, syscall.SIGQUIT)); err != nil {
		return nil, err
	}
	// A JVM that forbids attaching would answer each further signal with a dump of its threads.
	j.catchesQuit = false
	ctx, cancel := context.WithTimeoutCause(ctx, 10*time.Second, errors.New("it opened no socket"))
	defer cancel()
	for {
		if conn, err := net.Dial("unix", j.socket()); err == nil {
			return conn, nil
		}
		if err := pause.For(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// A Heap is what survived a full collection.
type Heap struct {
	Bytes int64
	// Objects counts the instances of each class.
	Objects map[string]int64
}

// LiveHeap stops the JVM for a full collection.
func (j *JVM) LiveHeap(ctx context.Context) (Heap, error) {
	const attempts = 5
	for range attempts {
		before, _ := j.Counters()
		histogram, err := j.Command(ctx, "GC.class_histogram")
		if err != nil {
			return Heap{}, err
		}
		// While native code holds an array, the JVM skips the collection and counts the garbage too.
		after, _ := j.Counters()
		if full, counted := after[fullCollections]; !counted || full > before[fullCollections] {
			return parseHistogram(histogram)
		}
	}
	return Heap{}, errors.New("the JVM would not collect its garbage")
}

func parseHistogram(histogram string) (Heap, error) {
	heap := Heap{Objects: map[string]int64{}}
	for lines := bufio.NewScanner(strings.NewReader(histogram)); lines.Scan(); {
		switch fields := strings.Fields(lines.Text()); {
		case len(fields) == 3 && fields[0] == "Total":
			heap.Bytes, _ = strconv.ParseInt(fields[2], 10, 64)
		case len(fields) >= 4:
			instances, _ := strconv.ParseInt(fields[1], 10, 64)
			heap.Objects[fields[3]] += instances
		}
	}
	if heap.Bytes <= 0 {
		return Heap{}, errors.New("the JVM's histogram of its heap has no total")
	}
	return heap, nil
}
