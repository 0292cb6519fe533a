package workloads

// Inputs returns the local files that the selection's queries, parameters and data come from.
func (s *Selection) Inputs(datasetDir string) []string {
	var files, globs []string
	for _, group := range s.Groups {
		for _, q := range group.All {
			files = append(files, q.At.File)
			for _, p := range q.parameters {
				files = append(files, p.read...)
				if p.CSV != nil {
					globs = append(globs, p.CSV.File...)
				}
			}
		}
	}
	return append(files, s.Data.Inputs(datasetDir, globs...)...)
}
