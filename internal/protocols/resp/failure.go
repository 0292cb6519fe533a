package resp

import (
	"strings"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// codeRowLimit is a result that the server's RESULTSET_SIZE may have cut, which it does without a word.
const codeRowLimit = "FalkorDB.RowLimit"

// classes give codes to FalkorDB's errors, which have none, by how their texts start.
var classes = []struct {
	start, code string
	remedy      protocols.Remedy
}{
	{"Max pending queries exceeded", "FalkorDB.QueueFull", protocols.TryAgain},
	{"LOADING", "FalkorDB.Loading", protocols.TryAgain},
	{"Query timed out", "FalkorDB.Timeout", protocols.NoRemedy},
	{"Query's mem consumption exceeded", "FalkorDB.MemoryLimit", protocols.NoRemedy},
	{"OOM", "FalkorDB.MemoryLimit", protocols.NoRemedy},
	{"errMsg:", "FalkorDB.SyntaxError", protocols.NoRemedy},
	{"NOAUTH", "FalkorDB.Unauthorized", protocols.NoRemedy},
	{"WRONGPASS", "FalkorDB.Unauthorized", protocols.NoRemedy},
	{"NOPERM", "FalkorDB.Forbidden", protocols.NoRemedy},
}

func classify(message string) *protocols.Failure {
	// Redis quotes the arguments of a command that it does not know, and those of AUTH are secret.
	message, _, _ = strings.Cut(message, ", with args beginning with")
	for _, class := range classes {
		if strings.HasPrefix(message, class.start) {
			return &protocols.Failure{Code: class.code, Message: message, Remedy: class.remedy}
		}
	}
	return &protocols.Failure{Code: "FalkorDB.Error", Message: message}
}
