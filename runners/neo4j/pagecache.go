package neo4j

// PageCache counts the blocks of native memory that the cache has taken, since the Community edition has no figure of its own.
// The cache takes a block whenever it runs out of pages. The first one is its table, which is as large as the settings make it.
func (n *installation) PageCache(objects map[string]int64) int64 {
	const blockClass, smallestBlock, largerFrom = "org.neo4j.io.mem.GrabAllocator$Grab", 512 << 10, 100 << 30
	configured, _ := parseSize(n.identity.Settings[pageCacheSetting])
	return max(0, objects[blockClass]-1) * smallestBlock * (1 + configured/largerFrom)
}
