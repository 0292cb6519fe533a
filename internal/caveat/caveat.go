// Package caveat holds the reasons to read a number with care. They travel as
// values from the place that notices them into the result and every report.
package caveat

import "fmt"

// A Code names a kind of caveat. Codes are stored in result files, so they never change.
type Code string

// A Caveat qualifies a figure without invalidating it.
type Caveat struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// New returns a caveat whose message is a whole sentence for the user.
func New(code Code, format string, args ...any) Caveat {
	return Caveat{Code: code, Message: fmt.Sprintf(format, args...)}
}
