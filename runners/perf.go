package runners

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/results"
)

// A perf profiles a native program with Linux's tool of that name.
type perf struct {
	server    *Server
	frequency int
	// data lies in the server's home, and goes with it.
	data    string
	tool    *Tool
	control *os.File
}

func newPerf(s *Server, frequency int) (Profiler, error) {
	if _, err := exec.LookPath("perf"); err != nil {
		return nil, errors.New("it needs Linux's perf: install linux-perf on Debian, linux-tools-generic on Ubuntu or perf on Fedora")
	}
	return &perf{server: s, frequency: frequency, data: filepath.Join(s.Home, "perf.data")}, nil
}

// command keeps perf from the user's configuration, and from fetching debug files.
func (p *perf) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "perf", append([]string{"--buildid-dir", filepath.Join(p.server.Home, "perf-builds")}, args...)...)
	cmd.Env = append(os.Environ(), "PERF_CONFIG=/dev/null", "DEBUGINFOD_URLS=")
	return cmd
}

func (p *perf) Start(ctx context.Context) error {
	var pids []string
	for _, pid := range p.server.pids() {
		pids = append(pids, strconv.Itoa(pid))
	}
	// Unwinding by DWARF needs no frame pointers, which optimised builds lack.
	args := []string{
		"record", "--pid", strings.Join(pids, ","), "--output", p.data, "--freq", strconv.Itoa(p.frequency), "--call-graph", "dwarf,16384",
		"--no-buildid", "--no-buildid-cache", "--no-bpf-event", "--delay", "-1", "--control", "fd:3,4", "--event", "cpu-clock",
	}
	if os.Geteuid() != 0 {
		args[len(args)-1] += ":u"
		args = append(args, "--user-callchains")
	}
	orders, control, err := os.Pipe()
	if err != nil {
		return err
	}
	p.control = control
	answers, acknowledge, err := os.Pipe()
	if err != nil {
		return errors.Join(err, orders.Close())
	}
	defer answers.Close()
	cmd := p.command(context.WithoutCancel(ctx), args...)
	cmd.ExtraFiles = []*os.File{orders, acknowledge}
	if p.tool, err = startTool(cmd); err != nil {
		return err
	}
	_, _ = control.WriteString("enable\n") // the answer tells
	_ = answers.SetReadDeadline(time.Now().Add(time.Minute))
	defer context.AfterFunc(ctx, func() { _ = answers.Close() })()
	if _, err := bufio.NewReader(answers).ReadString('\n'); err != nil {
		if strings.Contains(p.tool.output(), "perf_event_paranoid") {
			return errors.New("the kernel does not let this user watch the server: run as root, or set kernel.perf_event_paranoid to 2 or less")
		}
		return WithLog(errors.New("perf did not start"), p.tool.output())
	}
	return nil
}

func (p *perf) Stop(context.Context) {
	if p.tool != nil {
		p.tool.Interrupt()
	}
}

func (p *perf) Collect(ctx context.Context) (*results.Profile, error) {
	defer p.control.Close()
	defer os.Remove(p.data)
	if p.tool == nil {
		return nil, errors.New("perf did not start")
	}
	if output, err := p.tool.Wait(ctx); err != nil {
		return nil, WithLog(fmt.Errorf("perf record: %w", err), output)
	}
	var complaints tail
	script := p.command(ctx, "script", "--input", p.data, "--no-inline", "--no-demangle", "--fields", profile.PerfFields)
	script.Stderr = &complaints
	text, err := script.StdoutPipe()
	if err == nil {
		err = script.Start()
	}
	if err != nil {
		return nil, err
	}
	binary, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", p.server.pids()[0]))
	stacks, err := profile.FromPerf(text, binary)
	_ = text.Close()
	if err := errors.Join(err, script.Wait()); err != nil {
		return nil, WithLog(fmt.Errorf("perf script: %w", err), complaints.output())
	}
	return &results.Profile{Tool: "perf", Stacks: stacks}, nil
}
