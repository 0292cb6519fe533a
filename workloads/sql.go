package workloads

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/sql"
)

// An SQLText is a query for the vendors that are asked in SQL.
type SQLText struct {
	Text  SQLScript `yaml:"text" short:"true" doc:"The SQL, with parameters as $name. Several statements make one transaction."`
	Since version   `yaml:"since" json:"-" doc:"The first release that can run it."`
	Skip  string    `yaml:"skip" json:"-" doc:"Why SQL cannot sensibly do it."`
}

func (s SQLText) over(base SQLText) SQLText {
	if s.Text == nil {
		s.Text, s.Skip = base.Text, cmp.Or(s.Skip, base.Skip)
	}
	s.Since = cmp.Or(s.Since, base.Since)
	return s
}

// An SQLScript is the statements of one transaction.
type SQLScript []string

// UnmarshalYAML reads a text or a list of texts, and splits each at its semicolons.
func (s *SQLScript) UnmarshalYAML(decode func(any) error) error {
	var texts []string
	if err := decode(&texts); err != nil {
		return err
	}
	for _, text := range texts {
		statements, err := sql.Split(text)
		if err != nil {
			return err
		}
		for _, statement := range statements {
			if sql.StartsWith(statement, "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT") {
				return fmt.Errorf("leave out %.60s: the statements of a query already run in one transaction", statement)
			}
		}
		*s = append(*s, statements...)
	}
	if len(*s) == 0 {
		return errors.New("there is no statement")
	}
	return nil
}
