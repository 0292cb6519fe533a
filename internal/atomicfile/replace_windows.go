package atomicfile

import "os"

// replace is not atomic here, because Windows does not promise that of a rename.
func replace(path string, content []byte) error { return os.WriteFile(path, content, 0o644) }
