package protocols

import "fmt"

// The codes of a statement that cannot give later ones the values that it keeps.
const (
	CodeNotOneRow     = "Client.NotOneRow"
	CodeUnusableValue = "Client.UnusableValue"
)

// NotOneRow is the failure of a statement that keeps a column and returned no row, or several.
func NotOneRow(column string, rows int64) *Failure {
	found := "no row"
	if rows > 0 {
		found = fmt.Sprint(rows, " rows")
	}
	return &Failure{Code: CodeNotOneRow, Message: fmt.Sprintf("the statement that gives $%s its value returned %s, and must return exactly one", column, found)}
}

// MissingColumn is the failure of a statement that lacks a column that it keeps.
func MissingColumn(column string) *Failure {
	return &Failure{Code: CodeUnusableValue, Message: fmt.Sprintf("the statement that gives $%s its value returned no column of that name", column)}
}

// GraphValue is the failure of a statement that keeps a part of the graph, which no server takes as a parameter.
func GraphValue(column string) *Failure {
	return &Failure{Code: CodeUnusableValue, Message: fmt.Sprintf("$%s cannot hold a node, an edge or a path: return a property that identifies it", column)}
}
