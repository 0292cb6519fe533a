package postgresql

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"

	"github.com/benchgraph/benchgraph/runners"
)

const (
	templatesFolder  = "templates"
	settingsTemplate = "postgresql.conf.sample"
	// memoryInFiles keeps the shared memory of initdb's servers in the data folder. In /dev/shm, it would outlast
	// one that is killed or finds the disk full. initdb itself takes settings only from PostgreSQL 16 on.
	memoryInFiles = "\ndynamic_shared_memory_type = mmap\n"
)

var templatesLine = regexp.MustCompile(`(?m)^share_path=(.+)$`)

// runInitdb makes the cluster with memoryInFiles, and then takes that setting out again.
func (p *installation) runInitdb(ctx context.Context, initdb runners.Command) error {
	if p.Contained() {
		return p.RunTool(ctx, initdb) // whose /dev/shm goes with the container
	}
	if err := p.linkTemplates(ctx, initdb); err != nil {
		return err
	}
	// This hands the new files over to the program's user.
	_, home, err := p.Unprivileged(initdb.Home, containerHome)
	if err != nil {
		return err
	}
	initdb.Args = append(initdb.Args, "-L", filepath.Join(home, templatesFolder))
	if err := p.RunTool(ctx, initdb); err != nil {
		return err
	}
	file := filepath.Join(initdb.Home, runners.DataFolder, "postgresql.conf")
	settings, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, bytes.Replace(settings, []byte(memoryInFiles), []byte("\n"), 1), 0o600)
}

// linkTemplates gives initdb's home the files from which it makes a cluster, with memoryInFiles among the settings.
func (p *installation) linkTemplates(ctx context.Context, initdb runners.Command) error {
	initdb.Args = []string{initdb.Args[0], "--show"}
	var source string
	err := p.Ask(ctx, initdb, func(output string) error {
		match := templatesLine.FindStringSubmatch(output)
		if match == nil {
			return errors.New("has no working initdb beside it")
		}
		source = match[1]
		return nil
	})
	if err != nil {
		return err
	}
	entries, listErr := os.ReadDir(source)
	settings, readErr := os.ReadFile(filepath.Join(source, settingsTemplate))
	folder := filepath.Join(initdb.Home, templatesFolder)
	err = errors.Join(listErr, readErr, os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, settingsTemplate), append(settings, memoryInFiles...), 0o644))
	for _, entry := range entries {
		if err == nil && entry.Name() != settingsTemplate {
			err = os.Symlink(filepath.Join(source, entry.Name()), filepath.Join(folder, entry.Name()))
		}
	}
	return err
}
