package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

// lookupIndexes returns the indexes that the import needs: those that stay, and those made for it alone.
// A constraint never serves, because a script may break it on the way and analytical mode has none.
func (s survey) lookupIndexes() (lasting, temporary []cypher.Schema) {
	for _, l := range s.Lookups {
		for _, index := range s.indexesFor(l) {
			declared := slices.IndexFunc(s.Schema, func(item cypher.Schema) bool {
				return item.Is(cypher.Index) && item.Covers(index) && item.Native == ""
			})
			if declared >= 0 && !constrains(s.Schema, index) {
				lasting = cypher.SchemaChange{Items: s.Schema[declared : declared+1]}.Apply(lasting)
			} else {
				index.Name = fmt.Sprintf("%s_%d", scaffoldLabel, len(temporary))
				temporary = cypher.SchemaChange{Items: []cypher.Schema{index}}.Apply(temporary)
			}
		}
	}
	return lasting, temporary
}

// indexesFor trusts the schema to know which property is selective, and without its word takes all.
func (s survey) indexesFor(l cypher.Lookup) (indexes []cypher.Schema) {
	for _, item := range s.Schema {
		if (item.Is(cypher.Index) || item.Is(cypher.Unique)) && len(item.Properties) == 1 &&
			slices.Contains(l.Labels, item.Label) && slices.Contains(l.Properties, item.Properties[0]) {
			return []cypher.Schema{{Label: item.Label, Properties: item.Properties}}
		}
	}
	for _, property := range l.Properties {
		if len(l.Labels) > 0 {
			indexes = append(indexes, cypher.Schema{Label: l.Labels[0], Properties: []string{property}})
		}
	}
	return indexes
}

// constrains reports whether a uniqueness constraint is on the same properties as an index.
func constrains(schema []cypher.Schema, index cypher.Schema) bool {
	return slices.ContainsFunc(schema, func(item cypher.Schema) bool { return item.Is(cypher.Unique) && item.Covers(index) })
}

// isPartOfConstraint reports whether a constraint of the schema is that index, as on Neo4j, where the two cannot stand together.
func isPartOfConstraint(client *database.Client, item cypher.Schema, schema []cypher.Schema) bool {
	return client.Dialect == database.Neo4j && item.Is(cypher.Index) && item.Native == "" && constrains(schema, item)
}

// Prepare creates the indexes by which the import finds nodes, and waits for them.
func (d *Dataset) Prepare(ctx context.Context, client *database.Client) error {
	for _, l := range d.survey.Lookups {
		if len(l.Labels) == 0 {
			d.options.Progress.Note("%s finds nodes by %s without a label, which no index can serve; the import will be slow", d.Name(), l.Properties[0])
		}
	}
	lasting, temporary := d.survey.lookupIndexes()
	for _, index := range slices.Concat(lasting, temporary) {
		if _, err := createSchema(ctx, client, index); err != nil {
			return err
		}
	}
	return awaitIndexes(ctx, client)
}

// Finish drops the indexes that only the import needed, creates all of the schema that the
// server can have, and waits until it is in use. It needs no Prepare before it.
func (d *Dataset) Finish(ctx context.Context, client *database.Client) error {
	defer d.options.Progress.Begin("index "+d.Name(), 0, "").End()
	if err := d.dropTemporaryIndexes(ctx, client); err != nil {
		return err
	}
	for _, item := range d.survey.Schema {
		if isPartOfConstraint(client, item, d.survey.Schema) {
			continue
		}
		skipped, err := createSchema(ctx, client, item)
		if err != nil {
			return err
		}
		if skipped != "" {
			d.options.Progress.Note("%s: skipped: %s", d.Name(), skipped)
		}
	}
	lasting, _ := d.survey.lookupIndexes()
	madeEarly := len(lasting) > 0 || d.survey.AsWritten != "" && len(d.survey.Schema) > 0
	if err := awaitIndexes(ctx, client); err != nil || client.Dialect != database.Neo4j || !madeEarly {
		return err
	}
	// An index that was made before its nodes has the statistics of an empty one, and the planner would believe them.
	return unlessForbidden(client.Run(ctx, "CALL db.prepareForReplanning(86400)", nil))
}

