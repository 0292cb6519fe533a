package standin

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Neo4jInstallation lays out as much of an installation as is read before a start, and returns its folder.
func Neo4jInstallation(t testing.TB, version string) string {
	t.Helper()
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	_, err := archive.Create("org/neo4j/server/CommunityEntryPoint.class")
	err = errors.Join(err, archive.Close())
	home := t.TempDir()
	for name, content := range map[string]string{
		"bin/neo4j": "#!/bin/sh\n", "lib/neo4j-kernel-" + version + ".jar": "", "lib/neo4j-" + version + ".jar": jar.String(),
	} {
		path := filepath.Join(home, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}
	return home
}
