//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// A fault does nothing when what it would break is not there at that moment.
type fault struct {
	name   string
	inject func(*attempt) error
}

func faults() []fault {
	signal := func(s syscall.Signal) func(*attempt) error {
		return func(a *attempt) error { _ = a.cmd.Process.Signal(s); return nil }
	}
	return []fault{
		{"SIGINT", signal(syscall.SIGINT)}, {"SIGTERM", signal(syscall.SIGTERM)}, {"SIGKILL", signal(syscall.SIGKILL)},
		{"killed server", killServer}, {"dropped connections", dropConnections}, {"full disk", fillDisk},
	}
}

func (a *attempt) process() *process.Process { return &process.Process{Pid: int32(a.cmd.Process.Pid)} }

func killServer(a *attempt) error {
	children, _ := a.process().Children()
	for _, child := range children {
		if name, _ := child.Name(); name == "memgraph" || name == "java" {
			_ = child.Kill()
		}
	}
	containers, err := a.docker("ps")
	for _, id := range containers {
		_ = exec.Command("docker", "kill", id).Run()
	}
	return err
}

// dropConnections shuts down the TCP sockets of the benchgraph that the campaign started.
func dropConnections(a *attempt) error {
	connections, _ := a.process().Connections()
	return a.cmd.Process.WithHandle(func(pidfd uintptr) {
		for _, c := range connections {
			if socket, err := unix.PidfdGetfd(int(pidfd), int(c.Fd), 0); err == nil {
				if c.Status == "ESTABLISHED" {
					_ = unix.Shutdown(socket, unix.SHUT_RDWR)
				}
				_ = unix.Close(socket)
			}
		}
	})
}

// fillDisk shrinks the disk to what it holds. The kernel refuses if that has grown in the meantime.
func fillDisk(a *attempt) (err error) {
	for range 100 {
		var disk unix.Statfs_t
		if err = unix.Statfs(a.disk, &disk); err != nil {
			return err
		}
		if err = resize(a.disk, max(1, int64(disk.Blocks-disk.Bfree))*disk.Bsize); err == nil {
			break
		}
	}
	return err
}

func resize(disk string, bytes int64) error {
	return unix.Mount("", disk, "", unix.MS_REMOUNT, fmt.Sprint("size=", bytes))
}
