package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// A pair is one measurement on both sides. Either may be nil.
type pair struct{ base, head *item }

func (p pair) key() results.Key { return cmp.Or(p.head, p.base).key }

// done returns the measurements that succeeded on either side.
func (p pair) done() []origin {
	return slices.Concat(cmp.Or(p.base, &item{}).done, cmp.Or(p.head, &item{}).done)
}

// match pairs the items of two sides: the base's in their order, then those that only the head has.
// Keys that are equal pair first. What is left may differ in how the server was set up, which is
// shown as a difference, but not in the load that was put on it.
func match(base, head []*item, byTarget bool) ([]pair, error) {
	partners, taken := map[*item]*item{}, map[*item]bool{}
	left := func(items []*item, loosen func(results.Key) results.Key) map[string][]*item {
		groups := map[string][]*item{}
		for _, it := range items {
			if !taken[it] {
				id := matchID(loosen(it.key), byTarget)
				groups[id] = append(groups[id], it)
			}
		}
		return groups
	}
	for _, loosen := range []func(results.Key) results.Key{exactly, anyWarmUp, anySetUp} {
		heads := left(head, loosen)
		for id, bases := range left(base, loosen) {
			if len(bases) == 1 && len(heads[id]) == 1 {
				b, h := bases[0], heads[id][0]
				partners[b], taken[b], taken[h] = h, true, true
			}
		}
	}

	var pairs []pair
	others := left(head, anyLoad)
	for _, b := range base {
		if !taken[b] {
			if err := checkLoad(b, others[matchID(anyLoad(b.key), byTarget)]); err != nil {
				return nil, err
			}
		}
		pairs = append(pairs, pair{b, partners[b]})
	}
	for _, h := range head {
		if !taken[h] {
			pairs = append(pairs, pair{nil, h})
		}
	}
	for _, p := range pairs {
		if err := p.checkFingerprints(); err != nil {
			return nil, err
		}
	}
	return pairs, nil
}

func matchID(k results.Key, byTarget bool) string {
	if byTarget {
		return k.ID() + k.Target
	}
	return k.ID()
}

func exactly(k results.Key) results.Key { return k }

func anyWarmUp(k results.Key) results.Key {
	k.WarmUp, k.StorageMode = "", k.StorageModeOrDefault()
	return k
}

func anySetUp(k results.Key) results.Key {
	k.WarmUp, k.StorageMode, k.Variables = "", "", nil
	return k
}

func anyLoad(k results.Key) results.Key {
	k.Workers, k.Rate, k.Mix = 0, results.Rate{}, nil
	return anySetUp(k)
}

// checkLoad refuses a measurement whose only counterparts ran under another load.
func checkLoad(b *item, counterparts []*item) error {
	sameLoad := func(h *item) bool { return anySetUp(h.key).ID() == anySetUp(b.key).ID() }
	if len(counterparts) == 0 || slices.ContainsFunc(counterparts, sameLoad) {
		return nil
	}
	base, head := b.key, counterparts[0].key
	switch {
	case base.Workers != head.Workers:
		return fault.Input("cannot compare different worker counts: %s ran with %d on one side and %d on the other", base.Name(), base.Workers, head.Workers)
	case base.Rate != head.Rate:
		return fault.Input("cannot compare different rates: one side has %q and the other %q", base.Name(), head.Name())
	}
	return fault.Input("cannot compare different pools: one side has %q and the other %q", base.Name(), head.Name())
}

// checkFingerprints refuses samples, on one side or across both, that are not of the same data, pool and objective.
func (p pair) checkFingerprints() error {
	all := p.done()
	_, _, otherContent := firstUnlike(all, origin.content)
	if a, b, ok := firstUnlike(all, func(m origin) string { return m.Data }); ok && otherContent {
		return fault.Input("cannot compare different data: %s ran on graph %s%s and on graph %s%s", a.Name(), a.Data, a.where(), b.Data, b.where())
	}
	if a, b, ok := firstUnlike(all, func(m origin) string { return m.Pool }); ok && !sameDrawsOnOtherVendors(all) {
		cause := "its queries, parameters or variables differ"
		if a.Paces() != b.Paces() {
			cause = fmt.Sprintf("the streams are %q and %q", a.Paces(), b.Paces())
		}
		if a.Settings.Seed != b.Settings.Seed {
			cause = fmt.Sprintf("the seeds are %d and %d", a.Settings.Seed, b.Settings.Seed)
		}
		return fault.Input("cannot compare different pools: %s ran pool %s%s and pool %s%s; %s", a.Name(), a.Pool, a.where(), b.Pool, b.where(), cause)
	}
	// One pool has another text on each vendor.
	for _, own := range byVendor(all) {
		if a, b, ok := firstUnlike(own, func(m origin) string { return m.Text }); ok {
			return fault.Input("cannot compare different pools: %s ran the text %s%s and the text %s%s", a.Name(), a.Text, a.where(), b.Text, b.where())
		}
	}
	if a, b, ok := firstUnlike(all, origin.search); ok {
		return fault.Input("cannot compare different searches: %s ran %s%s and %s%s", a.Name(), a.search(), a.where(), b.search(), b.where())
	}
	return nil
}

// sameDrawsOnOtherVendors is true of pools that differ only in the text of some vendor, as after that was mended.
func sameDrawsOnOtherVendors(all []origin) bool {
	_, _, otherVendors := firstUnlike(all, origin.vendor)
	return otherVendors && !slices.ContainsFunc(all, func(m origin) bool { return m.Draws == "" || m.Draws != all[0].Draws })
}

// byVendor keeps all together if only one vendor is known, as when one side is mgbench's.
func byVendor(all []origin) [][]origin {
	if _, _, several := firstUnlike(all, origin.vendor); !several {
		return [][]origin{all}
	}
	var groups [][]origin
	for _, m := range all {
		if i := slices.IndexFunc(groups, func(group []origin) bool { return group[0].vendor() == m.vendor() }); i >= 0 {
			groups[i] = append(groups[i], m)
		} else {
			groups = append(groups, []origin{m})
		}
	}
	return groups
}

// dataset is the one that the measurement ran on, or an empty one.
func (m origin) dataset() results.Dataset {
	for _, d := range m.run.Datasets {
		if d.Fingerprint == m.Data {
			return d
		}
	}
	return results.Dataset{}
}

// content identifies the data apart from its schema, where the result allows that.
func (m origin) content() string { return cmp.Or(m.dataset().Content, m.Data) }

func (m origin) vendor() string {
	if target := m.run.TargetOf(m.Key); target != nil {
		return target.Vendor
	}
	return ""
}

// firstUnlike passes over measurements without a fingerprint, such as mgbench's.
func firstUnlike[T comparable](all []origin, fingerprint func(origin) T) (a, b origin, found bool) {
	for _, m := range all {
		switch {
		case fingerprint(m) == *new(T):
		case a.Measurement == nil:
			a = m
		case fingerprint(m) != fingerprint(a):
			return a, m, true
		}
	}
	return a, b, false
}

func (m origin) search() string {
	if m.Capacity == nil {
		return "without a search"
	}
	return "to the highest rate with " + objectiveOf(m.Measurement)
}

func (m origin) where() string {
	if m.run.Path == "" {
		return ""
	}
	return " in " + m.run.Path
}
