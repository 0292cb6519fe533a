package runners

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// nobody is the user and the group of a program that refuses to run as root.
const nobody = 65534

// passedHome is how a program reaches a home that it got as its first further descriptor.
// The folders above the home, such as /root, may be closed to its user.
const passedHome = "/proc/self/fd/3"

// Unprivileged prepares a home for a program that refuses to run as root. The command that it returns runs as this
// user or, if that is root, as nobody. It knows the home as path, which is inContainer in a container.
func (s *Site) Unprivileged(home, inContainer string) (c Command, path string, err error) {
	c, path = Command{Home: home, asNobody: os.Geteuid() == 0}, home
	switch {
	case s.Contained():
		c.Mounts, path = map[string]string{".": inContainer, "passwd": "/etc/passwd"}, inContainer
		// The image does not know the user, which programs look up.
		user, group := c.owner()
		err = os.WriteFile(filepath.Join(home, "passwd"), fmt.Appendf(nil, "benchgraph:x:%d:%d::%s:/bin/sh\n", user, group, path), 0o644)
	case c.asNobody && runtime.GOOS != "linux":
		err = fault.Input("%s does not run as root: run benchgraph as another user", s.Vendor)
	case c.asNobody:
		c.Dir, path = "/", passedHome
	}
	if err != nil || !c.asNobody {
		return c, path, err
	}
	return c, path, filepath.WalkDir(home, func(file string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(file, nobody, nobody)
	})
}

func (c Command) owner() (user, group int) {
	if c.asNobody {
		return nobody, nobody
	}
	return os.Getuid(), os.Getgid()
}

// startAsNobody is startOn for such a command.
func startAsNobody(cpus []int, cmd *exec.Cmd, home string) error {
	folder, err := os.Open(home)
	if err != nil {
		return err
	}
	defer folder.Close()
	cmd.ExtraFiles = []*os.File{folder}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	if err = startOn(cpus, cmd); os.IsPermission(err) {
		return fault.Input("%w: it does not run as root, so the user nobody must be able to run it", err)
	}
	return err
}
