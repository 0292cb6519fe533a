package results

// Usage is what a server consumed within one window.
type Usage struct {
	CPUSeconds float64 `json:"cpu_seconds"`
	// PeakRAM is the most resident memory, in bytes.
	PeakRAM int64 `json:"peak_ram"`
	// Track is kept only when asked for.
	Track []UsageSample `json:"track,omitempty"`
	// Counters are nil where this machine cannot see the server's process.
	Counters *Counters `json:"counters,omitempty"`
	JVM      *JVM      `json:"jvm,omitempty"`
	// Live is set for a server whose resident memory is a configured size.
	Live *LiveMemory `json:"live,omitempty"`
}

// A UsageSample is one reading within a window.
type UsageSample struct {
	Offset float64 `json:"offset"`
	// CPUSeconds counts from the start of the window.
	CPUSeconds float64 `json:"cpu_seconds"`
	RAM        int64   `json:"ram"`
}

// Counters are the operating system's account of a server within one window.
type Counters struct {
	// UserSeconds and SystemSeconds come in steps of 10 ms.
	UserSeconds   float64 `json:"user_seconds"`
	SystemSeconds float64 `json:"system_seconds"`
	// QueuedSeconds is the time for which threads were ready and had no processor.
	QueuedSeconds float64 `json:"queued_seconds"`
	// Switches counts the times that a thread left its processor, and Preemptions those that it did not choose.
	Switches    int64 `json:"switches"`
	Preemptions int64 `json:"preemptions"`
	// MajorFaults are the page faults that read the disk.
	Faults      int64 `json:"faults"`
	MajorFaults int64 `json:"major_faults"`
	// WrittenBytes went to files.
	WrittenBytes int64 `json:"written_bytes"`
	// Instructions and Cycles leave out the kernel. They are zero on a machine that does not count them.
	Instructions int64 `json:"instructions,omitempty"`
	Cycles       int64 `json:"cycles,omitempty"`
}

// JVM is a Java virtual machine's own account of one window.
type JVM struct {
	Collections  int64   `json:"collections"`
	PauseSeconds float64 `json:"pause_seconds"`
	// AllocatedBytes is an estimate that leaves out very large objects.
	AllocatedBytes  int64   `json:"allocated_bytes"`
	CompilerSeconds float64 `json:"compiler_seconds"`
	// Pauses has the longest ones, in the order of time.
	Pauses []Pause `json:"pauses,omitempty"`
}

// A Pause is the time that garbage collection stopped the server in the 50 ms before Offset.
type Pause struct {
	Offset  float64 `json:"offset"`
	Seconds float64 `json:"seconds"`
}

// LiveMemory is what a server really holds, in bytes, of the memory that it was configured to take.
type LiveMemory struct {
	// Heap is the most that survived a full collection while the pool ran again after the window.
	Heap int64 `json:"heap"`
	// PageCache is the part of the server's own cache that holds pages. Zero is unknown.
	PageCache int64 `json:"page_cache,omitempty"`
	// OutsideHeap is all resident memory but the heap, and so includes PageCache. Zero is unknown.
	OutsideHeap int64 `json:"outside_heap,omitempty"`
}

// RAMMetric is the metric of the memory that the server needs: its peak RAM, unless that is a configured size.
func (i Info) RAMMetric() Metric {
	if i.Heap != "" {
		return LiveRAM
	}
	return PeakRAM
}
