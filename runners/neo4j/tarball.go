package neo4j

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// MirrorVariable names the environment variable that replaces the site of Neo4j's tarballs.
const MirrorVariable = "BENCHGRAPH_NEO4J_MIRROR"

// unpack downloads the official tarball and checks it against the checksum that is published beside it.
func unpack(ctx context.Context, work, version string, reporter progress.Reporter) (string, error) {
	name := "neo4j-community-" + version
	site := strings.TrimSuffix(cmp.Or(os.Getenv(MirrorVariable), "https://dist.neo4j.org"), "/")
	url, tarball := site+"/"+name+"-unix.tar.gz", filepath.Join(work, name+".tar.gz")
	if err := download.File(ctx, url+".sha256", "", tarball+".sha256", progress.Discard{}); err != nil {
		return "", err
	}
	published, err := os.ReadFile(tarball + ".sha256")
	if err != nil {
		return "", err
	}
	words := strings.Fields(string(published))
	if len(words) == 0 {
		return "", fmt.Errorf("%s.sha256 holds no checksum", url)
	}
	if err := download.File(ctx, url, words[0], tarball, reporter); err != nil {
		return "", err
	}
	unpacked := filepath.Join(work, "unpacked")
	return filepath.Join(unpacked, name), download.Unpack(ctx, tarball, unpacked)
}
