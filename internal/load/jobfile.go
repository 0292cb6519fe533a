package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// MaxJobBytes bounds the JSON of a job. Only parameter values that are listed, not generated, make one large.
const MaxJobBytes = 32 << 20

// The other limits of a job's file. Two bytes of JSON become a generator of 500, and a query gets a histogram of 300 KiB.
const (
	maxJobDepth   = 128
	maxJobTokens  = 4_000_000
	maxJobObjects = 20_000
	maxJobQueries = 1000
)

// ReadJob reads a job's file. Its errors are the input's fault.
func ReadJob(path string) (job Job, err error) {
	text, err := textfile.ReadAll(path, MaxJobBytes)
	if err != nil {
		return job, err
	}
	offset, err := checkJobText(text)
	if err == nil {
		offset, err = job.decode(text)
	}
	if err != nil && offset > 0 {
		return job, textfile.Errorf(path, 1+bytes.Count(text[:offset], []byte{'\n'}), "this is not a job: %w", err)
	} else if err != nil {
		return job, fault.Input("%s is not a job: %w", path, err)
	}
	return job, nil
}

// checkJobText holds a text against the grammar and the limits, and says how far it came.
func checkJobText(text []byte) (offset int64, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for tokens, objects := 0, 0; tokens == 0 || decoder.StackDepth() > 0; tokens++ {
		token, err := decoder.ReadToken()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return syntax.ByteOffset, syntax.Err
		}
		if token.Kind() == '{' {
			objects++
		}
		switch {
		case err != nil:
			return 0, errors.New("it is empty")
		case decoder.StackDepth() > maxJobDepth:
			return decoder.InputOffset(), fmt.Errorf("it nests more than %d deep", maxJobDepth)
		case objects > maxJobObjects || tokens > maxJobTokens:
			return decoder.InputOffset(), fmt.Errorf("it holds more than %d objects or %d tokens", maxJobObjects, maxJobTokens)
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return decoder.InputOffset(), errors.New("more follows its end")
	}
	return 0, nil
}

// decode says where a value of the wrong type stands.
func (j *Job) decode(text []byte) (offset int64, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(j)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return wrong.Offset, fmt.Errorf("%s cannot be this %s", wrong.Field, wrong.Value)
	} else if err != nil {
		return 0, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	queries := 0
	for _, part := range j.Pool.Parts {
		queries += len(part.Queries)
	}
	if queries > maxJobQueries {
		return 0, fmt.Errorf("it has more than %d queries", maxJobQueries)
	}
	return 0, nil
}
