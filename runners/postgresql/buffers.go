package postgresql

import "strconv"

// sizedBuffers stands for shared_buffers in a result, since each graph gets its own.
const sizedBuffers = "512MB+4*data"

// buffersFor holds a graph with room to grow, within a quarter of RAM. The server fills a table for every buffer as it
// starts, which takes 2% of their size, so buffers that are sized by the machine would pass for memory that the graph needs.
func buffersFor(dataBytes, ram int64) string { return megabytes(min(512<<20+4*dataBytes, ram/4)) }

func megabytes(bytes int64) string { return strconv.FormatInt(max(bytes>>20, 1), 10) + "MB" }
