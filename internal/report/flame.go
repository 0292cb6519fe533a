package report

import (
	"slices"

	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/results"
)

// A flame is a frame of a flame graph, as flame.js reads it. Its times are seconds for each query.
type flame struct {
	Name    string   `json:"n"`
	Head    float32  `json:"h,omitempty"`
	Base    float32  `json:"b,omitempty"`
	Kernel  bool     `json:"k,omitempty"`
	Callees []*flame `json:"c,omitempty"`

	byName map[string]*flame
}

// newFlame draws one profile, or the head of two.
func newFlame(head *results.Profile, cpu float64) *flame {
	root := &flame{Name: "all"}
	root.add(head, cpu, func(f *flame) *float32 { return &f.Head })
	return root
}

func (f *flame) against(base *results.Profile, cpu float64) *flame {
	f.add(base, cpu, func(f *flame) *float32 { return &f.Base })
	return f
}

func (f *flame) add(p *results.Profile, cpu float64, side func(*flame) *float32) {
	const deepest = 300
	weight := cpu / float64(p.Samples())
	for _, stack := range p.Stacks {
		seconds, frame := float32(weight*float64(stack.Samples)), f
		*side(frame) += seconds
		for _, called := range stack.Frames[:min(len(stack.Frames), deepest)] {
			frame = frame.callee(called)
			*side(frame) += seconds
		}
	}
}

func (f *flame) callee(frame results.Frame) *flame {
	name := frame.Name()
	if f.byName[name] == nil {
		if f.byName == nil {
			f.byName = map[string]*flame{}
		}
		f.byName[name] = &flame{Name: plain(name), Kernel: frame.Library == profile.Kernel}
		f.Callees = append(f.Callees, f.byName[name])
	}
	return f.byName[name]
}

// pruned leaves out the frames under a thousandth of the whole, which would be under a pixel or two and most of the page.
func (f *flame) pruned() *flame {
	f.prune(max(f.Head, f.Base) / 1000)
	return f
}

func (f *flame) prune(least float32) {
	f.Callees = slices.DeleteFunc(f.Callees, func(callee *flame) bool { return max(callee.Head, callee.Base) < least })
	for _, callee := range f.Callees {
		callee.prune(least)
	}
}
