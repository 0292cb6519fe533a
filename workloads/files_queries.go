package workloads

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
)

// The limits of a queries file.
const (
	maxQueriesBytes = 4 << 20
	// maxQueriesValues is more than a file of that size can hold without aliases.
	maxQueriesValues = maxQueriesBytes / 2
)

// readQueries returns the queries of a Cypher file as a definition would have them.
func readQueries(path string) (*yamlfile.Node, error) {
	text, err := textfile.ReadAll(path, maxQueriesBytes)
	if err != nil {
		return nil, err
	}
	statements, err := cypher.Split(string(text), path)
	if err != nil {
		return nil, err
	}
	queries := &yamlfile.Node{Position: yamlfile.Position{File: path, Line: 1}, Kind: yamlfile.Mapping}
	taken, values := map[string]bool{}, 0
	constants := map[string]*yamlfile.Node{}
	for len(statements) > 0 {
		if first := statements[0]; cypher.StartsWith(first.Text, ":", "param") || cypher.StartsWith(first.Text, ":", "params") {
			if err := readConstants(yamlfile.Position{File: path, Line: first.Line}, first.Text, constants); err != nil {
				return nil, err
			}
			// A comment above the command is about the query that it serves.
			if statements = statements[1:]; len(statements) > 0 {
				statements[0].Comments = append(first.Comments, statements[0].Comments...)
			}
			continue
		}
		var unit []cypher.Statement
		if unit, statements, err = nextUnit(path, statements); err != nil {
			return nil, err
		}
		title, query, err := describe(path, unit, len(queries.Fields)+1, taken)
		if err != nil {
			return nil, err
		}
		giveConstants(query, unit, constants)
		if set(queries, title, query); len(queries.Fields) > maxQueries {
			return nil, query.Errorf("a queries file may have %d queries: to vary values, use $parameters", maxQueries)
		}
		if values += query.Size(); values > maxQueriesValues {
			return nil, query.Errorf("the comments and parameters hold over %d values, counting those that aliases repeat", maxQueriesValues)
		}
		taken[title] = true
	}
	if len(queries.Fields) == 0 {
		return nil, fault.Input("%s holds no query", path)
	}
	return queries, nil
}

// readConstants adds the values of a :param command to constants.
func readConstants(at yamlfile.Position, command string, constants map[string]*yamlfile.Node) error {
	params, err := cypher.ParseParams(command)
	if err != nil {
		return at.Errorf("%w", err)
	}
	for _, p := range params {
		value, ok := cypher.Constant(p.Expression)
		if !ok || value == nil {
			return at.Errorf("in a queries file, :param takes numbers, strings, booleans, lists and maps, not %.60s: "+
				"use a comment such as // parameters: {%s: {uniform: [1, 9]}}", p.Expression, p.Name)
		}
		constants[p.Name] = &yamlfile.Node{Position: at, Kind: yamlfile.Mapping}
		set(constants[p.Name], "value", nodeOf(at, value))
	}
	return nil
}

func nodeOf(at yamlfile.Position, value any) *yamlfile.Node {
	switch v := value.(type) {
	case nil:
		return yamlfile.Plain(at, "null")
	case string:
		return literal(at, v)
	case float64:
		return yamlfile.Plain(at, strconv.FormatFloat(v, 'e', 17, 64))
	case []any:
		list := &yamlfile.Node{Position: at, Kind: yamlfile.List}
		for _, item := range v {
			list.Items = append(list.Items, nodeOf(at, item))
		}
		return list
	case map[string]any:
		mapping := &yamlfile.Node{Position: at, Kind: yamlfile.Mapping}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			set(mapping, key, nodeOf(at, v[key]))
		}
		return mapping
	}
	return yamlfile.Plain(at, fmt.Sprint(value))
}

// giveConstants adds the constants that a query uses to its parameters, unless a comment gives them.
func giveConstants(query *yamlfile.Node, unit []cypher.Statement, constants map[string]*yamlfile.Node) {
	parameters := query.Get("parameters")
	if parameters == nil {
		parameters = &yamlfile.Node{Position: query.Position, Kind: yamlfile.Mapping}
	}
	given := map[string]bool{}
	for _, field := range parameters.Fields {
		for _, name := range querygen.Names(strings.ReplaceAll(field.Key, "$", "")) {
			given[name] = true
		}
	}
	for _, statement := range unit {
		for _, name := range cypher.Parameters(statement.Text) {
			if constants[name] != nil && !given[name] {
				set(parameters, name, constants[name])
				given[name] = true
			}
		}
	}
	if query.Get("parameters") == nil && len(parameters.Fields) > 0 {
		set(query, "parameters", parameters)
	}
}

