package bench

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/benchgraph/benchgraph/results"
)

// describeHost records what the system will tell. A field that it won't stays empty.
func describeHost(ctx context.Context) results.Host {
	h := results.Host{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()}
	h.Name, _ = os.Hostname()
	h.Kernel, _ = host.KernelVersionWithContext(ctx)
	if platform, _, version, err := host.PlatformInformationWithContext(ctx); err == nil && platform != "" {
		h.OS += " (" + strings.TrimSpace(platform+" "+version) + ")"
	}
	if cpus, err := cpu.InfoWithContext(ctx); err == nil && len(cpus) > 0 {
		h.CPU = cpus[0].ModelName
	}
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		h.RAM = int64(memory.Total)
	}
	if governor, err := os.ReadFile("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"); err == nil {
		h.Governor = strings.TrimSpace(string(governor))
	}
	return h
}

// commitOf returns the commit of the checkout that a server was built in, or else that of the working directory.
func commitOf(ctx context.Context, target Target) results.Git {
	if binary := target.Config.Binary; binary != "" {
		if git, ok := describeCommit(ctx, filepath.Dir(binary)); ok {
			return git
		}
	}
	git, _ := describeCommit(ctx, ".")
	return git
}

// describeCommit returns the commit that is checked out in dir, and false outside a repository.
func describeCommit(ctx context.Context, dir string) (results.Git, bool) {
	git := func(args ...string) string {
		// Without the option, `git status` would write to the user's index.
		out, _ := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...).Output()
		return strings.TrimSpace(string(out))
	}
	commit, when, ok := strings.Cut(git("log", "-1", "--no-show-signature", "--format=%H %cI"), " ")
	if !ok {
		return results.Git{}, false
	}
	g := results.Git{
		Commit: commit,
		Branch: git("branch", "--show-current"),
		Dirty:  git("status", "--porcelain", "--untracked-files=no") != "",
	}
	g.Time, _ = time.Parse(time.RFC3339, when)
	if git("rev-parse", "--is-shallow-repository") == "false" {
		g.Depth, _ = strconv.Atoi(git("rev-list", "--count", "HEAD"))
	}
	return g, true
}

// freeRAM is what further servers can take, within the limit of a container that benchgraph runs in.
func freeRAM() int64 {
	free := int64(math.MaxInt64)
	if memory, err := mem.VirtualMemory(); err == nil {
		free = int64(memory.Available)
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(path)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			free = min(free, limit)
		}
	}
	return free
}
