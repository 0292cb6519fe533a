package dataset

import (
	"fmt"
)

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
