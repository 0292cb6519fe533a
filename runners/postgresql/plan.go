package postgresql

import (
	"context"
	"encoding/json"
	"math"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/results"
)

// A planNode is a step of EXPLAIN (FORMAT JSON).
type planNode struct {
	Type      string `json:"Node Type"`
	Operation string `json:"Operation"`
	Join      string `json:"Join Type"`
	Strategy  string `json:"Strategy"`
	Relation  string `json:"Relation Name"`
	Index     string `json:"Index Name"`
	CTE       string `json:"CTE Name"`
	Function  string `json:"Function Name"`
	// Rows is the mean of the Loops. The pages include those of the Plans below.
	Rows      *float64   `json:"Actual Rows"`
	Loops     float64    `json:"Actual Loops"`
	PagesHit  int64      `json:"Shared Hit Blocks"`
	PagesRead int64      `json:"Shared Read Blocks"`
	Plans     []planNode `json:"Plans"`
}

func (c *conn) Operators(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	return c.operators(ctx, s, "FORMAT JSON")
}

// Profile counts as hits the pages that each step asked for itself.
func (c *conn) Profile(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	return c.operators(ctx, s, "ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON")
}

func (c *conn) operators(ctx context.Context, s database.Statement, options string) (operators []results.Operator, err error) {
	if sql.IsCommand(s.Text) {
		return nil, nil
	}
	var text string
	err = c.use(ctx, func(ctx context.Context, pg *pgconn.PgConn) (err error) {
		text, err = explain(ctx, pg, s, "", options)
		return err
	})
	var plans []struct{ Plan planNode }
	if err == nil {
		err = json.Unmarshal([]byte(text), &plans)
	}
	for _, p := range plans {
		operators = p.Plan.appendTo(operators, 0)
	}
	return operators, err
}

func (n planNode) pages() int64 { return n.PagesHit + n.PagesRead }

func (n planNode) appendTo(operators []results.Operator, depth int) []results.Operator {
	detail := n.Relation + n.CTE + n.Function + n.Join + n.Strategy
	if n.Index != "" {
		detail += " using " + n.Index
	}
	if n.Type == "ModifyTable" {
		detail = n.Operation + " " + detail
	}
	o := results.Operator{Name: n.Type, Detail: strings.TrimSpace(detail), Depth: depth}
	if n.Rows != nil {
		own := n.pages()
		for _, below := range n.Plans {
			own -= below.pages()
		}
		o.Rows, o.Hits = new(int64(math.Round(*n.Rows*n.Loops))), new(max(own, 0))
	}
	operators = append(operators, o)
	for _, below := range n.Plans {
		operators = below.appendTo(operators, depth+1)
	}
	return operators
}
