package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// withTimesAsText returns rows of one length with their times as text, and an expression that turns $rows back into them.
// A column stays as it is unless one expression restores all its values.
func withTimesAsText(rows []any) (converted []any, source string) {
	converted = make([]any, len(rows))
	for i, row := range rows {
		converted[i] = slices.Clone(row.([]any))
	}
	columns := make([]string, len(rows[0].([]any)))
	source = "$rows"
	for column := range columns {
		columns[column] = fmt.Sprintf("r[%d]", column)
		values := make([]any, len(rows))
		for i, row := range rows {
			values[i] = row.([]any)[column]
		}
		texts, conversion := timesAsText(values)
		if conversion == "" {
			continue
		}
		columns[column], source = fmt.Sprintf(conversion, columns[column]), ""
		for i, text := range texts {
			converted[i].([]any)[column] = text
		}
	}
	if source == "" {
		source = "[r IN $rows | [" + strings.Join(columns, ", ") + "]]"
	}
	return converted, source
}

// timesAsText returns the values as text with the one conversion, such as date(%s), that restores them all, or nothing.
// It takes whole seconds only, since a server that needs it keeps no more.
func timesAsText(values []any) (texts []any, conversion string) {
	for _, value := range values {
		var text any
		var own string
		switch v := value.(type) {
		case dbtype.Date:
			text, own = v.String(), "date(%s)"
		case dbtype.LocalDateTime:
			text, own = v.String(), "localdatetime(%s)"
		case dbtype.LocalTime:
			text, own = v.String(), "localtime(%s)"
		case []any:
			if text, own = timesAsText(v); own != "" {
				own = "[t IN %s | " + fmt.Sprintf(own, "t") + "]"
			}
		}
		fraction, _ := text.(string)
		if value != nil && (own == "" || conversion != "" && own != conversion || strings.Contains(fraction, ".")) {
			return nil, ""
		} else if value != nil {
			conversion = own
		}
		texts = append(texts, text)
	}
	return texts, conversion
}
