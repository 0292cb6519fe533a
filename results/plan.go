package results

// A Plan is how a server runs one query.
type Plan struct {
	Query string `json:"query"`
	// Operators stand in the order in which servers print them: each before those that feed it.
	// The statements of a transaction follow one another.
	Operators []Operator `json:"operators"`
	// Executions is how many runs, with fixed parameters, the rows and hits add up. Zero means that there are none.
	Executions int `json:"executions,omitempty"`
}

// An Operator is one step of a plan.
type Operator struct {
	Name string `json:"name"`
	// Detail is what the step works on, without estimates and generated names.
	Detail string `json:"detail,omitempty"`
	// Depth is how far the step is indented.
	Depth int `json:"depth,omitempty"`
	// Rows came out of the step, and Hits is the server's own measure of its work. Either is nil where the server does not count it.
	Rows *int64 `json:"rows,omitempty"`
	Hits *int64 `json:"hits,omitempty"`
}

// PlanOf returns the plan of one of the measurement's queries, or nil.
func (m *Measurement) PlanOf(query string) *Plan {
	for i := range m.Plans {
		if m.Plans[i].Query == query {
			return &m.Plans[i]
		}
	}
	return nil
}
