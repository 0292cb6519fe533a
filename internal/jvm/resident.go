package jvm

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var address = regexp.MustCompile(`0x([0-9a-f]{8,16})\b`)

// ResidentOutsideHeap returns the bytes of the JVM's code, classes, threads, buffers and collector's tables.
// It is zero under a collector that does not say where its heap lies.
func (j *JVM) ResidentOutsideHeap(ctx context.Context) (int64, error) {
	info, err := j.Command(ctx, "GC.heap_info")
	if err != nil {
		return 0, err
	}
	mappings, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", j.pid))
	return residentOutside(info, string(mappings)), err
}

func residentOutside(heapInfo, mappings string) (bytes int64) {
	var bounds []uint64
	for _, match := range address.FindAllStringSubmatch(heapInfo, -1) {
		bound, _ := strconv.ParseUint(match[1], 16, 64)
		bounds = append(bounds, bound)
	}
	if len(bounds) < 2 {
		return 0
	}
	outside := false
	for line := range strings.Lines(mappings) {
		first, _, _ := strings.Cut(line, "-")
		var kibibytes int64
		if start, err := strconv.ParseUint(first, 16, 64); err == nil {
			outside = start < slices.Min(bounds) || start >= slices.Max(bounds)
		} else if _, err := fmt.Sscanf(line, "Rss: %d", &kibibytes); err == nil && outside {
			bytes += kibibytes << 10
		}
	}
	return bytes
}
