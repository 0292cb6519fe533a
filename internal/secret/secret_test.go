package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func TestSettingsAreShownWithoutTheirSecrets(t *testing.T) {
	var s Set
	for _, c := range [][3]string{
		{"nodes", "10", "10"},
		{"password", "a", "(hidden)"},
		{"password", "b", "(hidden)#2"},
		{"password", "a", "(hidden)"},
		{"API_KEY", "c", "(hidden)"},
		{"masterauth", "g", "(hidden)"},
		{"tls-key-file-pass", "h", "(hidden)"},
		{"db_pass", "i", "(hidden)"},
		{"bypass", "1", "1"},
		{"jvm", "-Dstore.password=d", "(hidden)"},
		{"mirror", "https://me:e@files/pokec?token=f", "https://files/pokec"},
		{"mirror", "https://you:e@files/pokec", "https://files/pokec#2"},
	} {
		if got := s.Add(c[0], c[1]); got != c[2] {
			t.Errorf("%s=%s is shown as %s", c[0], c[1], got)
		}
	}
}

func TestNoLongPieceOfASecretSurvivesInAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Z0-9]{1,30}`).Draw(t, "secret")
		piece := value[:rapid.IntRange(min(len(value), 8), len(value)).Draw(t, "what the server quotes")]
		var s Set
		s.Add("token", value)
		err := s.HideIn(fault.Input("near '%s...", piece))
		if err.Error() != "near '(hidden)..." || strings.Contains(err.Error(), piece) || fault.ExitCode(err) != fault.ExitInput {
			t.Fatalf("got %v", err)
		}
	})
}
