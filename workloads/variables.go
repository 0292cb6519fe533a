package workloads

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

type variableSet map[string]*yamlfile.Node

// variantVariable holds the name of the variant.
const variantVariable = "variant"

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	thousands  = regexp.MustCompile(`^-?\d{1,3}(_\d{3})+$`)
	// reference matches ${...}, and the $${ that stands for a plain ${.
	reference = regexp.MustCompile(`\$\$\{|\$\{[^{}\n]+\}`)
)

func (s variableSet) Validate() error {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if !identifier.MatchString(key) || key == variantVariable {
			return s[key].Errorf("%.60q cannot be a variable: use letters, digits and _, and not the word variant", key)
		}
	}
	return nil
}

// An expander replaces references to variables, which may refer to each other.
type expander struct {
	variables variableSet
	// overrides are the values set from outside.
	overrides map[string]string
	open      []string
	// spent counts the values and text that references have added.
	spent int
}

func (e *expander) expand(n *yamlfile.Node) (*yamlfile.Node, error) { return n.Substitute(e.scalar) }

func (e *expander) scalar(n *yamlfile.Node) (*yamlfile.Node, error) {
	if !strings.Contains(n.Text, "$") {
		return n, nil
	}
	if variable, ok := strings.CutPrefix(n.Text, "$"); ok && !n.Quoted && identifier.MatchString(variable) {
		return e.lookup(n.Position, variable)
	}
	if strings.HasPrefix(n.Text, "${") && reference.FindString(n.Text) == n.Text {
		return e.evaluate(n.Position, n.Text)
	}
	var mistakes yamlfile.Mistakes
	text := reference.ReplaceAllStringFunc(n.Text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		value, err := e.evaluate(n.Position, match)
		if err == nil && (value.Kind != yamlfile.Scalar || value.IsNull()) {
			err = n.Errorf("%s stands within text, so it needs a single value", match)
		}
		if mistakes.Add(err) {
			return ""
		}
		return value.Text
	})
	return &yamlfile.Node{Position: n.Position, Kind: yamlfile.Scalar, Text: text, Quoted: true}, mistakes.Err()
}

func (e *expander) lookup(at yamlfile.Position, variable string) (*yamlfile.Node, error) {
	value, ok := e.variables[variable]
	if text, isSet := e.overrides[variable]; ok && isSet && variable != variantVariable {
		value = yamlfile.Plain(at, text)
	}
	switch {
	case !ok:
		return nil, at.Errorf("unknown variable %s: %s", variable, suggest.Hint(variable, slices.Sorted(maps.Keys(e.variables))))
	case slices.Contains(e.open, variable):
		return nil, at.Errorf("variable %s is defined by itself", variable)
	case len(e.open) >= yamlfile.MaxDepth:
		return nil, at.Errorf("variables refer to each other over %d deep", yamlfile.MaxDepth)
	case e.spent > yamlfile.MaxValues:
		return nil, at.Errorf("variables expand to over %d values", yamlfile.MaxValues)
	}
	e.spent += value.Size()
	if !value.Quoted && thousands.MatchString(value.Text) {
		// Not every Cypher reads 10_000.
		return yamlfile.Plain(value.Position, strings.ReplaceAll(value.Text, "_", "")), nil
	}
	e.open = append(e.open, variable)
	defer func() { e.open = e.open[:len(e.open)-1] }()
	return e.expand(value)
}

// evaluate gives the value of ${name} or of ${arithmetic}.
func (e *expander) evaluate(at yamlfile.Position, match string) (*yamlfile.Node, error) {
	source := strings.TrimSpace(match[len("${") : len(match)-1])
	if identifier.MatchString(source) {
		return e.lookup(at, source)
	}
	const maxArithmetic = 200
	if len(source) > maxArithmetic {
		return nil, at.Errorf("${...} holds over %d characters", maxArithmetic)
	}
	expression, err := parser.ParseExpr(source)
	if err != nil {
		return nil, at.Errorf("%s: %w", match, errArithmetic)
	}
	value, err := e.compute(at, expression)
	if errors.Is(err, errArithmetic) {
		return nil, at.Errorf("%s: %w", match, err)
	} else if err != nil {
		return nil, err
	}
	if whole := constant.ToInt(value); whole.Kind() == constant.Int {
		return yamlfile.Plain(at, whole.ExactString()), nil
	}
	f, _ := constant.Float64Val(value)
	return yamlfile.Plain(at, strconv.FormatFloat(f, 'f', -1, 64)), nil
}

var errArithmetic = errors.New("use numbers, variables that hold numbers and + - * / ( ), or write $${ for a plain ${")

func (e *expander) compute(at yamlfile.Position, expression ast.Expr) (constant.Value, error) {
	switch x := expression.(type) {
	case *ast.ParenExpr:
		return e.compute(at, x.X)
	case *ast.BasicLit:
		return numberIn(yamlfile.Plain(at, x.Value))
	case *ast.Ident:
		value, err := e.lookup(at, x.Name)
		if err != nil {
			return nil, err
		}
		return numberIn(value)
	case *ast.UnaryExpr:
		return e.compute(at, &ast.BinaryExpr{X: &ast.BasicLit{Value: "0"}, Op: x.Op, Y: x.X})
	case *ast.BinaryExpr:
		left, leftErr := e.compute(at, x.X)
		right, rightErr := e.compute(at, x.Y)
		if err := errors.Join(leftErr, rightErr); err != nil {
			return nil, err
		}
		return operate(left, x.Op, right)
	}
	return nil, errArithmetic
}

func operate(left constant.Value, op token.Token, right constant.Value) (constant.Value, error) {
	switch {
	case op == token.QUO && constant.Sign(right) == 0:
		return nil, fmt.Errorf("division by zero: %w", errArithmetic)
	case op == token.QUO && left.Kind() == constant.Int && right.Kind() == constant.Int:
		op = token.QUO_ASSIGN // integer division, as in Cypher
	case !slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO}, op):
		return nil, errArithmetic
	}
	return constant.BinaryOp(left, op, right), nil
}

func numberIn(n *yamlfile.Node) (constant.Value, error) {
	var value any
	if err := yamlfile.Plain(n.Position, n.Text).Decode(&value); err != nil {
		return nil, err
	}
	switch v := value.(type) {
	case int64:
		return constant.MakeInt64(v), nil
	case float64:
		// From decimal text, so that 0.1 is a tenth.
		return constant.MakeFromLiteral(strconv.FormatFloat(v, 'e', -1, 64), token.FLOAT, 0), nil
	}
	return nil, fmt.Errorf("%.60q is no number: %w", n.Text, errArithmetic)
}
