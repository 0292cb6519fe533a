package neo4j

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/runners"
)

type javaRuntime struct {
	path    string
	version string
	major   int
}

// javaFor returns the releases of Java that a release of Neo4j supports, oldest first.
func javaFor(neo4j string) []int {
	switch {
	case release.AtLeast(neo4j, "2025.10"):
		return []int{21, 25}
	case release.AtLeast(neo4j, "2025"):
		return []int{21}
	}
	return []int{17, 21}
}

// javaFolders are the patterns of the places where systems install Java.
var javaFolders = []string{"/usr/lib/jvm/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home"}

// findJava takes JAVA_HOME if that is new enough, and otherwise prefers a supported release to a newer one.
func findJava(ctx context.Context, neo4j string) (javaRuntime, error) {
	supported := javaFor(neo4j)
	if home := os.Getenv("JAVA_HOME"); home != "" {
		if java, ok := inspectJava(ctx, filepath.Join(home, "bin/java")); ok && java.major >= supported[0] {
			return java, nil
		}
	}
	candidates := []string{"java"}
	for _, pattern := range javaFolders {
		paths, _ := filepath.Glob(pattern + "/bin/java")
		candidates = append(candidates, paths...)
	}
	var found []javaRuntime
	for _, path := range candidates {
		if java, ok := inspectJava(ctx, path); ok && slices.Contains(supported, java.major) {
			return java, nil
		} else if ok {
			found = append(found, java)
		}
	}
	if i := slices.IndexFunc(found, func(java javaRuntime) bool { return java.major > supported[0] }); i >= 0 {
		return found[i], nil
	} else if ctx.Err() != nil {
		return javaRuntime{}, ctx.Err()
	}
	seen := "no Java was found"
	if len(found) > 0 {
		seen = fmt.Sprintf("%s is Java %s", found[0].path, found[0].version)
	}
	return javaRuntime{}, fault.Input("Neo4j %s needs Java %d or later, but %s. Install it (apt install openjdk-%[2]d-jre-headless, "+
		"or brew install openjdk@%[2]d), set JAVA_HOME, or use --installation-type docker", neo4j, supported[0], seen)
}

var javaVersionLine = regexp.MustCompile(`version "((\d+)[^"]*)"`)

func inspectJava(ctx context.Context, name string) (javaRuntime, bool) {
	path, err := exec.LookPath(name)
	if err != nil {
		return javaRuntime{}, false
	}
	output, _ := exec.CommandContext(ctx, path, "-version").CombinedOutput()
	match := javaVersionLine.FindStringSubmatch(string(output))
	if match == nil {
		return javaRuntime{}, false
	}
	major, _ := strconv.Atoi(match[2])
	path, err = filepath.Abs(path)
	return javaRuntime{path: path, version: match[1], major: major}, err == nil
}

// shippedJVMFlags are those of the neo4j.conf in Neo4j's tarball, and what its launcher adds.
func shippedJVMFlags(neo4j string) []string {
	flags := `-XX:+UseG1GC -XX:-OmitStackTraceInFastThrow -XX:+AlwaysPreTouch -XX:+UnlockExperimentalVMOptions
		-XX:+TrustFinalNonStaticFields -XX:+DisableExplicitGC -XX:FlightRecorderOptions=stackdepth=256
		-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints
		-Djdk.nio.maxCachedBufferSize=1024 -Dio.netty.tryReflectionSetAccessible=true -Djdk.tls.ephemeralDHKeySize=2048
		-Djdk.tls.rejectClientInitiatedRenegotiation=true -Dlog4j2.disable.jmx=true -Dfile.encoding=UTF-8
		-Dlog4j.layout.jsonTemplate.maxStringLength=32768 --enable-native-access=ALL-UNNAMED
		--add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED`
	if release.AtLeast(neo4j, "2025") {
		flags += ` --add-opens=java.base/java.util.concurrent=ALL-UNNAMED -Dio.netty.leakDetection.level=DISABLED
			-Dorg.neo4j.shaded.lucene9.vectorization.upperJavaFeatureVersion=25`
	}
	return strings.Fields(flags)
}

// javaCommand runs one of Neo4j's main classes as a single process, without the launcher.
func (n *installation) javaCommand(home string, settings map[string]string, class string, args ...string) runners.Command {
	initialHeap, _ := parseSize(settings[initialHeapSetting])
	maxHeap, _ := parseSize(settings[maxHeapSetting])
	return runners.Command{
		Args: slices.Concat(
			[]string{
				n.library.java, "-cp", filepath.Join(n.library.lib, "*"), "-Djava.io.tmpdir=" + filepath.Join(home, runners.TempFolder),
				fmt.Sprintf("-Xms%dk", initialHeap>>10), fmt.Sprintf("-Xmx%dk", maxHeap>>10),
			},
			strings.Fields(settings[jvmSetting]), []string{class}, args),
		// The JVM would take flags from these that no result records.
		Scrub: []string{"JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=", "NEO4J_"},
	}
}
