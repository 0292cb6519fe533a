package neo4j

import "testing"

// HideSystemJava leaves only JAVA_HOME and PATH to find Java by, until the test ends.
func HideSystemJava(t *testing.T) {
	folders := javaFolders
	javaFolders = nil
	t.Cleanup(func() { javaFolders = folders })
}
