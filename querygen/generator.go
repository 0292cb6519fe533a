package querygen

import (
	"errors"
	"fmt"
	"strings"
)

// A Generator is the recipe of a parameter. Exactly one field of the first
// block is set; the others are its options. A range is its two ends, both
// included, or a single value.
type Generator struct {
	Value         Literal     `json:"value,omitempty" yaml:"value,omitempty" short:"true" doc:"A constant."`
	Uniform       []int64     `json:"uniform,omitempty" yaml:"uniform,omitempty" doc:"An integer in [min, max], each equally likely."`
	Zipf          []int64     `json:"zipf,omitempty" yaml:"zipf,omitempty" doc:"An integer in [min, max] by Zipf's law; min is the most popular."`
	Hotspot       []int64     `json:"hotspot,omitempty" yaml:"hotspot,omitempty" doc:"An integer in [min, max]; the first part of the range gets most draws."`
	Sequence      []int64     `json:"sequence,omitempty" yaml:"sequence,omitempty" doc:"Integers counting up from a start, or through [first, last]."`
	Unique        []int64     `json:"unique,omitempty" yaml:"unique,omitempty" doc:"An integer in [min, max], without replacement."`
	Distinct      []int64     `json:"distinct,omitempty" yaml:"distinct,omitempty" doc:"Different integers in [min, max], one for each name of a key such as 'from, to'."`
	Float         []float64   `json:"float,omitempty" yaml:"float,omitempty" doc:"A uniform float between min and max."`
	Choice        []Literal   `json:"choice,omitempty" yaml:"choice,omitempty" doc:"One of these values."`
	Rows          [][]Literal `json:"rows,omitempty" yaml:"rows,omitempty" doc:"One of these rows, with a value for each name of the key."`
	String        []int64     `json:"string,omitempty" yaml:"string,omitempty" doc:"A random string of this length, or of a length in [min, max]."`
	Concat        []Generator `json:"concat,omitempty" yaml:"concat,omitempty" doc:"Strings and integers joined into one string."`
	Date          []string    `json:"date,omitempty" yaml:"date,omitempty" doc:"A date in [first, last]."`
	LocalDateTime []string    `json:"localdatetime,omitempty" yaml:"localdatetime,omitempty" doc:"A local date-time in [first, last], to the second."`
	DateTime      []string    `json:"datetime,omitempty" yaml:"datetime,omitempty" doc:"A date-time in UTC in [first, last], to the second."`
	List          *Generator  `json:"list,omitempty" yaml:"list,omitempty" doc:"A list of values from this generator; needs length."`
	Map           Params      `json:"map,omitempty" yaml:"map,omitempty" doc:"A map with a generator for each key."`
	Vector        int         `json:"vector,omitempty" yaml:"vector,omitempty" doc:"A list of this many uniform floats between 0 and 1."`

	Pick      Pick      `json:"pick,omitempty" yaml:"pick,omitempty" doc:"How to choose among choices or rows. The default is uniform."`
	Weights   []float64 `json:"weights,omitempty" yaml:"weights,omitempty" doc:"The relative frequency of each choice or row."`
	Skew      *float64  `json:"skew,omitempty" yaml:"skew,omitempty" doc:"The exponent of zipf. The default is 0.99."`
	Hot       *float64  `json:"hot,omitempty" yaml:"hot,omitempty" doc:"The fraction of a hotspot's range that is hot. The default is 0.2."`
	Traffic   *float64  `json:"traffic,omitempty" yaml:"traffic,omitempty" doc:"The fraction of draws that go to the hot part. The default is 0.8."`
	Scatter   bool      `json:"scatter,omitempty" yaml:"scatter,omitempty" doc:"Spread the popular values of zipf or hotspot over the range."`
	Step      *int64    `json:"step,omitempty" yaml:"step,omitempty" doc:"The distance between the values of a sequence. The default is 1."`
	Alphabet  string    `json:"alphabet,omitempty" yaml:"alphabet,omitempty" doc:"The characters of a string. The default is a to z."`
	Separator string    `json:"separator,omitempty" yaml:"separator,omitempty" doc:"The text between the parts of concat."`
	Length    []int64   `json:"length,omitempty" yaml:"length,omitempty" doc:"The length of a list, or its [min, max]."`
}

// Validate checks the recipe.
func (g *Generator) Validate() error {
	_, err := g.compile(0, g.width())
	return err
}

