package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
)

// load takes a large tabular graph through the bulk importer, and any other through Cypher.
func (n *neo4jVendor) load(ctx context.Context, j *importer) error {
	if !j.data.Large() || !onlyDefault(n.Databases, database.Neo4j) {
		return j.byCypher(ctx)
	}
	home, err := n.workspace.newHome()
	if err != nil {
		return err
	}
	// The empty server has told what it could, and the importer needs its memory.
	if err := cmp.Or(j.server.Stop(), n.importTables(ctx, j, home)); err != nil {
		return errors.Join(withDiskState(err, n.CacheDir), os.RemoveAll(home))
	}
	// No route counts the start of its server.
	server, err := j.runner.launch(ctx, launch{home: home, importing: true})
	if err != nil {
		return err
	}
	j.server = server
	err = j.perform(ctx, RouteBulk, j.data.Finish)
	j.figures.Usage = nil // it would leave out the importer, which did most of the work
	return err
}

func (n *neo4jVendor) importTables(ctx context.Context, j *importer, home string) error {
	began := time.Now()
	tables, err := j.data.Tables(ctx, filepath.Join(home, importFolder))
	if err != nil {
		return err
	}
	c, err := n.importerCommand(home, tables)
	if err != nil {
		return err
	}
	defer n.Progress.Begin("bulk import of "+j.data.Name(), 0, "").End()
	if output, err := runToEnd(ctx, n.place, c); err != nil {
		return withLog(fmt.Errorf("the bulk importer failed: %w", err), output)
	}
	j.figures.Seconds = time.Since(began).Seconds()
	return emptyFolder(filepath.Join(home, importFolder))
}

func (n *neo4jVendor) importerCommand(home string, tables *database.Tables) (c command, err error) {
	settings := maps.Clone(n.identity.Settings)
	maps.Copy(settings, neo4jImportSettings)
	if n.contained() {
		c = neo4jContainerCommand(settings)
		c.args = append([]string{"neo4j-admin"}, importerArgs(tables, "/import", "/logs")...)
	} else {
		// The importer is short-lived, so touching all of its heap would only delay it.
		settings[jvmSetting] += " -XX:-AlwaysPreTouch"
		// Relative paths, because the importer splits its arguments at commas and reads them as patterns.
		c = n.javaCommand(home, settings, "org.neo4j.cli.AdminTool", importerArgs(tables, importFolder, logsFolder)...)
		c.env = []string{"NEO4J_HOME=" + home, "NEO4J_CONF=" + home}
		err = writeNeo4jConfig(home, settings)
	}
	c.home = home
	return c, err
}

func importerArgs(tables *database.Tables, from, logs string) []string {
	args := []string{
		"database", "import", "full", "neo4j", "--overwrite-destination=true", "--bad-tolerance=0",
		"--multiline-fields=true", "--report-file=" + logs + "/import.report",
	}
	if tables.IntegerIDs {
		args = append(args, "--id-type=integer")
	}
	if tables.ArrayDelimiter != 0 {
		args = append(args, fmt.Sprintf("--array-delimiter=U+%04X", tables.ArrayDelimiter))
	}
	for _, file := range tables.Nodes {
		args = append(args, "--nodes="+from+"/"+file)
	}
	for _, file := range tables.Edges {
		args = append(args, "--relationships="+from+"/"+file)
	}
	return args
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o755)
}
