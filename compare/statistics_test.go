package compare

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mathext"
)

func TestHolm(t *testing.T) {
	got := holm([]float64{0.04, 0.01, 0.5, 0.012})
	if diff := cmp.Diff([]float64{0.08, 0.04, 0.5, 0.04}, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestStudentQuantileAgreesWithGonum(t *testing.T) {
	for _, alpha := range []float64{0.05, 0.01} {
		for df := 1.0; df < 1e5; df *= 1.3 {
			x := mathext.InvRegIncBeta(df/2, 0.5, alpha)
			if got, want := studentQuantile(alpha, df), math.Sqrt(df*(1-x)/x); math.Abs(got/want-1) > 1e-9 {
				t.Errorf("at %v with %v degrees of freedom: got %v, want %v", alpha, df, got, want)
			}
		}
	}
}

// The critical values are from a table of Student's t.
func TestPValues(t *testing.T) {
	for _, c := range []struct{ t, df, p float64 }{{12.706, 1, 0.05}, {2.878, 18, 0.01}, {3.551, 40, 0.001}} {
		e := estimate{difference: c.t, variance: 1, df: c.df, scale: 1}
		if math.Abs(e.p()/c.p-1) > 2e-3 || math.Abs(e.halfWidth(c.p)-c.t) > 1e-3 {
			t.Errorf("%+v: p is %v and the half width %v", c, e.p(), e.halfWidth(c.p))
		}
	}
}

// Of the 252 ways to rank 5 against 5, one has no inversion, two at most one, and four at most two.
func TestRankPBoundsTheExactValue(t *testing.T) {
	for _, c := range []struct {
		first float64
		ways  float64
	}{{6, 1}, {4.5, 2}, {3.5, 4}} {
		exact, got := 2*c.ways/252, rankP([]float64{1, 2, 3, 4, 5}, []float64{c.first, 7, 8, 9, 10})
		if got < exact || got > 4*exact {
			t.Errorf("%+v: the bound is %v and the exact value %v", c, got, exact)
		}
	}
	if p := rankP([]float64{1, 1, 1}, []float64{1, 1, 1, 1}); p != 1 {
		t.Errorf("ties alone gave %v", p)
	}
}
