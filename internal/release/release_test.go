package release

import "testing"

func TestAtLeast(t *testing.T) {
	for _, c := range []struct {
		version, minimum string
		want             bool
	}{
		{"v3.12.0", "3.2", true}, {"3.2", "3.12", false}, {"5", "5.0.0", true}, {"2026.08.1", "5.26", true},
		{"3.1.0+900~abc", "3.1.1", false}, {"3.1-rc9", "3.1.1", false}, {"", "9", true}, {"Neo4j/5.12.0", "5.13", false},
	} {
		if got := AtLeast(c.version, c.minimum); got != c.want {
			t.Errorf("AtLeast(%q, %q) = %v", c.version, c.minimum, got)
		}
	}
	if !Same("3.12.0-open-source", "3.12.0") || Same("3.12.1", "3.12.0") {
		t.Error("a suffix must not tell releases apart, and a number must")
	}
}
