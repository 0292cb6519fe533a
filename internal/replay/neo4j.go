package replay

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/querygen"
)

// A neo4jLine is what a replay needs of an entry in the layout QueryLogJsonLayout.json.
type neo4jLine struct {
	Time     string `json:"time"`
	Type     string `json:"type"`
	Event    string `json:"event"`
	Elapsed  uint32 `json:"elapsedTimeMs"`
	Source   string `json:"source"`
	Database string `json:"database"`
	Query    string `json:"query"`
	Params   string `json:"queryParameters"`
}

// A neo4jReader reads the entries of Neo4j's query log.
type neo4jReader struct {
	database         string
	failed, internal int64
}

// parse returns nil for all but a user's query that succeeded. The entry of its start would only repeat it.
func (r *neo4jReader) parse(text string) (*Entry, error) {
	var line neo4jLine
	if err := json.Unmarshal([]byte(text), &line); err != nil {
		return nil, withoutValues(text, err)
	}
	switch {
	case line.Type == "transaction", line.Type == "query" && line.Event == "start":
		return nil, nil
	case line.Type == "query" && line.Event == "fail":
		r.failed++
		return nil, nil
	case line.Type != "query" || line.Event != "success":
		return nil, errors.New(`this is no entry of Neo4j's query log, which has a known "type" and "event"; boltclient's lines start with [`)
	case line.Database == "system" || strings.HasPrefix(line.Source, "embedded-session"):
		r.internal++
		return nil, nil
	case r.database != "" && line.Database != r.database:
		return nil, errors.New("this query ran on another database than those before it: keep the lines of one database")
	}
	r.database = line.Database
	return line.entry()
}

func (line neo4jLine) entry() (*Entry, error) {
	params, err := encodeParameters(line.Params)
	if err != nil {
		return nil, err
	}
	e := &Entry{Statements: []querygen.Statement{{Text: line.Query, Params: params}}}
	// Only over Bolt does the source name one connection.
	if strings.HasPrefix(line.Source, "bolt-session") {
		e.Session = line.Source
	}
	err = e.setDate(line.Time)
	e.start = max(0, e.start-int64(line.Elapsed)*int64(time.Millisecond))
	return e, err
}

// withoutValues rewords an error of the JSON library, which would quote the text.
func withoutValues(text string, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		before := strings.TrimRight(text[:min(int(syntax.ByteOffset), len(text))], "\r\n")
		return fmt.Errorf("column %d: the JSON is malformed or cut short", utf8.RuneCountInString(before)+1)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%q has another type than in Neo4j's query log", semantic.JSONPointer.LastToken())
	}
	return errors.New("the JSON is malformed")
}
