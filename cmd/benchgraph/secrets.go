package main

import (
	"strings"

	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/runners"
)

// withoutSecrets returns a normalised command line as it may be stored.
func withoutSecrets(command []string) []string {
	shown := make([]string, len(command))
	for i, word := range command {
		switch flag, value, _ := strings.Cut(word, "="); flag {
		case "--pushgateway":
			// Its address needs no scheme, even with a login.
			if login := strings.LastIndex(value, "@"); login >= 0 && !strings.Contains(value, "://") {
				word = flag + "=" + value[login+1:]
			}
		case "--vendor-specific":
			word = flag + "=" + hideSettings(value)
		case "--base", "--head":
			word = flag + "=" + hideSettings(strings.Fields(value)...)
		}
		shown[i] = download.RedactedIn(word)
	}
	return shown
}

func isSecret(name, text string) bool {
	return runners.HideSecrets(map[string]string{name: text})[name] != text && name != "password-file" ||
		name == "pushgateway" && strings.Contains(text, "@")
}

func hideSettings(items ...string) string {
	for i, item := range items {
		if key, value, ok := strings.Cut(item, "="); ok {
			items[i] = key + "=" + runners.HideSecrets(map[string]string{key: value})[key]
		}
	}
	return strings.Join(items, " ")
}
