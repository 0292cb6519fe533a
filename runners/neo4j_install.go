package runners

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// A neo4jInstall is a folder of Neo4j's jars, which is only ever read.
type neo4jInstall struct {
	lib       string
	jars      []string
	version   string
	mainClass string
	java      string
}

var kernelJar = regexp.MustCompile(`^neo4j-kernel-(\d.*)\.jar$`)

// findNeo4jJars takes an installation's folder, its lib folder or its neo4j script.
func findNeo4jJars(path string) (lib string, found bool) {
	if program, err := exec.LookPath(path); err == nil {
		path = program
	}
	path, _ = filepath.EvalSymlinks(path)
	candidates := []string{path, filepath.Join(path, "lib"), filepath.Join(path, "libexec/lib")}
	if filepath.Base(path) == "neo4j" {
		// Tarballs, Linux packages and Homebrew.
		candidates = append(candidates, path+"/../../lib", path+"/../../share/neo4j/lib", path+"/../../libexec/lib")
	}
	for _, dir := range candidates {
		dir, _ = filepath.Abs(dir)
		if path != "" && slices.ContainsFunc(jarsIn(dir), kernelJar.MatchString) {
			return dir, true
		}
	}
	return "", false
}

func jarsIn(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*.jar")
	return names
}

func inspectNeo4j(path string) (*neo4jInstall, error) {
	lib, found := findNeo4jJars(path)
	if !found {
		return nil, fault.Input("--vendor-binary %s: want a Neo4j installation or its bin/neo4j, but found no lib/neo4j-kernel-*.jar there", path)
	}
	install := &neo4jInstall{lib: lib}
	for _, name := range jarsIn(lib) {
		install.jars = append(install.jars, filepath.Join(lib, name))
		if match := kernelJar.FindStringSubmatch(name); match != nil {
			install.version = match[1]
		}
		if strings.HasPrefix(name, "neo4j-enterprise") {
			return nil, fault.Input("%s is Neo4j Enterprise, which runs with --installation-type docker or external", path)
		}
	}
	if !atLeast(install.version, "5") {
		return nil, fault.Input("%s is Neo4j %s; benchgraph starts 5 and later, so use --installation-type external", path, install.version)
	}
	return install, install.findMainClass()
}

// findMainClass looks, because the class was renamed in a release that is not documented.
func (i *neo4jInstall) findMainClass() error {
	jar, err := zip.OpenReader(filepath.Join(i.lib, "neo4j-"+i.version+".jar"))
	if err != nil {
		return fault.Input("the Neo4j in %s is incomplete: %w", i.lib, err)
	}
	defer jar.Close()
	for _, class := range []string{"org.neo4j.server.Neo4jCommunity", "org.neo4j.server.CommunityEntryPoint"} {
		if _, err := fs.Stat(jar, strings.ReplaceAll(class, ".", "/")+".class"); err == nil {
			i.mainClass = class
			return nil
		}
	}
	return fault.Input("the Neo4j in %s has no main class that benchgraph knows: use --installation-type docker or external", i.lib)
}

func (n *neo4jVendor) setUpNative(ctx context.Context) (err error) {
	path, version := n.Binary, cmp.Or(n.Version, Neo4jVersion)
	if path != "" {
		if n.install, err = inspectNeo4j(path); err != nil {
			return err
		}
		version = n.install.version
	}
	// Without Java, a download would be wasted.
	java, err := findJava(ctx, version)
	if err != nil {
		return err
	}
	if path == "" {
		if path, err = n.ensureInstalled(ctx, version); err != nil {
			return err
		}
		if n.install, err = inspectNeo4j(path); err != nil {
			return err
		}
	}
	n.install.java = java.path
	n.identity.Version, n.identity.Source, n.identity.Runtime = version, filepath.Dir(n.install.lib), "Java "+java.version
	n.identity.Edition = community
	n.identity.Build, err = hashFiles(n.install.jars...)
	return err
}

// InstallNeo4j returns the folder of a release in the cache, and installs it if it is not there.
func InstallNeo4j(ctx context.Context, cacheDir, version string, reporter progress.Reporter) (dir string, err error) {
	w, err := openWorkspace(cacheDir)
	if err != nil {
		return "", err
	}
	defer w.close()
	item := cacheItem{cacheDir, neo4jFolder, version}
	waiting := func() { reporter.Note("waiting for another run that installs Neo4j %s", version) }
	return item.dir(), item.exclusively(ctx, waiting, func() error {
		if _, err := inspectNeo4j(item.dir()); err == nil {
			return nil
		}
		reporter.Note("installing Neo4j Community %s (GPL-3.0) into %s", version, item.dir())
		fetch := unpackNeo4j
		if _, err := exec.LookPath("mvn"); err == nil {
			fetch = assembleNeo4j
		}
		fetched, err := fetch(ctx, w.dir, version, reporter)
		if err != nil {
			return withDiskState(fmt.Errorf("install Neo4j %s: %w", version, err), cacheDir)
		}
		return item.publish(fetched)
	})
}

func (n *neo4jVendor) ensureInstalled(ctx context.Context, version string) (string, error) {
	release, err := cacheItem{n.CacheDir, neo4jFolder, version}.use(ctx)
	if err != nil {
		return "", err
	}
	n.hold(release)
	return InstallNeo4j(ctx, n.CacheDir, version, n.Progress)
}

const neo4jPOM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>benchgraph</groupId><artifactId>neo4j-server</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>%s</version></dependency>
  </dependencies>
</project>
`

// assembleNeo4j has Maven collect the server's jars, from whatever repository the user's Maven is set up for.
func assembleNeo4j(ctx context.Context, work, version string, reporter progress.Reporter) (string, error) {
	defer reporter.Begin("collect Neo4j's jars with Maven", 0, "").End()
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), fmt.Appendf(nil, neo4jPOM, version), 0o644); err != nil {
		return "", err
	}
	dir := filepath.Join(work, "neo4j")
	output, err := runToEnd(ctx, nativePlace{}, command{home: work, args: []string{
		"mvn", "--batch-mode", "--quiet", "-Dstyle.color=never",
		// The user's own ~/.m2 is not ours to fill, and a container's user may have none.
		"-Dmaven.repo.local=" + filepath.Join(work, "repository"),
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=" + filepath.Join(dir, "lib"),
	}})
	if err != nil {
		return "", withLog(fmt.Errorf("mvn: %w", err), output)
	}
	return dir, nil
}
