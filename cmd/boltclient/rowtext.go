package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// rowTexts gives rows by their number, in the notation of mgbench's client.
func rowTexts(rows [][]any) map[string]string {
	texts := make(map[string]string, len(rows))
	for i, row := range rows {
		texts[strconv.Itoa(i)] = valueText(row)
	}
	return texts
}

func valueText(value any) string {
	switch v := value.(type) {
	case nil:
		return "Null"
	case string:
		return strconv.Quote(v)
	case float64:
		return strconv.FormatFloat(v, 'g', 6, 64)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = valueText(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, key+": "+valueText(v[key]))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case bolt.Structure:
		return graphText(v)
	case time.Time:
		return v.Format("2006-01-02T15:04:05.000000Z07:00")
	case dbtype.LocalDateTime:
		return v.Time().Format("2006-01-02T15:04:05.000000")
	case dbtype.LocalTime:
		return v.Time().Format("15:04:05.000000")
	case dbtype.Duration:
		if v.Months == 0 {
			return fmt.Sprintf("P%dDT%dH%dM%.6fS", v.Days, v.Seconds/3600, v.Seconds/60%60, float64(v.Seconds%60)+float64(v.Nanos)/1e9)
		}
	case dbtype.Point2D:
		return fmt.Sprintf("POINT({ x:%s, y:%s, srid: %d })", valueText(v.X), valueText(v.Y), v.SpatialRefId)
	case dbtype.Point3D:
		return fmt.Sprintf("POINT({ x:%s, y:%s, z:%s, srid: %d })", valueText(v.X), valueText(v.Y), valueText(v.Z), v.SpatialRefId)
	}
	return fmt.Sprint(value)
}

// graphText leaves out ids, which differ between servers.
func graphText(s bolt.Structure) string {
	const node, relationship, unboundRelationship, path = 'N', 'R', 'r', 'P'
	switch s.Tag {
	case node:
		var labels string
		for _, label := range item[[]any](s.Fields, 1) {
			labels += fmt.Sprint(":", label)
		}
		return "(" + withProperties(labels, item[map[string]any](s.Fields, 2)) + ")"
	case relationship:
		return "[" + withProperties(item[string](s.Fields, 3), item[map[string]any](s.Fields, 4)) + "]"
	case unboundRelationship:
		return "[" + withProperties(item[string](s.Fields, 1), item[map[string]any](s.Fields, 2)) + "]"
	case path:
		return pathText(item[[]any](s.Fields, 0), item[[]any](s.Fields, 1), item[[]any](s.Fields, 2))
	}
	return string(rune(s.Tag)) + valueText(s.Fields)
}

func withProperties(head string, properties map[string]any) string {
	if len(properties) == 0 {
		return head
	}
	return strings.TrimSpace(head + " " + valueText(properties))
}

// pathText follows steps, which pair a relationship (from 1, negative when walked backwards) with a node.
func pathText(nodes, relationships, steps []any) string {
	text := valueText(item[any](nodes, 0))
	for pair := range slices.Chunk(steps, 2) {
		step, form := item[int64](pair, 0), "-%s->%s"
		if step < 0 {
			step, form = -step, "<-%s-%s"
		}
		text += fmt.Sprintf(form, valueText(item[any](relationships, step-1)), valueText(item[any](nodes, item[int64](pair, 1))))
	}
	return text
}

// item returns the zero T where a server's structure lacks what it should hold.
func item[T any](items []any, i int64) (value T) {
	if i >= 0 && i < int64(len(items)) {
		value, _ = items[i].(T)
	}
	return value
}
