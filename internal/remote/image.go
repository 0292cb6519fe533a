package remote

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"

	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// ClientCommand is the hidden sub-command with which benchgraph stands in for boltclient in its own image.
const ClientCommand = "boltclient"

const (
	imageRepository = "benchgraph-client"
	imageLabel      = "benchgraph.client"
	// self is the running program even after its file was replaced.
	self = "/proc/self/exe"
)

// ensureImage builds an image of the running program. It stays in the engine until another build of benchgraph makes its own.
func (d *dockerHost) ensureImage(ctx context.Context, engine *docker.Engine) error {
	if runtime.GOOS != "linux" {
		return fault.Input("this benchgraph is not a Linux program: build docker/boltclient/Dockerfile and give it as --load-image")
	}
	if d.ownImage == "" {
		program, err := os.ReadFile(self)
		if err != nil {
			return err
		}
		d.ownImage = fmt.Sprintf("%s:%.6x", imageRepository, sha256.Sum256(program))
	}
	if _, err := engine.ImageInspect(ctx, d.ownImage); !errdefs.IsNotFound(err) {
		return err
	}
	defer d.progress.Begin("build "+d.ownImage, 0, progress.Bytes).End()
	d.removeOtherImages(ctx, engine)
	return d.buildImage(ctx, engine)
}

// removeOtherImages leaves those that a container uses, which the engine refuses to remove.
func (d *dockerHost) removeOtherImages(ctx context.Context, engine *docker.Engine) {
	ours := filters.NewArgs(filters.Arg("label", imageLabel), filters.Arg("reference", imageRepository))
	found, _ := engine.ImageList(ctx, image.ListOptions{Filters: ours})
	for _, other := range found {
		for _, tag := range other.RepoTags {
			if tag != d.ownImage && strings.HasPrefix(tag, imageRepository+":") {
				_, _ = engine.ImageRemove(ctx, tag, image.RemoveOptions{})
			}
		}
	}
}

func (d *dockerHost) buildImage(ctx context.Context, engine *docker.Engine) error {
	files, err := programFiles()
	if err != nil {
		return err
	}
	var layer bytes.Buffer
	if err := archive(&layer, files); err != nil {
		return err
	}
	messages, err := engine.ImageImport(ctx, image.ImportSource{Source: &layer, SourceName: "-"}, d.ownImage, image.ImportOptions{Changes: []string{
		fmt.Sprintf(`ENTRYPOINT ["/benchgraph", %q]`, ClientCommand),
		"ENV LD_LIBRARY_PATH=/libraries GODEBUG=netdns=go",
		"LABEL " + imageLabel + "=1",
	}})
	if err != nil {
		return err
	}
	defer messages.Close()
	// The engine reports a failure as one more message.
	said, _ := io.ReadAll(messages)
	if _, err := engine.ImageInspect(ctx, d.ownImage); err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(said))
	}
	return nil
}

// programFiles maps paths in the image to the files that this program runs from. A release is static,
// but go install links the C library, which then has to come along with its loader.
func programFiles() (map[string]string, error) {
	files := map[string]string{"/benchgraph": self}
	program, err := elf.Open(self)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	section := program.Section(".interp")
	if section == nil {
		return files, nil
	}
	name, err := section.Data()
	if err != nil {
		return nil, err
	}
	loader := strings.TrimRight(string(name), "\x00")
	files[loader] = loader
	mappings, err := os.ReadFile("/proc/self/maps")
	for _, field := range strings.Fields(string(mappings)) {
		if strings.Contains(field, ".so") {
			for _, name := range libraryNames(field) {
				files[path.Join("/libraries", name)] = field
			}
		}
	}
	return files, err
}

// libraryNames returns what the loader would look for a shared library as, and nothing for any other file.
func libraryNames(file string) []string {
	library, err := elf.Open(file)
	if err != nil {
		return nil
	}
	defer library.Close()
	names, _ := library.DynString(elf.DT_SONAME)
	return names
}

func archive(w io.Writer, files map[string]string) error {
	out := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content, err := os.ReadFile(files[name])
		if err != nil {
			return err
		}
		if err := out.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := out.Write(content); err != nil {
			return err
		}
	}
	return out.Close()
}
