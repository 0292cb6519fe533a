package main

import (
	"strings"
	"testing"
)

func TestRecordedCommandHoldsNoSecret(t *testing.T) {
	for word, want := range map[string]string{
		"--pushgateway=me:s3cret@gateway:9091":          "--pushgateway=gateway:9091",
		"--pushgateway=https://me:s3cret@gateway":       "--pushgateway=https://gateway",
		"--dataset=https://files/a.cypher?token=s3cret": "--dataset=https://files/a.cypher",
		"--var=mirror=https://me:s3cret@files/pokec":    "--var=mirror=https://files/pokec",
		"--vendor-specific=license-key=s3cret":          "--vendor-specific=license-key=(hidden)",
		"--head=build/memgraph\tlicense-key=s3cret":     "--head=build/memgraph license-key=(hidden)",
		"--uri=neo4j://cluster?policy=east":             "--uri=neo4j://cluster?policy=east",
		"social/small/match/pattern_?":                  "social/small/match/pattern_?",
	} {
		if got := strings.Join(withoutSecrets([]string{word}), " "); got != want {
			t.Errorf("%s is recorded as %s", word, got)
		}
	}
}
