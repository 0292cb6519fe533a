package bolt

// HasKey reports whether an encoded map has a key.
func HasKey(encoded []byte, key string) bool {
	c := NewCursor(encoded)
	for n := c.Next().N; n > 0 && c.err == nil; n-- {
		if string(c.Key()) == key {
			return true
		}
		c.skip(c.Next())
	}
	return false
}
