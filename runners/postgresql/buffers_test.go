package postgresql

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

func TestBuffersGoByTheGraphAndNotByTheMachine(t *testing.T) {
	for _, c := range []struct {
		setting   string
		data, ram int64
		want      string
	}{
		{sizedBuffers, 40 << 20, 16 << 30, "672MB"},
		{sizedBuffers, 40 << 20, 256 << 30, "672MB"},
		{sizedBuffers, 3 << 30, 16 << 30, "4096MB"},
		{"64MB", 40 << 20, 16 << 30, "64MB"},
	} {
		launch := runners.Launch{Home: t.TempDir()}
		launch.Restored.Import.DiskBytes = c.data
		if err := os.Mkdir(filepath.Join(launch.Home, runners.DataFolder), 0o700); err != nil {
			t.Fatal(err)
		}
		site := &runners.Site{Config: runners.Config{Place: results.Docker}, RAM: c.ram}
		p := &installation{Site: site, identity: results.Info{Settings: map[string]string{"shared_buffers": c.setting}}}
		if command, err := p.Command(launch); err != nil || !slices.Contains(command.Args, "shared_buffers="+c.want) {
			t.Errorf("%+v gives %v, %v", c, command.Args, err)
		}
	}
}
