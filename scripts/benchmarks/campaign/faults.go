//go:build linux

package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

type fault struct {
	name string
	// strike says whether there was something to hit.
	strike func(*attempt) (hit bool, err error)
}

func faults() []fault {
	signal := func(s syscall.Signal) func(*attempt) (bool, error) {
		return func(a *attempt) (bool, error) { return a.cmd.Process.Signal(s) == nil, nil }
	}
	return []fault{
		{"SIGINT", signal(syscall.SIGINT)}, {"SIGTERM", signal(syscall.SIGTERM)}, {"SIGKILL", signal(syscall.SIGKILL)},
		{"killed server", killServer}, {"dropped connections", dropConnections}, {"full disk", fillDisk},
	}
}

func (a *attempt) process() *process.Process { return &process.Process{Pid: int32(a.cmd.Process.Pid)} }

// inject strikes until the fault has hit something or the run has ended.
func (f fault) inject(a *attempt) (hit bool, err error) {
	for ; f.strike != nil && a.cmd.Process.Signal(syscall.Signal(0)) == nil; time.Sleep(5 * time.Millisecond) {
		if hit, err = f.strike(a); hit || err != nil {
			return hit, err
		}
	}
	return false, nil
}

func killServer(a *attempt) (hit bool, err error) {
	children, _ := a.process().Children()
	for _, child := range children {
		if name, _ := child.Name(); slices.Contains([]string{"memgraph", "java", "redis-server", "postgres"}, name) {
			hit = child.Kill() == nil || hit
		}
	}
	containers, err := a.docker("ps")
	for _, id := range containers {
		hit = exec.Command("docker", "kill", id).Run() == nil || hit
	}
	return hit, err
}

// dropConnections shuts down the TCP sockets of the benchgraph that the campaign started, while a load or an import has several.
func dropConnections(a *attempt) (hit bool, err error) {
	connections, _ := a.process().Connections()
	connections = slices.DeleteFunc(connections, func(c net.ConnectionStat) bool { return c.Status != "ESTABLISHED" })
	if len(connections) < 2 {
		return false, nil
	}
	return true, a.cmd.Process.WithHandle(func(pidfd uintptr) {
		for _, c := range connections {
			if socket, err := unix.PidfdGetfd(int(pidfd), int(c.Fd), 0); err == nil {
				_ = unix.Shutdown(socket, unix.SHUT_RDWR)
				_ = unix.Close(socket)
			}
		}
	})
}

// fillDisk shrinks the disk to what it holds. It misses if that has grown in the meantime, which the kernel refuses.
func fillDisk(a *attempt) (hit bool, err error) {
	var disk unix.Statfs_t
	if err = unix.Statfs(a.disk, &disk); err == nil {
		err = resize(a.disk, max(1, int64(disk.Blocks-disk.Bfree))*disk.Bsize)
	}
	if errors.Is(err, unix.EINVAL) {
		return false, nil
	}
	return err == nil, err
}

func resize(disk string, bytes int64) error {
	return unix.Mount("", disk, "", unix.MS_REMOUNT, fmt.Sprint("size=", bytes))
}
