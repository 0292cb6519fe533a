package dataset

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A reading says how a file was read, and how many files after it were read alike.
type reading struct {
	File, Text string
	Alike      int
}

// Readings returns a line for each table: where its header is, what separates its cells, and what its columns become.
func (d *Dataset) Readings() []string {
	var lines []string
	for _, r := range d.survey.Readings {
		if r.Alike > 0 {
			r.File += fmt.Sprintf(" and %d more", r.Alike)
		}
		lines = append(lines, r.File+": "+r.Text)
	}
	return lines
}

func (d *Dataset) showReadings() {
	for _, reading := range d.Readings() {
		d.options.Progress.Note("%s", reading)
	}
}

func (r *tableReader) noteReading(s *sheet) {
	text := s.String() + "; " + s.use
	var properties []string
	for i, f := range s.fields[len(s.fields)-len(s.names):] {
		properties = append(properties, fmt.Sprintf("%s (%s)", s.names[i], f.parser.Type))
	}
	if len(properties) > 0 {
		text += "; properties " + strings.Join(properties, ", ")
	}
	if last := len(r.readings) - 1; last >= 0 && r.readings[last].Text == text {
		r.readings[last].Alike++
		return
	}
	r.readings = append(r.readings, reading{File: filepath.Base(s.path), Text: text})
}

// describeNodes takes the labels of all nodes and the columns with further ones, of which -1 is none.
func (s *sheet) describeNodes(labels []string, columns ...int) string {
	var sources []string
	if len(labels) > 0 {
		sources = append(sources, strings.Join(labels, ", "))
	}
	for _, column := range columns {
		if column >= 0 {
			sources = append(sources, "in "+s.describeColumn(column))
		}
	}
	if len(sources) == 0 {
		return "nodes without a label"
	}
	return "nodes with the labels " + strings.Join(sources, " and ")
}

// describeEdges takes a sheet whose first two fields are the ends.
func (s *sheet) describeEdges(edgeType string, typeColumn int, ends [2]string) string {
	text := edgeType + " edges"
	if typeColumn >= 0 {
		text = "edges of the type in " + s.describeColumn(typeColumn)
	}
	for i, word := range []string{"from", "to"} {
		text += fmt.Sprintf(" %s %s by %s (%s)", word, ends[i], s.describeColumn(s.fields[i].column), s.fields[i].parser.Type)
	}
	return text
}

func (s *sheet) describeColumn(column int) string {
	return fmt.Sprintf("column %d %q", column+1, s.Columns[column].String())
}
