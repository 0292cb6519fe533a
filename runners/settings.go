package runners

import (
	"maps"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/secret"
	"github.com/benchgraph/benchgraph/results"
)

// portSetting fixes the Bolt port of any vendor, as it does in mgbench.
const portSetting = "bolt-port"

// FixedPort returns the port that the user asked for, or zero.
func (c Config) FixedPort() (int, error) {
	for key, value := range c.Settings {
		if Dashed(key) != portSetting {
			continue
		}
		port, err := strconv.ParseUint(value, 10, 16)
		if err != nil || port == 0 {
			return 0, fault.Input("--vendor-specific %s=%s: want a port from 1 to 65535", key, value)
		}
		return int(port), nil
	}
	return 0, nil
}

// ServerSettings returns the settings that go to the server as they are.
func (c Config) ServerSettings() map[string]string {
	settings := map[string]string{}
	for key, value := range c.Settings {
		if Dashed(key) != portSetting {
			settings[key] = value
		}
	}
	return settings
}

// AnchorPaths makes the values of some settings absolute, because a native server works in a directory of its own.
func (c Config) AnchorPaths(keys *regexp.Regexp) {
	for key, value := range c.Settings {
		if c.Place != results.Native || value == "" || !keys.MatchString(Dashed(key)) {
			continue
		}
		paths := strings.Split(value, ",")
		for i, path := range paths {
			paths[i], _ = filepath.Abs(path)
		}
		c.Settings[key] = strings.Join(paths, ",")
	}
}

// Dashed spells the name of a flag in one way.
func Dashed(key string) string {
	return strings.ReplaceAll(strings.TrimLeft(key, "-"), "_", "-")
}

// withoutSecrets returns settings as they may be stored and shown.
func withoutSecrets(settings map[string]string) map[string]string {
	shown := maps.Clone(settings)
	for key, value := range shown {
		shown[key] = secret.Shown(key, value)
	}
	return shown
}

// Reserved is the error for a setting that the user may not change.
func Reserved(key string) error {
	return fault.Input("--vendor-specific %s: benchgraph sets this itself, to keep the server private and its data restorable", key)
}
