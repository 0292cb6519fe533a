package vendors

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The linter keeps the vendors' packages, and so their constants, from other code. This keeps their names from it.
func TestOnlyAVendorsFolderSpellsItsName(t *testing.T) {
	allowed := []string{
		"cmd/benchgraph/mgbench.go", "cmd/benchgraph/parsers.go", "results/mgbench_read.go", // mgbench's defaults
		"workloads/text.go", "workloads/resolve.go", "internal/cypher/ddl.go", // keys and syntaxes of users' files
		"internal/load/target.go", "internal/database/boltdriver/client.go", "internal/protocols/bolt/driver/driver.go", // the scheme neo4j://
	}
	exempt := regexp.MustCompile(`^(runners/\w+|scripts|internal/testsupport)/|_test\.go$`)
	root, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || exempt.MatchString(name) || slices.Contains(allowed, name) {
			return err
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path.Join("../..", name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Value != `"bolt"` && All().Named(strings.ToLower(strings.Trim(literal.Value, "\"`"))) != nil {
				t.Errorf("%s: ask the vendor or its traits, and not for the name %s", files.Position(node.Pos()), literal.Value)
			}
		}
		return nil
	})
	if err != nil || checked < 100 {
		t.Errorf("checked %d files: %v", checked, err)
	}
}
