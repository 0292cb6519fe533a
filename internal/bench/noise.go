package bench

import (
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/benchgraph/benchgraph/results"
)

// machineUse is the whole machine's use of processors and swap. Times are seconds.
type machineUse struct {
	busy, stolen, total float64
	swappedBytes        float64
}

func readMachineUse() machineUse {
	var use machineUse
	if times, err := cpu.Times(false); err == nil && len(times) == 1 {
		t := times[0]
		// Interrupts are left out of busy: they carry the measurement's own packets.
		use.busy, use.stolen = t.User+t.Nice+t.System, t.Steal
		use.total = use.busy + t.Steal + t.Idle + t.Iowait + t.Irq + t.Softirq
	}
	if swap, err := mem.SwapMemory(); err == nil {
		use.swappedBytes = float64(swap.Sin + swap.Sout)
	}
	return use
}

func (u machineUse) since(start machineUse) machineUse {
	return machineUse{u.busy - start.busy, u.stolen - start.stolen, u.total - start.total, u.swappedBytes - start.swappedBytes}
}

// noise names what else the machine did during a repetition.
func (u machineUse) noise(r results.Repetition) []results.Caveat {
	const (
		// The kernel counts in hundredths of a second, so a short window says nothing.
		shortestTotal = 1.0
		otherShare    = 0.15
		stolenShare   = 0.03
		swapNoise     = 1 << 20
	)
	var caveats []results.Caveat
	if u.swappedBytes > swapNoise {
		caveats = append(caveats, results.NewCaveat("swapping", "The machine swapped %.0f MiB during the measurement.", u.swappedBytes/(1<<20)))
	}
	if u.total < shortestTotal {
		return caveats
	}
	if share := u.stolen / u.total; share > stolenShare {
		caveats = append(caveats, results.NewCaveat("cpu-steal", "The hypervisor took %.0f%% of the processor time.", 100*share))
	}
	// Without the server's own use, it cannot be told from other load.
	if r.Usage != nil {
		if share := (u.busy - r.Usage.CPUSeconds - r.Load.ClientCPUSeconds) / u.total; share > otherShare {
			caveats = append(caveats, results.NewCaveat("other-load", "Other processes used %.0f%% of the machine's processor time.", 100*share))
		}
	}
	return caveats
}

func governorCaveats(h results.Host) []results.Caveat {
	if h.Governor == "" || h.Governor == "performance" {
		return nil
	}
	return []results.Caveat{results.NewCaveat("governor", "The processor's governor is %s, so its speed follows the load. Set it to performance.", h.Governor)}
}
