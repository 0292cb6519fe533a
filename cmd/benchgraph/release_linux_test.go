package main

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
)

// The user is not root, stands in a read-only folder, and has spaces in every path.
func TestAStrangerRunsTheRelease(t *testing.T) {
	jars := filepath.Join(testbed.Neo4jHome(t), "lib")
	// The parent of t.TempDir is closed to other users.
	dir, err := os.MkdirTemp("", "a stranger ") //nolint:usetesting
	if err != nil {
		t.Fatal(err)
	}
	name := "benchgraph_9.9.9_linux_" + runtime.GOARCH
	unpacked, home := filepath.Join(dir, name), filepath.Join(dir, "my home")
	t.Cleanup(func() { _, _ = os.Chmod(unpacked, 0o755), os.RemoveAll(dir) })
	setUp := exec.Command("sh", "-ec", `DIST=$1 ../../scripts/release 9.9.9 "$2"; cd "$1"
		shasum --check ./*checksums.txt; tar -xzf "$3.tar.gz"; cp -RL "$4" "my jars"
		mkdir -m 777 "my home"; chmod -R a+rX .; chmod a-w "$3"`, "sh", dir, "linux/"+runtime.GOARCH, name, jars)
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	asStranger := func(program string, args ...string) string {
		cmd := exec.Command(filepath.Join(unpacked, program), args...)
		cmd.Dir, cmd.Env = unpacked, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "JAVA_HOME=" + os.Getenv("JAVA_HOME")}
		if os.Getuid() == 0 {
			const nobody = 65534
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, output)
		}
		return string(output)
	}

	for _, program := range []string{"benchgraph", "boltclient"} {
		binary, err := elf.Open(filepath.Join(unpacked, program))
		if err != nil {
			t.Fatal(err)
		}
		static := binary.Section(".interp") == nil
		binary.Close()
		if version := asStranger(program, "--version"); !static || !strings.Contains(version, "9.9.9") {
			t.Errorf("%s is static: %v, and says %s", program, static, version)
		}
	}

	if notices := readFile(t, filepath.Join(unpacked, "NOTICES")); !regexp.MustCompile(`urfave/cli/v2\s+MIT License`).MatchString(notices) {
		t.Errorf("the notices begin %.200q", notices)
	}

	args := []string{"run", "--vendor-binary=../my jars", "demo/default/test/get_node_by_id", "--query-count=50", "--warm-up=2s"}
	for key, value := range testbed.Neo4jSettings() {
		args = append(args, "--vendor-specific="+key+"="+value)
	}
	output := asStranger("benchgraph", args...)
	saved, err := results.ReadAll(filepath.Join(home, "benchgraph-results"))
	if err != nil || saved[0].Measurements[0].Repetitions[0].Load.Successes != 50 {
		t.Errorf("%v after\n%s", err, output)
	}
}
