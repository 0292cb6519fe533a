//go:build !linux

package bench

// allowedCPUs is empty, because only Linux lets a process choose its processors.
func allowedCPUs() []int { return nil }