// nextUnit cuts off one statement, or all from :begin to :commit.
func nextUnit(path string, statements []cypher.Statement) (unit, rest []cypher.Statement, err error) {
	first := statements[0]
	if !first.Command {
		return statements[:1], statements[1:], nil
	}
	is := func(s cypher.Statement, command string) bool {
		return strings.EqualFold(strings.TrimRight(s.Text, "; "), command)
	}
	at := yamlfile.Position{File: path, Line: first.Line}
	if !is(first, ":begin") {
		return nil, nil, at.Errorf("%.60s cannot stand here: of the shell's commands, a queries file takes :param, and :begin and then :commit", first.Text)
	}
	end := 1 + slices.IndexFunc(statements[1:], func(s cypher.Statement) bool { return s.Command })
	if end < 2 || !is(statements[end], ":commit") {
		return nil, nil, at.Errorf(":begin needs statements and then :commit")
	}
	return statements[:end], statements[end+1:], nil
}

var (
	// setting matches a comment that holds a key of the query, in YAML.
	setting  = regexp.MustCompile(`(?i)^(name|class|weight|writes|parameters|expect|answer)\s*:\s*(.*)$`)
	bareName = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)
	// innerName matches the name of a query inside another one.
	innerName = regexp.MustCompile(`\n[ \t]*//[ \t]*name:`)
	// valueForms match what the keys can take.
	valueForms = map[string]*regexp.Regexp{
		"name":       regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM\s_.+-]{0,99}$`),
		"class":      regexp.MustCompile(`(?i)^['"]?(` + strings.Join(querygen.Class("").Choices(), "|") + `)['"]?(\s+#|$)`),
		"weight":     regexp.MustCompile(`^[\d._e+-]+(\s+#|$)`),
		"writes":     regexp.MustCompile(`(?i)^(true|false|yes|no)(\s+#|$)`),
		"parameters": regexp.MustCompile(`^(\{|[$\pL\pN_]+(, *[$\pL\pN_]+)*:\s)`),
		"expect":     regexp.MustCompile(`^(\{|[a-z]+:\s)`),
		"answer":     regexp.MustCompile(`^(\{|[a-z]+:\s)`),
	}
)

// settingIn returns the key and value in a comment, or no key for prose such as "Answer: 42". In lower
// case, a key that changes a measurement or a gate always counts, so that a mistake in its value is reported.
func settingIn(comment string) (key, value string) {
	match := setting.FindStringSubmatch(comment)
	if match == nil {
		return "", ""
	}
	key = strings.ToLower(match[1])
	if valueForms[key].MatchString(match[2]) || key == match[1] && key != "answer" && key != "parameters" {
		return key, match[2]
	}
	return "", ""
}

// checkSemicolons refuses a statement that has swallowed the next one.
func checkSemicolons(path string, s cypher.Statement) error {
	offset := cypher.MissingSemicolon(s.Text)
	if name := innerName.FindStringIndex(s.Text); offset < 0 && name != nil {
		offset = name[1]
	}
	if offset < 0 {
		return nil
	}
	return textfile.Errorf(path, s.Line+strings.Count(s.Text[:offset], "\n"),
		"a semicolon is missing: another query seems to begin here, but the one from line %d has not ended", s.Line)
}

// describe names a query and gives it the settings in the comments above it.
func describe(path string, unit []cypher.Statement, number int, taken map[string]bool) (string, *yamlfile.Node, error) {
	at := yamlfile.Position{File: path, Line: unit[0].Line}
	title, named, query := fmt.Sprintf("query_%d", number), false, &yamlfile.Node{Position: at, Kind: yamlfile.Mapping}
	var texts []string
	for _, statement := range unit {
		if err := checkSemicolons(path, statement); err != nil {
			return "", nil, err
		}
		if !statement.Command {
			texts = append(texts, statement.Text)
		}
	}
	set(query, "cypher", literals(at, texts))
	comments := unit[0].Comments
	if unit[0].Command {
		comments = slices.Concat(comments, unit[1].Comments)
	}
	for _, comment := range comments {
		comment = strings.TrimSpace(comment)
		switch key, value := settingIn(comment); {
		case key == "" && !named && len(comment) <= maxNameBytes && bareName.MatchString(comment) && !taken[comment]:
			title = comment
		case key == "name":
			title, named = strings.Join(strings.Fields(value), "_"), true
		case key != "":
			if err := addSetting(query, key, value); err != nil {
				return "", nil, err
			}
		}
	}
	if taken[title] {
		return "", nil, at.Errorf("there is already a query called %s", title)
	}
	return title, query, nil
}

func addSetting(query *yamlfile.Node, key, text string) error {
	documents, err := yamlfile.Parse(query.Position, text)
	if err != nil {
		return err
	}
	if len(documents) != 1 || query.Get(key) != nil {
		return query.Errorf("the comments above this query must give %s one value, on one line", key)
	}
	set(query, key, documents[0])
	return nil
}
