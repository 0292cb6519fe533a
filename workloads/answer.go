package workloads

import "context"

// An Answer says how two results of a query compare, where its text does not show it.
type Answer struct {
	Sets      []string `yaml:"sets" doc:"Columns whose lists have no order."`
	Ignore    []string `yaml:"ignore" doc:"Columns and properties that may differ, such as clocks and scores."`
	Tolerance *float64 `yaml:"tolerance" doc:"The relative difference up to which floats are equal."`
	Among     Text     `yaml:"among" doc:"A query with the same parameters and columns that returns every right row."`
	Skip      string   `yaml:"skip" doc:"Why the answers cannot be compared."`
}

// CheckAnswer refuses rules that would let any answer pass or change the data. A measurement does not need them.
func (q *Query) CheckAnswer() error {
	if t := q.Answer.Tolerance; t != nil && (*t < 0 || *t >= 1) {
		return q.errorf("tolerance is %v: use a fraction below 1, such as 0.05 for 5%%", *t)
	}
	if among := q.Answer.Among; among.hasText() {
		if err := among.checkLookup(); err != nil {
			return among.At.Errorf("among: %w", err)
		}
	}
	return nil
}

// Among returns the statement that lists every right row, once the gate has admitted it, or nothing.
func (q *Query) Among(ctx context.Context, gate Gate) (string, error) {
	if q.Answer.Among.unsupported(gate.Dialect(), "") != "" {
		return "", nil
	}
	return gate.admitLookup(ctx, q.Answer.Among.At, "the among of "+q.Name, q.Answer.Among)
}