// width is the least number of names that the recipe can serve.
func (g *Generator) width() int {
	switch {
	case g.Distinct != nil:
		return 2
	case len(g.Rows) > 0:
		return len(g.Rows[0])
	}
	return 1
}

// A recipe is one of the things that a Generator can be.
type recipe struct {
	name    string
	set     bool
	compile func(key uint64) (*Source, error)
}

func (g *Generator) recipes() []recipe {
	integers := func(pick Pick, ends []int64) recipe {
		return recipe{string(pick), ends != nil, func(key uint64) (*Source, error) { return g.integers(key, pick, ends) }}
	}
	times := func(t timeType, ends []string) recipe {
		return recipe{t.name, ends != nil, func(key uint64) (*Source, error) { return t.source(key, ends) }}
	}
	return []recipe{
		{"value", g.Value != nil, g.constant},
		integers(PickUniform, g.Uniform),
		integers(PickZipf, g.Zipf),
		integers(PickHotspot, g.Hotspot),
		integers(PickUnique, g.Unique),
		{"sequence", g.Sequence != nil, g.sequence},
		{"distinct", g.Distinct != nil, nil},
		{"float", g.Float != nil, g.float},
		{"choice", g.Choice != nil, g.choice},
		{"rows", g.Rows != nil, nil},
		{"string", g.String != nil, g.letters},
		{"concat", g.Concat != nil, g.concat},
		times(dateType(), g.Date),
		times(localDateTimeType(), g.LocalDateTime),
		times(dateTimeType(), g.DateTime),
		{"list", g.List != nil, g.list},
		{"map", g.Map != nil, g.record},
		{"vector", g.Vector != 0, g.vector},
	}
}

// compile returns a source for each of the width names that are drawn together.
func (g *Generator) compile(key uint64, width int) ([]*Source, error) {
	r, err := g.recipe()
	switch {
	case err != nil:
		return nil, err
	case g.Distinct != nil:
		return g.distinct(key, width)
	case g.Rows != nil:
		return g.rows(key, width)
	case width != 1:
		return nil, fmt.Errorf("%s gives one value: for several names use distinct, rows, csv or sample", r.name)
	}
	source, err := r.compile(key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	if source.size > maxValueSize {
		return nil, fmt.Errorf("%s: one value could hold over %d items and characters", r.name, maxValueSize)
	}
	return []*Source{source}, nil
}

func (g *Generator) recipe() (recipe, error) {
	var chosen recipe
	var all []string
	for _, r := range g.recipes() {
		all = append(all, r.name)
		if !r.set {
			continue
		}
		if chosen.set {
			return r, fmt.Errorf("both %s and %s are given: keep one", chosen.name, r.name)
		}
		chosen = r
	}
	if !chosen.set {
		return chosen, errors.New("no generator is given: use one of " + strings.Join(all, ", "))
	}
	return chosen, g.checkOptions()
}

// checkOptions refuses an option that would be ignored.
func (g *Generator) checkOptions() error {
	table := g.Choice != nil || g.Rows != nil
	switch {
	case (g.Pick != "" || g.Weights != nil) && !table:
		return errors.New("pick and weights go only with choice, rows, csv and sample")
	case valueOr(g.Step, 0) != 0 && g.Sequence == nil:
		return errors.New("step goes only with sequence")
	case g.Alphabet != "" && g.String == nil:
		return errors.New("alphabet goes only with string")
	case g.Separator != "" && g.Concat == nil:
		return errors.New("separator goes only with concat")
	case g.Length != nil && g.List == nil:
		return errors.New("length goes only with list")
	case !table && g.Zipf == nil && g.Hotspot == nil:
		return g.checkPickOptions(PickUniform, 0)
	}
	return nil
}

// valueOr gives an option its default only if it was left out: a skew of 0 is a skew.
func valueOr[T any](option *T, standard T) T {
	if option == nil {
		return standard
	}
	return *option
}

// Compile returns the values of g for a seed. Generators of different names are independent.
func (g *Generator) Compile(seed uint64, name string) (*Source, error) {
	return g.single(subkey(seed, name))
}

func (g *Generator) single(key uint64) (*Source, error) {
	sources, err := g.compile(key, 1)
	if err != nil {
		return nil, err
	}
	return sources[0], nil
}
