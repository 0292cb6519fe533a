package querygen

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
)

// streamVersion is part of every fingerprint. Raise it when a seed's values or order change.
const streamVersion = 1

// A Spec describes a pool. Callers may change its Seed and Count.
type Spec struct {
	Seed  uint64 `json:"seed"`
	Count int64  `json:"count"`
	Parts []Part `json:"parts"`
	// Rehearsing draws other values, and lets those without replacement start again when they run out.
	Rehearsing bool `json:"rehearsing,omitempty"`
}

// A Part is a share of a pool, which its queries split by weight.
type Part struct {
	Percent int     `json:"percent"`
	Queries []Query `json:"queries"`
	// Stream, when set, makes the part a pool of its own within a scenario, whose Spec has no Count. See Spec.Stream.
	Stream string `json:"stream,omitempty"`
}

// Rehearsal returns the same queries with other random values, for warm-up and
// calibration. Sequences keep their values: they name what the data holds or
// what it does not hold yet, and either is still true after a rollback.
func (s Spec) Rehearsal() Spec {
	s.Rehearsing = true
	return s
}

// ReadsOnly returns the pool without the queries that write, and whether any query is left.
func (s Spec) ReadsOnly() (Spec, bool) {
	return s.without(func(q Query) bool { return q.Writes })
}

// Rehearsable returns the pool without the writes that cannot be rolled back, and whether any query is left.
func (s Spec) Rehearsable() (Spec, bool) {
	return s.without(func(q Query) bool { return q.Writes && q.AutoCommit })
}

func (s Spec) without(drop func(Query) bool) (Spec, bool) {
	var parts []Part
	for _, part := range s.Parts {
		if part.Queries = slices.DeleteFunc(slices.Clone(part.Queries), drop); len(part.Queries) > 0 {
			parts = append(parts, part)
		}
	}
	s.Parts = parts
	return s, len(parts) > 0
}

// Limit is the most entries that can run before a sequence or a draw without
// replacement runs out. For a mix it is a whole number of passes through Count.
func (s Spec) Limit() int64 {
	if s.Rehearsing {
		return Unlimited
	}
	members := s.members()
	if len(members) == 1 {
		return members[0].Limit()
	}
	limit := int64(Unlimited)
	for _, m := range members {
		if m.count > 0 {
			if passes := m.Limit() / m.count; m.Limit() != Unlimited && passes < Unlimited/s.Count {
				limit = min(limit, passes*s.Count)
			}
		}
	}
	return limit
}

// Fingerprint identifies the stream of entries. It is the same on every vendor
// and, for a pool of one query, for every count.
func (s Spec) Fingerprint() string {
	if streams := s.streamFingerprints(); streams != nil {
		return Digest(streams...)
	}
	type share struct {
		Query Query
		Count int64
	}
	var shares []share
	members := s.members()
	for _, m := range members {
		identity := Query{Name: m.Name, Identity: m.Identity, Stride: m.Stride}
		if m.Identity == "" {
			identity.Statements, identity.Params = m.Statements, m.Params
		}
		if len(members) == 1 {
			m.count = 0
		}
		shares = append(shares, share{identity, m.count})
	}
	return Digest(streamVersion, s.Seed, s.Rehearsing, shares)
}

// Digest returns a short hash of values that encode as JSON.
func Digest(values ...any) string {
	h := sha256.New()
	// Only a float that is not finite fails to encode, and no generator compiles with one.
	_ = json.NewEncoder(h).Encode(values)
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// A member is a query with the number of times that it occurs in a pool.
type member struct {
	Query
	count int64
}

// members splits Count among the parts, and then each part among its queries.
func (s Spec) members() []member {
	percents := make([]float64, len(s.Parts))
	for i, part := range s.Parts {
		percents[i] = float64(part.Percent)
	}
	var members []member
	for i, total := range apportion(s.Count, percents) {
		queries := s.Parts[i].Queries
		weights := make([]float64, len(queries))
		for j, q := range queries {
			weights[j] = cmp.Or(q.Weight, 1)
		}
		for j, count := range apportion(total, weights) {
			if at := slices.IndexFunc(members, func(m member) bool { return m.Name == queries[j].Name }); at >= 0 {
				members[at].count += count
			} else {
				members = append(members, member{queries[j], count})
			}
		}
	}
	return members
}

// apportion splits total by weight, exactly where that is possible. What
// rounding down leaves over goes to the largest remainders.
func apportion(total int64, weights []float64) []int64 {
	quotas, sum := make([]*big.Rat, len(weights)), new(big.Rat)
	for i, w := range weights {
		// Through decimal text, so that 0.1 is a tenth.
		quotas[i], _ = new(big.Rat).SetString(strconv.FormatFloat(w, 'g', -1, 64))
		if quotas[i] == nil || w <= 0 {
			return make([]int64, len(weights))
		}
		sum.Add(sum, quotas[i])
	}
	counts, order, left := make([]int64, len(weights)), make([]int, len(weights)), total
	for i, quota := range quotas {
		quota.Quo(quota.Mul(quota, big.NewRat(total, 1)), sum)
		counts[i] = new(big.Int).Quo(quota.Num(), quota.Denom()).Int64()
		quota.Sub(quota, big.NewRat(counts[i], 1))
		order[i], left = i, left-counts[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return quotas[b].Cmp(quotas[a]) })
	for rank, i := range order {
		if int64(rank) < left {
			counts[i]++
		}
	}
	return counts
}
