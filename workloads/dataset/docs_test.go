package dataset

import (
	"os"
	"regexp"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
)

// Each YAML example of the manual must open beside its example files, and hold the counts that it states.
func TestManualExamples(t *testing.T) {
	manual, err := os.ReadFile("../../docs/data.md")
	must(t, err)
	scripts, err := os.ReadFile("../../docs/scripts.md")
	must(t, err)
	manual = append(manual, scripts...)
	beside := files{}
	for _, block := range regexp.MustCompile("(?s)```(?:csv|cypher) (\\S+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		beside[block[1]] = block[2]
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	for _, example := range examples {
		spec := specOf(t, example[1], beside)
		if got := open(t, spec).survey.Counts; got != database.Counts(*spec.Counts) {
			t.Errorf("%s holds %s", example[1], got)
		}
	}
	if len(examples) == 0 {
		t.Error("the manual has no examples")
	}
}
