package results

// A Profile says where a server spent its processor time, in a repetition of its own that is no sample.
type Profile struct {
	// File holds the stacks in pprof's format. Its path starts at the folder of the result file.
	File string `json:"file,omitempty"`
	// Tool is the profiler.
	Tool string `json:"tool"`
	// Stacks are not in the result file, and Read leaves them empty.
	Stacks []Stack `json:"-"`
}

// A Stack is a chain of calls, the outermost first, with the number of samples that found the server there.
type Stack struct {
	Frames  []Frame
	Samples int64
}

// A Frame is a function of a program or library. Function is empty where that has no names.
type Frame struct{ Function, Library string }

// Name is the function or, for want of that, the library in brackets.
func (f Frame) Name() string {
	if f.Function == "" {
		return "[" + f.Library + "]"
	}
	return f.Function
}

// Leaf is the frame that was running.
func (s Stack) Leaf() Frame { return s.Frames[len(s.Frames)-1] }

// Samples counts the samples of all stacks. A nil profile has none.
func (p *Profile) Samples() (total int64) {
	if p == nil {
		return 0
	}
	for _, s := range p.Stacks {
		total += s.Samples
	}
	return total
}

// Shares returns the part of all samples that each group of running frames has.
func (p *Profile) Shares(group func(Frame) string) map[string]float64 {
	shares, total := map[string]float64{}, float64(p.Samples())
	for _, s := range p.Stacks {
		shares[group(s.Leaf())] += float64(s.Samples) / total
	}
	return shares
}

// The caveats of profiles.
const (
	// NoProfile says why a profile is missing.
	NoProfile CaveatCode = "no-profile"
	// NoNames says that a profile shows libraries in place of functions.
	NoNames CaveatCode = "no-names"
)
