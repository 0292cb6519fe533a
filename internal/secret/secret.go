// Package secret keeps passwords, keys and logins out of everything that is shown or stored.
package secret

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/download"
)

// Hidden stands where a secret was.
const Hidden = "(hidden)"

var secretName = regexp.MustCompile(`(?i)passw(or)?d|pwd|passphrase|credential|secret|token|(licen[sc]e|access|api|private).?key|masterauth|(^|[-_.\s])pass(=|$)`)

// Shown returns a setting's value as it may be shown: hidden whole, without the logins of its addresses, or unchanged.
func Shown(name, value string) string {
	shown := download.RedactedIn(value)
	switch {
	case value != "" && secretName.MatchString(name) && name != "password-file":
		return Hidden
	case strings.Contains(shown, "=") && secretName.MatchString(shown):
		// The value holds settings of its own, such as flags for a JVM.
		return Hidden
	case name == "pushgateway" && !strings.Contains(value, "://"):
		// Its address needs no scheme, even with a login.
		return value[strings.LastIndex(value, "@")+1:]
	}
	return shown
}

// A Set holds the secrets of one command. Its zero value is empty, and nil hides only the logins of addresses.
type Set struct {
	// alike has, for each name and shown text, the values that are shown that way.
	alike  map[[2]string][]string
	values []string
}

// Add notes a setting and returns it as Shown does. A further secret that would look
// the same gets a number, so that a sweep over secrets has a name for each.
func (s *Set) Add(name, value string) string {
	shown := Shown(name, value)
	if shown == value || s == nil {
		return shown
	}
	if s.alike == nil {
		s.alike = map[[2]string][]string{}
	}
	key := [2]string{name, shown}
	if !slices.Contains(s.alike[key], value) {
		s.alike[key] = append(s.alike[key], value)
		if shown == Hidden {
			s.values = append(s.values, value)
		}
	}
	if i := slices.Index(s.alike[key], value); i > 0 {
		return fmt.Sprintf("%s#%d", shown, i+1)
	}
	return shown
}

// AreIn says that a JSON text holds one of the secrets.
func (s *Set) AreIn(text []byte) bool {
	return slices.ContainsFunc(s.values, func(value string) bool {
		quoted, _ := json.Marshal(value)
		return bytes.Contains(text, quoted[1:len(quoted)-1])
	})
}

// Hide removes the secrets from free text. It also removes their longer
// pieces, because a server's message may quote a query cut short or escaped.
func (s *Set) Hide(text string) string {
	const shortestPiece = 8
	text = download.RedactedIn(text)
	if s == nil || len(s.values) == 0 {
		return text
	}
	covered := make([]bool, len(text))
	for _, value := range s.values {
		size := min(len(value), shortestPiece)
		for start := range len(text) - size + 1 {
			if strings.Contains(value, text[start:start+size]) {
				for i := range size {
					covered[start+i] = true
				}
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !covered[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			shown.WriteString(Hidden)
		}
	}
	return shown.String()
}

// HideIn returns an error that wraps err, with the secrets removed from its text.
func (s *Set) HideIn(err error) error {
	if err == nil {
		return nil
	}
	return hiddenError{s.Hide(err.Error()), err}
}

type hiddenError struct {
	text  string
	cause error
}

func (e hiddenError) Error() string { return e.text }
func (e hiddenError) Unwrap() error { return e.cause }
