package atomicfile

import "os"

// A Reserve holds room on a disk for a file that must be written even when the disk has filled up.
// It has no name there, so the room comes free however the process ends. Its zero value holds nothing.
type Reserve struct {
	file *os.File
	size int64
}

// Hold grows the reserve on dir's disk to size bytes, or as far as there is room.
func (r *Reserve) Hold(dir string, size int64) {
	var err error
	if r.file == nil {
		r.file, err = namelessFile(dir)
	}
	for err == nil && r.size < size {
		var written int
		written, err = r.file.Write(make([]byte, 256<<10))
		r.size += int64(written)
	}
}

// Release gives the room back.
func (r *Reserve) Release() {
	_ = r.file.Close()
	*r = Reserve{}
}
