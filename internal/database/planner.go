package database

import (
	"context"

	"github.com/benchgraph/benchgraph/results"
)

// A Planner is a Conn whose server shows how it runs a statement.
type Planner interface {
	// Operators returns the plan without running the statement.
	Operators(context.Context, Statement) ([]results.Operator, error)
	// Profile runs the statement, and returns the operators that ran with their rows and hits. The server is told of the time-out.
	// It is given a write only where Traits.Rollback holds, and must undo it.
	Profile(context.Context, Statement) ([]results.Operator, error)
}
