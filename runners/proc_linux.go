package runners

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// The places of some fields of a stat file in /proc, counted from the one after the name. Children are those that have ended.
const (
	faultsField           = 7
	childFaultsField      = 8
	majorFaultsField      = 9
	childMajorFaultsField = 10
	userField             = 11
	systemField           = 12
	childUserField        = 13
	childSystemField      = 14
)

// clockTick is the unit of a stat file's times.
const clockTick = 10 * time.Millisecond

// parseStat returns the name of a process or thread, which may hold spaces and brackets, and the fields after it.
// It returns neither for the empty text of one that has ended.
func parseStat(stat string) (name string, fields []string) {
	open, end := strings.Index(stat, "("), strings.LastIndex(stat, ")")
	if open < 0 || end < open {
		return "", nil
	}
	return stat[open+1 : end], strings.Fields(stat[end+1:])
}

// cpuAt adds the user and the system time in two fields.
func cpuAt(fields []string, user, system int) time.Duration {
	return time.Duration(numberAt(fields, user)+numberAt(fields, system)) * clockTick
}

func threadsOf(pid int) (ids []int) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, entry := range entries {
		id, _ := strconv.Atoi(entry.Name())
		ids = append(ids, id)
	}
	return ids
}

// readText is empty for a process that has ended.
func readText(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func numberAt(fields []string, i int) (n int64) {
	if i < len(fields) {
		n, _ = strconv.ParseInt(fields[i], 10, 64)
	}
	return n
}
