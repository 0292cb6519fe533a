package bench

import (
	"slices"
	"sync"

	"github.com/shirou/gopsutil/v4/cpu"
)

// SplitCPUs divides the processors that this process may use between the server and
// the client. It returns nothing on a machine that has too few cores to give one up.
func SplitCPUs() (server, client []int) {
	return splitCores(usableCores())
}

// OtherCPUs returns the usable processors that are not taken.
func OtherCPUs(taken []int) []int {
	others := slices.Concat(usableCores()...)
	slices.Sort(others)
	return slices.DeleteFunc(others, func(id int) bool { return slices.Contains(taken, id) })
}

// usableCores returns the hardware threads of each physical core. A large machine takes long to list them.
var usableCores = sync.OnceValue(func() [][]int {
	allowed := allowedCPUs()
	infos, _ := cpu.Info()
	var cores [][]int
	index := map[[2]string]int{}
	for _, info := range infos {
		if !slices.Contains(allowed, int(info.CPU)) {
			continue
		}
		core := [2]string{info.PhysicalID, info.CoreID}
		if _, seen := index[core]; !seen || info.CoreID == "" {
			index[core], cores = len(cores), append(cores, nil)
		}
		cores[index[core]] = append(cores[index[core]], int(info.CPU))
	}
	return cores
})

// splitCores gives the client whole cores, because threads of one core slow each other.
func splitCores(cores [][]int) (server, client []int) {
	const fewestCores, mostForClient = 4, 4
	if len(cores) < fewestCores {
		return nil, nil
	}
	first := len(cores) - min(len(cores)/fewestCores, mostForClient)
	server, client = slices.Concat(cores[:first]...), slices.Concat(cores[first:]...)
	slices.Sort(server)
	slices.Sort(client)
	return server, client
}
