package neo4j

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

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/runners"
)

// A library is a folder of Neo4j's jars, which is only ever read.
type library struct {
	lib       string
	jars      []string
	version   string
	mainClass string
	java      string
}

var kernelJar = regexp.MustCompile(`^neo4j-kernel-(\d.*)\.jar$`)

// findJars takes an installation's folder, its lib folder or its neo4j script.
func findJars(path string) (lib string, found bool) {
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

func inspectLibrary(path string) (*library, error) {
	lib, found := findJars(path)
	if !found {
		return nil, fault.Input("--vendor-binary %s: want a Neo4j installation or its bin/neo4j, but found no lib/neo4j-kernel-*.jar there", path)
	}
	install := &library{lib: lib}
	for _, name := range jarsIn(lib) {
		install.jars = append(install.jars, filepath.Join(lib, name))
		if match := kernelJar.FindStringSubmatch(name); match != nil {
			install.version = match[1]
		}
		if strings.HasPrefix(name, "neo4j-enterprise") {
			return nil, fault.Input("%s is Neo4j Enterprise, which runs with --installation-type docker or external", path)
		}
	}
	if !release.AtLeast(install.version, "5") {
		return nil, fault.Input("%s is Neo4j %s; benchgraph starts 5 and later, so use --installation-type external", path, install.version)
	}
	return install, install.findMainClass()
}

// findMainClass looks, because the class was renamed in a release that is not documented.
func (i *library) findMainClass() error {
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

func (n *installation) setUpNative(ctx context.Context) (err error) {
	path, version := n.Binary, cmp.Or(n.Version, Version)
	if path != "" {
		if n.library, err = inspectLibrary(path); err != nil {
			return err
		}
		version = n.library.version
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
		if n.library, err = inspectLibrary(path); err != nil {
			return err
		}
	}
	n.library.java = java.path
	n.identity.Version, n.identity.Source, n.identity.Runtime = version, filepath.Dir(n.library.lib), "Java "+java.version
	n.identity.Edition = runners.Community
	n.identity.Build, err = runners.HashFiles(n.library.jars...)
	return err
}

// InstallRelease returns the folder of a release in the cache, and installs it if it is not there.
func InstallRelease(ctx context.Context, root cache.Root, version string, reporter progress.Reporter) (dir string, err error) {
	w, err := root.NewWorkspace()
	if err != nil {
		return "", err
	}
	defer w.Close()
	item := root.Item(Name, version)
	waiting := func() { reporter.Note("waiting for another run that installs Neo4j %s", version) }
	return item.Dir(), item.Exclusively(ctx, waiting, func() error {
		if _, err := inspectLibrary(item.Dir()); err == nil {
			return nil
		}
		reporter.Note("installing Neo4j Community %s (GPL-3.0) into %s", version, item.Dir())
		fetch := unpack
		if _, err := exec.LookPath("mvn"); err == nil {
			fetch = assemble
		}
		fetched, err := fetch(ctx, w.Dir, version, reporter)
		if err != nil {
			return runners.WithDiskState(fmt.Errorf("install Neo4j %s: %w", version, err), root)
		}
		return item.Publish(fetched)
	})
}

func (n *installation) ensureInstalled(ctx context.Context, version string) (string, error) {
	if err := n.Use(ctx, n.Cache.Item(Name, version)); err != nil {
		return "", err
	}
	return InstallRelease(ctx, n.Cache, version, n.Progress)
}

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>benchgraph</groupId><artifactId>neo4j-server</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>%s</version></dependency>
  </dependencies>
</project>
`

// assemble has Maven collect the server's jars, from whatever repository the user's Maven is set up for.
func assemble(ctx context.Context, work, version string, reporter progress.Reporter) (string, error) {
	defer reporter.Begin("collect Neo4j's jars with Maven", 0, "").End()
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), fmt.Appendf(nil, pom, version), 0o644); err != nil {
		return "", err
	}
	dir := filepath.Join(work, "neo4j")
	err := runners.RunTool(ctx, runners.Command{Home: work, Args: []string{
		"mvn", "--batch-mode", "--quiet", "-Dstyle.color=never",
		// The user's own ~/.m2 is not ours to fill, and a container's user may have none.
		"-Dmaven.repo.local=" + filepath.Join(work, "repository"),
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=" + filepath.Join(dir, "lib"),
	}})
	if err != nil {
		return "", fmt.Errorf("mvn: %w", err)
	}
	return dir, nil
}