func (d *Dataset) dropTemporaryIndexes(ctx context.Context, client *database.Client) error {
	_, temporary := d.survey.lookupIndexes()
	for _, index := range temporary {
		if _, err := client.Run(ctx, index.DropIndex(client.Dialect), nil); err != nil {
			return fmt.Errorf("drop the temporary %s: %w", index, err)
		}
	}
	return nil
}

// inServerOrder sorts property names as Memgraph numbers them, which is how keys lists them.
// A text index that names them in another order silently leaves some out (seen in 3.12).
func inServerOrder(ctx context.Context, client *database.Client, names []string) ([]string, error) {
	entries := make([]string, len(names))
	for i, name := range names {
		entries[i] = cypher.Quote(name) + ": 0"
	}
	// The node is deleted too, because analytical mode does not roll back.
	probe := "CREATE (n {" + strings.Join(entries, ", ") + "}) WITH n, keys(n) AS names DELETE n RETURN names"
	results, err := client.Transact(ctx, []database.Statement{{Text: probe}}, false)
	if err != nil {
		return nil, err
	}
	order, _ := results[0].Rows[0][0].([]any)
	return slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return slices.Index(order, any(a)) - slices.Index(order, any(b))
	}), nil
}

// createSchema creates an index or constraint unless it is there, or says why the server cannot have it.
func createSchema(ctx context.Context, client *database.Client, item cypher.Schema) (skipped string, err error) {
	version, err := serverVersion(ctx, client)
	if err != nil {
		return "", err
	}
	if reason := item.Unsupported(client.Dialect, version); reason != "" {
		return reason, nil
	}
	if client.Dialect == database.Memgraph && item.Is(cypher.Text) && len(item.Properties) > 1 {
		if item.Properties, err = inServerOrder(ctx, client, item.Properties); err != nil {
			return "", fmt.Errorf("prepare a text index: %w", err)
		}
	}
	for _, text := range item.Create(client.Dialect) {
		_, err := client.Run(ctx, text, nil)
		refusal, refused := errors.AsType[*neo4j.Neo4jError](err)
		switch {
		case err == nil:
		case refused && item.Only == client.Dialect && strings.HasSuffix(refusal.Code, "EquivalentSchemaRuleAlreadyExists"):
		case refused && client.Dialect == database.Memgraph && strings.Contains(refusal.Msg, "already exists"):
		case refused && (strings.Contains(refusal.Msg, "Enterprise Edition") || strings.Contains(refusal.Msg, "not supported in analytical")):
			skipped = fmt.Sprintf("the %s: %s", item, lastLine(refusal.Msg))
		default:
			return "", fmt.Errorf("create the %s: %w", item, err)
		}
	}
	return skipped, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// awaitIndexes has nothing to wait for on Memgraph, which builds an index before it answers.
func awaitIndexes(ctx context.Context, client *database.Client) error {
	if client.Dialect != database.Neo4j {
		return nil
	}
	if _, err := client.Run(ctx, "CALL db.awaitIndexes(86400)", nil); err != nil {
		return fmt.Errorf("wait for the indexes: %w", err)
	}
	return nil
}

// unlessForbidden passes over a step that only an administrator may take.
func unlessForbidden(_ *database.Result, err error) error {
	if refusal, ok := errors.AsType[*neo4j.Neo4jError](err); ok && strings.Contains(refusal.Code, ".Security.") {
		return nil
	}
	return err
}

func serverVersion(ctx context.Context, client *database.Client) (string, error) {
	if client.Dialect == database.Memgraph {
		return database.Value[string](ctx, client, "SHOW VERSION")
	}
	_, version, _ := strings.Cut(client.Agent, "/")
	return version, nil
}

// storageMode returns that of a Memgraph database, or nothing for another vendor.
func storageMode(ctx context.Context, client *database.Client) (string, error) {
	if client.Dialect != database.Memgraph {
		return "", nil
	}
	for _, text := range []string{"SHOW STORAGE INFO", "SHOW STORAGE INFO ON CURRENT DATABASE"} {
		result, err := client.Run(ctx, text, nil)
		if err != nil {
			return "", fmt.Errorf("%s: %w", text, err)
		}
		for _, row := range result.Rows {
			if row[0] == "storage_mode" {
				return fmt.Sprint(row[1]), nil
			}
		}
	}
	return "", errors.New("the server does not say which storage mode it is in")
}
