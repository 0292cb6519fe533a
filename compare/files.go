package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// A fileEffect is the noise that the repetitions in one file share, such as that of a night or of a
// rented machine. Where there is one, ten repetitions in a file are worth little more than one.
type fileEffect struct {
	// between and within are the mean squares of an analysis of variance.
	between, betweenDF, within, withinDF float64
	// size is the usual number of repetitions in a file, and weight the share of the effect that stays in the difference.
	size, weight float64
}

// measureFileEffect takes each side's values by file. It returns nil unless a side has several files and a file has repetitions.
func measureFileEffect(sides ...[][]float64) *fileEffect {
	if !slices.ContainsFunc(sides, func(files [][]float64) bool { return len(files) > 1 }) {
		return nil
	}
	var f fileEffect
	for _, files := range sides {
		all := slices.Concat(files...)
		grand, _ := meanAndVariance(all)
		total := float64(len(all))
		for _, file := range files {
			mean, variance := meanAndVariance(file)
			n := float64(len(file))
			f.between += n * square(mean-grand)
			f.within += (n - 1) * variance
			f.withinDF += n - 1
			f.size += n - n*n/total
			f.weight += square(n / total)
		}
		f.betweenDF += float64(len(files) - 1)
	}
	if f.withinDF == 0 || f.between+f.within == 0 {
		return nil
	}
	f.between, f.within, f.size = f.between/f.betweenDF, f.within/f.withinDF, f.size/f.betweenDF
	return &f
}

// evidence is the F test of the effect, as a standard normal score.
func (f *fileEffect) evidence() float64 {
	const surest = 1e-9
	within := f.within * f.withinDF
	p := mathext.RegIncBeta(f.withinDF/2, f.betweenDF/2, within/(within+f.between*f.betweenDF))
	return -mathext.NormalQuantile(min(max(p, surest), 1-surest))
}

// allowForFiles makes files, not repetitions, the samples of the figures of one metric if files differ
// more than their repetitions explain: for all figures if the suite shows it, else for those that do.
func allowForFiles(figures []*figure) {
	const suiteScore, figureScore = 1.64, 2.33 // one chance in 20 and in 100
	figures = slices.DeleteFunc(slices.Clone(figures), func(f *figure) bool { return f.files == nil })
	var suite float64
	for _, f := range figures {
		suite += f.files.evidence() / math.Sqrt(float64(len(figures)))
	}
	for _, f := range figures {
		if effect := f.files; suite > suiteScore || effect.evidence() > figureScore {
			shared := max(effect.between-effect.within, 0) / effect.size
			f.test.variance = max(f.test.variance, effect.within+shared*effect.weight/f.test.scale)
			f.test.df = min(f.test.df, effect.betweenDF)
		}
	}
}
