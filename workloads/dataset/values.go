package dataset

import (
	"fmt"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/celltype"
)

// typeOf returns the type of a value, or nothing if no column could hold it.
func typeOf(value any) celltype.Type {
	switch v := value.(type) {
	case string:
		return celltype.String
	case int64:
		return celltype.Int
	case float64:
		return celltype.Float
	case bool:
		return celltype.Bool
	case dbtype.Date:
		return celltype.Date
	case dbtype.LocalDateTime:
		return celltype.LocalDateTime
	case time.Time:
		return celltype.DateTime
	case []any:
		return listType(v)
	}
	return ""
}

func listType(list []any) celltype.Type {
	if len(list) == 0 {
		return ""
	}
	item := typeOf(list[0])
	for _, other := range list[1:] {
		if typeOf(other) != item {
			return ""
		}
	}
	if _, nested := item.Item(); nested || item == "" {
		return ""
	}
	return item + "[]"
}

// weigh estimates the bytes of memory that a value holds on to.
func weigh(value any) int {
	const word, box = 8, 16
	switch v := value.(type) {
	case string:
		return 2*box + len(v)
	case []any:
		size := 3*box + box*(cap(v)-len(v))
		for _, item := range v {
			size += weigh(item)
		}
		return size
	case map[string]any:
		size := 20 * box
		for key, item := range v {
			size += weigh(key) + weigh(item)
		}
		return size
	}
	return box + word
}

// show writes a value for an error, so that 1 and "1" look different.
func show(value any) string {
	if text, ok := value.(string); ok {
		return fmt.Sprintf("%.60q", text)
	}
	if value == nil {
		return "null"
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(value))
}
