package runners

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/docker/go-connections/nat"

	"github.com/benchgraph/benchgraph/internal/docker"
)

// A container is a process in Docker.
type container struct {
	tail
	engine            *docker.Engine
	id, name, network string
	// port is the server's within the container, and reachedAt its host and port for this machine.
	port      nat.Port
	reachedAt string
	// pid is that of its first process, as the engine's machine counts.
	pid   int
	forks bool

	done     chan struct{}
	result   error
	unfollow func()
	killOnce sync.Once
	killErr  error
}

func (c *container) ended() <-chan struct{} { return c.done }
func (c *container) outcome() error         { return c.result }

func (c *container) address() string { return c.reachedAt }

func (c *container) networkAddress() string { return net.JoinHostPort(c.name, c.port.Port()) }

func (c *container) start(ctx context.Context, direct bool) error {
	// Attached, the output arrives whatever the engine's log driver is.
	stream, err := c.engine.ContainerAttach(ctx, c.id, containers.AttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	if err = c.engine.ContainerStart(ctx, c.id, containers.StartOptions{}); err == nil {
		err = c.locate(ctx, direct)
	}
	if err != nil {
		stream.Close()
		return err
	}
	follow, cancel := context.WithCancel(context.Background())
	c.unfollow = func() { cancel(); stream.Close() }
	go func() {
		defer close(c.done)
		_, _ = stdcopy.StdCopy(&c.tail, &c.tail, stream.Reader)
		c.result = c.awaitExit(follow)
	}()
	return nil
}

// locate prefers the container's own address, because the published port leads through a proxy process.
func (c *container) locate(ctx context.Context, direct bool) error {
	found, err := c.engine.ContainerInspect(ctx, c.id)
	if err != nil {
		return err
	}
	c.pid = found.State.Pid
	if own := found.NetworkSettings.Networks[c.network]; direct && own != nil && own.IPAddress != "" {
		c.reachedAt = net.JoinHostPort(own.IPAddress, c.port.Port())
	} else if published := found.NetworkSettings.Ports[c.port]; len(published) > 0 {
		c.reachedAt = net.JoinHostPort(Loopback, published[0].HostPort)
	}
	return nil
}

func (c *container) awaitExit(ctx context.Context) error {
	exits, failures := c.engine.ContainerWait(ctx, c.id, containers.WaitConditionNotRunning)
	select {
	case err := <-failures:
		return fmt.Errorf("the Docker engine is gone, or the container is: %w", err)
	case exit := <-exits:
		if exit.StatusCode == 0 {
			return nil
		}
		if found, err := c.engine.ContainerInspect(ctx, c.id); err == nil && found.State.OOMKilled {
			return errors.New("it was killed for running out of memory")
		}
		if exit.StatusCode == 128+int64(syscall.SIGKILL) {
			return fmt.Errorf("exit status %d: %w", exit.StatusCode, errKilled)
		}
		return fmt.Errorf("exit status %d", exit.StatusCode)
	}
}

func (c *container) interrupt(ctx context.Context) error {
	return c.engine.ContainerKill(ctx, c.id, "SIGTERM")
}

func (c *container) kill() error {
	c.killOnce.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), docker.Timeout)
		defer cancel()
		if err := c.engine.Remove(ctx, c.id); err != nil {
			c.killErr = fmt.Errorf("remove container %s (the next run will try again): %w", c.name, err)
		}
		c.unfollow()
		<-c.done
	})
	return c.killErr
}

// gauge reads the server's own process where this machine shows it, so that its figures mean what native ones do.
// It needs no proof of who listens: the engine gave the address to this container alone.
func (c *container) gauge(ctx context.Context) gauge {
	if cgroups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", c.pid)); bytes.Contains(cgroups, []byte(c.id)) {
		if pid := findListener(ctx, c.pid, c.port.Int()); pid != 0 {
			return gaugeOf(pid, c.forks)
		}
	}
	return engineGauge{container: c}
}

// An engineGauge reads a container's control group through the engine.
type engineGauge struct {
	sampledOnly
	container *container
}

func (g engineGauge) read() (reading, error) {
	ctx, cancel := context.WithTimeout(context.Background(), docker.Timeout)
	defer cancel()
	response, err := g.container.engine.ContainerStatsOneShot(ctx, g.container.id)
	if err != nil {
		return reading{}, err
	}
	defer response.Body.Close()
	var stats containers.StatsResponse
	if err := json.NewDecoder(response.Body).Decode(&stats); err != nil {
		return reading{}, err
	}
	return readingOf(stats)
}

// readingOf counts anonymous and mapped pages, as resident memory does. The engine's own total includes the file cache.
func readingOf(stats containers.StatsResponse) (reading, error) {
	memory := stats.MemoryStats.Stats
	v1, v2 := memory["total_rss"]+memory["total_mapped_file"], memory["anon"]+memory["file_mapped"]
	if v1+v2 == 0 {
		return reading{}, errors.New("the engine reports no memory for the container")
	}
	return reading{cpu: time.Duration(stats.CPUStats.CPUUsage.TotalUsage), ram: int64(v1 + v2)}, nil
}
