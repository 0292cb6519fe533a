package bench

import (
	"slices"
	"sync"

	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/benchgraph/benchgraph/results"
)

// A CPUChoice is what the user said about the processors of the server or the client. Given without CPUs means all.
type CPUChoice struct {
	Given bool
	CPUs  []int
}

// PartCPUs gives a server of ours and the client disjoint processors, unless the user chose otherwise. Nil means all.
func PartCPUs(server, client CPUChoice) (serverCPUs, clientCPUs []int) {
	return partCores(usableCores(), server, client)
}

func partCores(cores [][]int, server, client CPUChoice) (serverCPUs, clientCPUs []int) {
	others := func(taken []int) []int {
		all := slices.Sorted(slices.Values(slices.Concat(cores...)))
		return slices.DeleteFunc(all, func(id int) bool { return slices.Contains(taken, id) })
	}
	const fewestCores, mostForClient = 4, 4
	switch {
	case !server.Given && !client.Given && len(cores) >= fewestCores:
		// The client gets whole cores, because threads of one core slow each other.
		first := len(cores) - min(len(cores)/fewestCores, mostForClient)
		serverCPUs = others(slices.Concat(cores[first:]...))
		return serverCPUs, others(serverCPUs)
	case !client.Given && server.CPUs != nil:
		return server.CPUs, others(server.CPUs)
	case !server.Given && client.CPUs != nil:
		return others(client.CPUs), client.CPUs
	}
	return server.CPUs, client.CPUs
}

// sliceCPUs parts server and client for a duel's slices on a machine that is too small for PartCPUs to. The kernel would
// put some servers on the client's processor and others not, which makes two of one build differ by 10%. Nil means no change.
func (c *Case) sliceCPUs() (serverCPUs, clientCPUs []int) {
	cores := usableCores()
	if len(cores) == 1 {
		cores = slices.Collect(slices.Chunk(cores[0], 1))
	}
	if c.Method.CPUsGiven || c.Target.Config.CPUs != nil || c.Target.Config.Place == results.External || len(cores) < 2 {
		return nil, c.Method.Load.CPUs
	}
	return slices.Concat(cores[:len(cores)-1]...), cores[len(cores)-1]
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
			index[core] = len(cores)
			cores = append(cores, nil)
		}
		cores[index[core]] = append(cores[index[core]], int(info.CPU))
	}
	return cores
})
