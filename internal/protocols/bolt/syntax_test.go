package bolt

import (
	"strings"
	"testing"
)

func TestSyntaxErrorsAreShortAndPointAtThePlace(t *testing.T) {
	keywords := strings.Repeat("ABORTING, '}', ", 100) + "ZONE"
	const parsing = ". The underlying parsing error is "
	for _, c := range []struct{ message, statement, want string }{
		{
			"Error on line 2 position 13" + parsing + "extraneous input '=' expecting {" + keywords + "}", "EXPLAIN MATCH (n)\r\nWHERE n.é = = 1\r\nRETURN n",
			"extraneous input '=' (line 2, column 13)\nWHERE n.é = = 1\n            ^",
		},
		{
			"line 1:19 mismatched input 'RETRUN' expecting {<EOF>, ';'}", "EXPLAIN MATCH (n) RETRUN n",
			"mismatched input 'RETRUN' expecting {<EOF>, ';'} (line 1, column 11)\nMATCH (n) RETRUN n\n          ^",
		},
		{
			"line 1:101 extraneous input '!'", "RETURN '" + strings.Repeat("a ", 44) + "', 1! + 'a secret that is too long to show'",
			"extraneous input '!' (line 1, column 101)\n…, 1! +…\n    ^",
		},
		{
			"Invalid input 'x': expected " + keywords + " (line 1, column 1 (offset: 0))\n\"x\"\n ^", "x",
			"Invalid input 'x' (line 1, column 1 (offset: 0))\n\"x\"\n ^",
		},
		{"line 7:1 of another text", "RETURN 1", "line 7:1 of another text"},
		{"Function 'nope' doesn't exist.", "RETURN nope()", "Function 'nope' doesn't exist."},
	} {
		if got := PointAtSyntaxError(Classify("", c.message, false).Message, c.statement); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
