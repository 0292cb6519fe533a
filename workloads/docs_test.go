package workloads

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/benchgraph/benchgraph/querygen"
)

var update = flag.Bool("update", false, "rewrite docs/"+SchemaFile)

func manual() string { return string(must(os.ReadFile("../docs/workloads.md"))) }

func blocks(language string) (all []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(manual(), -1) {
		all = append(all, match[1])
	}
	return all
}

func TestManualExamplesLoad(t *testing.T) {
	if _, err := Load(write(t, "w.yaml", strings.Join(blocks("yaml"), "---\n"))); err != nil {
		t.Error(err)
	}
	s := must(must(fromFiles(nil, write(t, "q.cypher", blocks("cypher")[0]))).Select(nil, nil))[0]
	if s.query("queries/count_users").Writes || s.query("queries/birthday").Class != querygen.Update {
		t.Error("the file of queries does not mean what the manual says")
	}
}

func TestManualShowsEveryGeneratorAndKey(t *testing.T) {
	shown := "queries: {g: {q: RETURN 1}}\nparameters:"
	for i, match := range regexp.MustCompile("(?m)^\\| `(x(?:, y)?)(: .*?)` \\|").FindAllStringSubmatch(manual(), -1) {
		suffix := strings.Repeat("_", i)
		shown += "\n  " + strings.NewReplacer("x", "x"+suffix, "y", "y"+suffix).Replace(match[1]) + match[2]
	}
	define(t, shown, "people.csv", "x,y\n1,2\n")
	text := manual()
	for _, keys := range []any{querygen.Generator{}, parameter{}, header{}, sharedPart{}, queryEntry{}, VendorText{}, Expectations{}, csvSource{}, include{}} {
		for field := range reflect.TypeOf(keys).Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if key != "" && !strings.Contains(text, "`"+key+"`") && !strings.Contains(text, key+":") {
				t.Errorf("the manual lacks the key %s", key)
			}
		}
	}
	for _, name := range must(Load()).names() {
		if !strings.Contains(text, "`"+name+"`") {
			t.Errorf("the manual lacks the workload %s", name)
		}
	}
}

func TestSchemaFileIsCurrent(t *testing.T) {
	path, schema := "../docs/"+SchemaFile, must(Schema())
	if *update {
		if err := os.WriteFile(path, schema, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(must(os.ReadFile(path)), schema) {
		t.Errorf("%s is out of date: go test ./workloads -run SchemaFile -update", path)
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(SchemaFile, must(jsonschema.UnmarshalJSON(bytes.NewReader(must(Schema()))))); err != nil {
		t.Fatal(err)
	}
	schema := must(compiler.Compile(SchemaFile))
	validate := func(text string) error {
		return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(yaml.YAMLToJSON([]byte(text)))))))
	}
	good := append(blocks("yaml"), example)
	for _, file := range must(fs.Glob(builtin, "builtin/*")) {
		good = append(good, strings.Split(string(must(builtin.ReadFile(file))), "\n---\n")...)
	}
	for _, text := range good {
		if err := validate(text); err != nil {
			t.Errorf("%.60q: %v", text, err)
		}
	}
	for _, text := range []string{
		"querys: {}", "queries: {g: {q: {class: raed}}}", "queries: {g: {q: {weight: heavy}}}",
		"parameters: {x: {unifrom: [1, 2]}}", "parameters: {x: {list: {zipf: [a]}}}", "data: {nodes: [{cuont: 1}]}",
	} {
		if validate(text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}
