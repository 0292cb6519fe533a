package memgraph

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

func FuzzParseFlags(f *testing.F) {
	f.Add("warning\n<AllFlags><flag><name>bolt_port</name><default>1</default><current>2</current></flag></AllFlags>\nmore")
	f.Fuzz(func(t *testing.T, output string) {
		flags, _ := parseFlags(output)
		for name := range flags {
			if strings.Contains(name, "_") {
				t.Errorf("%q has two spellings", name)
			}
		}
	})
}

func TestAnImageKeepsItsModulesAndTheirFiles(t *testing.T) {
	m := &installation{Site: &runners.Site{Config: runners.Config{Place: results.Docker}}, listed: map[string]flag{
		modulesFlag: {Current: "/modules"}, "query-callable-mappings-path": {Current: "/aliases.json"}, "isolation-level": {Default: "a", Current: "b"},
	}}
	if undone := m.undoConfigFiles(); !maps.Equal(undone, map[string]string{"isolation-level": "a"}) {
		t.Errorf("set back %v", undone)
	}
	m.identity.Settings = m.flags()
	c, err := m.Command(runners.Launch{Home: "/home"})
	if err != nil || !slices.Contains(c.Env, imagePython) || c.ImageUser != Name {
		t.Errorf("the image's Python packages are out of reach: %+v (%v)", c, err)
	}
	if !slices.Contains(c.Args, "--data-directory="+c.Mounts["."]+"/data") {
		t.Errorf("the data directory is not below the mount's root: %+v", c)
	}
}

func TestTheAuthorizedUserHasARestriction(t *testing.T) {
	for version, want := range map[string]string{
		"2.14.1": "GRANT NOTHING ON LABELS :", "3.7.0": "GRANT NOTHING ON NODES CONTAINING LABELS :", "3.12.0": "DENY READ ON NODES CONTAINING LABELS :",
	} {
		m := &installation{Site: &runners.Site{}, identity: results.Info{Version: version}}
		if _, grants, _ := m.Authorization("user", "password"); !strings.Contains(strings.Join(grants, ";"), want) {
			t.Errorf("%s: %q", version, grants)
		}
	}
}
