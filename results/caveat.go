package results

import (
	"fmt"
	"slices"
)

// A CaveatCode names a kind of caveat. Codes are stored in result files, so they never change.
type CaveatCode string

// A Caveat qualifies a figure without invalidating it. It travels from the place that notices it into every report.
type Caveat struct {
	Code    CaveatCode `json:"code"`
	Message string     `json:"message"`
}

// NewCaveat returns a caveat whose message is a whole sentence for the user.
func NewCaveat(code CaveatCode, format string, args ...any) Caveat {
	return Caveat{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AddCaveats appends the caveats whose code is not yet in the list.
func AddCaveats(list *[]Caveat, more ...Caveat) {
	known := len(*list)
	for _, c := range more {
		if !slices.ContainsFunc((*list)[:known], func(old Caveat) bool { return old.Code == c.Code }) {
			*list = append(*list, c)
		}
	}
}

// NotStarted marks a measurement that failed because its server did not start, which says nothing about speed.
const NotStarted CaveatCode = "not-started"

// Resumed marks a run of which a part was measured later than the rest.
const Resumed CaveatCode = "resumed"
