package lower

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpudsp/gpudsp/internal/kir"
)

// tunedText is what tools/tune found: on each line a key, a colon and a variant.
//
//go:embed tuned.txt
var tunedText string

var (
	kindNames    = []string{Transform: "transform", Correlate: "correlate", CorrelateSpectra: "inverse", Spectrum: "spectrum"}
	featureNames = []string{"double", "real", "samples-across", "bins-across", "bank"}
)

func (f *FFT) features() []*bool {
	return []*bool{&f.Double, &f.Real, &f.SamplesAcross, &f.BinsAcross, &f.Bank}
}

// like returns the kernel whose best variant f takes, if it has none of its own. A lone inverse
// transform is either the end of a correlation, or a forward one backwards.
func (f FFT) like() FFT {
	if f.Kind == CorrelateSpectra && (f.Real || f.across()) {
		f.Kind = Transform
	} else if f.Kind == CorrelateSpectra {
		f.Kind = Correlate
	}
	return f
}

// TuningKey returns the start of the line that holds the best variant for f on a GPU.
func (f FFT) TuningKey(t kir.Target) string {
	name := kindNames[f.Kind]
	for i, has := range f.features() {
		if *has {
			name += "+" + featureNames[i]
		}
	}
	return fmt.Sprintf("%s %s %d:", t.Family, name, f.N)
}

// ParseFFT reads the name in a key, such as "transform+double".
func ParseFFT(name string, n int) (f FFT, ok bool) {
	words := strings.Split(name, "+")
	for _, word := range words[1:] {
		i := slices.Index(featureNames, word)
		if i < 0 {
			return f, false
		}
		*f.features()[i] = true
	}
	f.Kind, f.N = Kind(slices.Index(kindNames, words[0])), n
	return f, f.Kind >= 0
}

// Measured returns the variant that tools/tune found, if there is one that fits.
func (f FFT) Measured(t kir.Target) (Variant, bool) {
	for _, tuned := range []FFT{f, f.like()} {
		if _, rest, ok := strings.Cut(tunedText, "\n"+tuned.TuningKey(t)); ok {
			text, _, _ := strings.Cut(rest, "\n")
			v, err := ParseVariant(text)
			return v, err == nil && f.Fits(v, t)
		}
	}
	return Variant{}, false
}

// Tuned returns the kernels that have been tuned for a GPU.
func Tuned(t kir.Target) (all []FFT) {
	for line := range strings.Lines(tunedText) {
		var n int
		var family, name string
		_, err := fmt.Sscanf(line, "%s %s %d:", &family, &name, &n)
		if f, ok := ParseFFT(name, n); err == nil && ok && family == t.Family {
			all = append(all, f)
		}
	}
	return all
}
