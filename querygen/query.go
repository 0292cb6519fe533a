package querygen

// A Class is the part that a query plays in a mix.
type Class string

// The classes. A query of no class runs only alone or as the query under test.
const (
	Write      Class = "write"
	Read       Class = "read"
	Update     Class = "update"
	Analytical Class = "analytical"
	None       Class = "none"
)

// Choices lists the valid values.
func (Class) Choices() []string {
	return []string{string(Write), string(Read), string(Update), string(Analytical), string(None)}
}

// A Query is a unit of work in one dialect.
type Query struct {
	Name  string `json:"name"`
	Class Class  `json:"class,omitempty"`
	// Weight is the query's part of its class's share. Zero means one.
	Weight float64 `json:"weight,omitempty"`
	// Writes says that the query may change the graph.
	Writes bool `json:"writes,omitempty"`
	// AutoCommit says that the query cannot run in an explicit transaction, so cannot be rolled back.
	AutoCommit bool `json:"auto_commit,omitempty"`
	// Statements run in one transaction, all with the same parameter values.
	Statements []string `json:"statements"`
	Params     Params   `json:"params,omitempty"`
	// Keeps is empty, or has for each statement the columns that are parameters of later ones.
	Keeps [][]string `json:"keeps,omitempty"`
	// Stride is set where several streams of a scenario have the query.
	Stride Stride `json:"stride,omitzero"`
	// Identity, when set, stands for Statements and Params in fingerprints.
	// It is the same for all the dialects of a query.
	Identity string `json:"identity,omitempty"`
}

// statements returns the statements without their parameters.
func (q Query) statements() []Statement {
	statements := make([]Statement, len(q.Statements))
	for i, text := range q.Statements {
		statements[i].Text = text
		if i < len(q.Keeps) && i < len(q.Statements)-1 {
			statements[i].Keeps = q.Keeps[i]
		}
	}
	return statements
}

// Limit is the most times that q can run before a sequence or a draw without
// replacement runs out. A query that New would refuse has no limit.
func (q Query) Limit() int64 {
	record, err := q.Params.Compile(0, q.Name)
	if err != nil {
		return Unlimited
	}
	return q.Stride.within(record.Limit())
}
