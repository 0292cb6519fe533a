package runners

import (
	"cmp"
	"context"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// A DurabilityReporter is a Vendor whose servers tell whether a commit is on disk before they acknowledge it.
type DurabilityReporter interface {
	// Durability also returns what the server said, for a reader to check. It is empty if that decides nothing.
	Durability(context.Context, database.Conn) (_ results.Durability, basis string, _ error)
}

// learnDurability records what a server that is to be measured reports. The user's own settings can overrule
// --durability and not every server can follow it, so what was asked for is never recorded.
func (r *Runner) learnDurability(ctx context.Context, conn database.Conn) error {
	if reporter, ok := r.vendor.(DurabilityReporter); ok && r.info.Durability == "" {
		durability, basis, err := reporter.Durability(ctx, conn)
		// An account may be denied the settings, which leaves the durability unknown.
		if err != nil && database.Refused(err) == nil {
			return fmt.Errorf("ask for the server's durability: %w", err)
		}
		r.info.Durability, r.info.DurabilityBasis = durability, basis
	}
	want := r.site.Durability
	if want == "" || want == r.info.Durability {
		return nil
	}
	found := fmt.Sprintf("%s (%s)", cmp.Or(r.info.Durability, "unknown"), cmp.Or(r.info.DurabilityBasis, "the server does not tell"))
	if r.external != nil {
		return fault.Input("--durability %s: that of the external server is %s, and benchgraph does not change it", want, found)
	}
	r.warn(results.NewCaveat(OtherDurability, "Durability was to be %s, but that of %s is %s.", want, r.vendor.Title(), found))
	return nil
}
