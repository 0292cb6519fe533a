package neo4j

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners"
)

// Import takes a large tabular graph through the bulk importer, and any other through Cypher.
func (n *installation) Import(ctx context.Context, j *runners.Importer) error {
	if !j.Data.Large() || len(n.Databases) > 0 && !slices.Equal(n.Databases, []string{Name}) {
		return j.ByCypher(ctx)
	}
	return j.ByTool(ctx, func(home string) error { return n.importTables(ctx, j.Data, home) })
}

func (n *installation) importTables(ctx context.Context, data runners.Dataset, home string) error {
	tables, err := data.Tables(ctx, filepath.Join(home, runners.ImportFolder))
	if err != nil {
		return err
	}
	c, err := n.importerCommand(home, tables)
	if err != nil {
		return err
	}
	defer n.Progress.Begin("bulk import of "+data.Name(), 0, "").End()
	if err := n.RunTool(ctx, c); err != nil {
		return fmt.Errorf("the bulk importer failed: %w", err)
	}
	return emptyFolder(filepath.Join(home, runners.ImportFolder))
}

func (n *installation) importerCommand(home string, tables *database.Tables) (c runners.Command, err error) {
	settings := maps.Clone(n.identity.Settings)
	maps.Copy(settings, importSettings)
	if n.Contained() {
		c = containerCommand(settings)
		c.Args = append([]string{"neo4j-admin"}, importerArgs(tables, "/import", "/logs")...)
	} else {
		// The importer is short-lived, so touching all of its heap would only delay it.
		settings[jvmSetting] += " -XX:-AlwaysPreTouch"
		// Relative paths, because the importer splits its arguments at commas and reads them as patterns.
		c = n.javaCommand(home, settings, "org.neo4j.cli.AdminTool", importerArgs(tables, runners.ImportFolder, runners.LogsFolder)...)
		c.Env = []string{"NEO4J_HOME=" + home, "NEO4J_CONF=" + home}
		err = writeConfig(home, settings)
	}
	c.Home = home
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
