// Package progress lets slow steps say what they are doing without knowing who listens.
package progress

// A Unit is what a task counts.
type Unit string

// The units that tasks count in.
const (
	Bytes   Unit = "bytes"
	Rows    Unit = "rows"
	Queries Unit = "queries"
	Seconds Unit = "s"
)

// A Reporter receives progress. Its methods are safe for concurrent use.
type Reporter interface {
	// Note says one thing that the user should know, such as what was installed.
	Note(format string, args ...any)
	// Begin opens a task. A total of zero means that the size is unknown.
	Begin(name string, total int64, unit Unit) Task
}

// A Task is a step under way. Its methods are safe for concurrent use.
type Task interface {
	Add(n int64)
	End()
}

// Discard is a Reporter that shows nothing.
type Discard struct{}

func (Discard) Note(string, ...any)            {}
func (Discard) Begin(string, int64, Unit) Task { return Discard{} }
func (Discard) Add(int64)                      {}
func (Discard) End()                           {}
