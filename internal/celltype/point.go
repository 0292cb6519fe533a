package celltype

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// ParseMap reads a flat map such as {x: 1, crs: 'WGS-84'}. Its keys come back in lower case.
func ParseMap(text string) (entries map[string]string, ok bool) {
	text, opened := strings.CutPrefix(text, "{")
	text, closed := strings.CutSuffix(text, "}")
	if !opened || !closed {
		return nil, false
	}
	entries = map[string]string{}
	for entry := range strings.SplitSeq(text, ",") {
		key, value, found := strings.Cut(entry, ":")
		if !found {
			return nil, false
		}
		entries[strings.ToLower(strings.Trim(key, ` '"`))] = strings.Trim(value, ` '"`)
	}
	return entries, true
}

// A system is a coordinate reference system.
type system struct {
	name       string
	id         uint32
	dimensions int
	geographic bool
}

func systems() []system {
	return []system{{"cartesian", 7203, 2, false}, {"cartesian-3d", 9157, 3, false}, {"wgs-84", 4326, 2, true}, {"wgs-84-3d", 4979, 3, true}}
}

func (p Parser) point(cell string) (any, error) {
	wrong := func() (any, error) {
		return nil, fmt.Errorf("%.60q is not a point of its system; write it like {latitude: 59.9, longitude: 10.7} or {x: 1, y: 2}", cell)
	}
	entries, _ := ParseMap(cell)
	geographic := entries["latitude"] != ""
	texts := []string{entries["x"], entries["y"]}
	if geographic {
		texts = []string{entries["longitude"], entries["latitude"]}
	}
	if third := cmp.Or(entries["z"], entries["height"]); third != "" {
		texts = append(texts, third)
	}
	var at [3]float64
	for i, text := range texts {
		var err error
		if at[i], err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(at[i]) || math.IsInf(at[i], 0) {
			return wrong()
		}
	}
	named := strings.ToLower(cmp.Or(entries["crs"], entries["srid"], p.crs))
	for _, s := range systems() {
		chosen := named == s.name || named == fmt.Sprint(s.id) || named == "" && s.geographic == geographic
		switch {
		case !chosen || s.dimensions != len(texts):
			continue
		case geographic && !s.geographic, s.geographic && (math.Abs(at[0]) > 180 || math.Abs(at[1]) > 90):
			return wrong()
		case s.dimensions == 2:
			return dbtype.Point2D{X: at[0], Y: at[1], SpatialRefId: s.id}, nil
		}
		return dbtype.Point3D{X: at[0], Y: at[1], Z: at[2], SpatialRefId: s.id}, nil
	}
	return wrong()
}
