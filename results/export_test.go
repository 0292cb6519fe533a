package results

// NewJournalWriter returns a Writer as it is late in a very long run.
func NewJournalWriter(path string) *Writer { return &Writer{path: path, rewritten: maxRewrittenBytes} }
