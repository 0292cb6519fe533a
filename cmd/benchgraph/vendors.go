package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// vendorRepetitions is the default for different vendors, since one repetition gives no interval.
const vendorRepetitions = 3

// vendorSettings returns a hidden copy of each setting of a server for each vendor, as in --vendor-binary-memgraph.
func vendorSettings() (copies []cliargs.Setting) {
	for _, name := range vendors.All().Names() {
		copies = append(copies, suffixed("-"+name)...)
	}
	return copies
}

// addVendorTargets makes a target of each vendor in --vendor-name, with the flags that end in its name.
func (r *request) addVendorTargets() error {
	var targets []plan.Target
	var names []string
	for given := range strings.SplitSeq(strings.ToLower(r.String("vendor-name")), ",") {
		given = strings.TrimSpace(given)
		name := strings.TrimSuffix(given, "-docker")
		if slices.Contains(names, name) || name == "" && strings.Contains(r.String("vendor-name"), ",") {
			return fault.Input("--vendor-name %s: a name is empty or repeated; for two servers of one vendor, use duel or a plan", r.String("vendor-name"))
		}
		names = append(names, name)
		targets = append(targets, plan.Target{Name: name, Settings: plan.Settings{"vendor-name": plan.One(given)}})
	}
	hasOwn, err := r.addOwnSettings(targets, names)
	if err != nil || len(targets) == 1 && !hasOwn {
		return err
	}
	if len(r.plan.Targets) > 0 {
		return fault.Input("a plan lists its own targets: leave out --vendor-name %s", r.String("vendor-name"))
	}
	r.plan.Targets = targets
	delete(r.plan.CommandLine, "vendor-name")
	if len(targets) == 1 {
		return nil
	}
	if !r.gives("different-vendors") {
		r.plan.CommandLine["different-vendors"] = plan.One("true")
	}
	for _, flag := range []string{"vendor-binary", "vendor-image", "vendor-version", "vendor-specific", "uri"} {
		if r.IsSet(flag) {
			return fault.Input("--%s cannot hold for several vendors: end it in the name of one, as in --%[1]s-%s", flag, names[0])
		}
	}
	return nil
}

func (r *request) addOwnSettings(targets []plan.Target, names []string) (some bool, err error) {
	for _, name := range vendors.All().Names() {
		own, err := settingsEndingIn(r.Context, "-"+name)
		i := slices.Index(names, name)
		switch {
		case err != nil:
			return false, err
		case len(own) == 0:
			continue
		case i < 0:
			flag, _, _ := strings.Cut(slices.Min(slices.Collect(maps.Keys(own))), ".")
			return false, fault.Input("--%s-%s: add %[2]s to --vendor-name", flag, name)
		}
		maps.Copy(targets[i].Settings, own)
		some = true
	}
	return some, nil
}

// completeLikeForLike sets the defaults that different vendors need to be compared.
func (s *settings) completeLikeForLike() error {
	if !s.options.DifferentVendors {
		return nil
	}
	if c := &s.Target.Config; c.Place != results.External {
		c.Durability = cmp.Or(c.Durability, results.Durable)
	}
	if s.given["repeat"].Texts == nil {
		s.Method.Repeat = vendorRepetitions
	}
	// Only some vendors and editions have the pass.
	s.Method.Authorization = false
	return nil
}
