package results

// An AnswerCheck says whether the targets of a run answered one query alike, before any of them was measured.
type AnswerCheck struct {
	Query string `json:"query"`
	// Class is the part that the query plays in a mix, such as read or analytical.
	Class     string    `json:"class,omitempty"`
	Agreement Agreement `json:"agreement"`
	// Detail says what was compared, where the answers differ, or why there are none.
	Detail string `json:"detail,omitempty"`
}

// An Agreement is the outcome of an AnswerCheck.
type Agreement string

// The agreements. AnswerFailed and NotCompared are one target's own, and the others hold for all that answered.
const (
	SameAnswers Agreement = "same"
	// EmptyAnswers agree, but no row came back and nothing changed.
	EmptyAnswers Agreement = "empty"
	// UnprovenAnswers have other rows, which may all be right.
	UnprovenAnswers Agreement = "unproven"
	AnswersDiffer   Agreement = "differs"
	AnswerFailed    Agreement = "failed"
	NotCompared     Agreement = "not compared"
)
