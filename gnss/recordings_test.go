package gnss_test

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/iq"
)

var wholeSky = flag.Bool("whole-sky", false, "search each recording for every PRN and Doppler, and not only around its weakest satellite")

type (
	recording struct {
		File, Format string
		Rate         float64 `json:"sample_rate"`
		InvertQ      bool    `json:"invert_q"`
		New          bool
		Truth        truth
		More         []truth `json:"more_truth"`
	}
	truth struct {
		Signal string
		IF     float64 `json:"if_hz"`
		Search struct {
			Coherent int     `json:"coherent_ms"`
			Sums     int     `json:"noncoherent"`
			Reach    float64 `json:"doppler_max_hz"`
			Step     float64 `json:"doppler_step_hz"`
			Searched string
		}
		Present, Marginal []sighting
	}
	sighting struct {
		PRN, Channel int     // one of them is 0
		CN0          float64 `json:"cn0_dbhz"`
		Doppler      float64 `json:"doppler_hz"`
		Delay        float64 `json:"delay_samples"`
	}
)

// unlisted are real satellites that the truth lacks. The first two have the Doppler of the recording's other
// geostationary satellites, and stay when those are subtracted. The last has L1 C/A and L1C at one delay and Doppler.
var unlisted = map[string][]int{"gps_l1_5msps.ci16": {127, 147}, "gps_l1_12msps_if3mhz.ri8": {14}}

func recordings(tb testing.TB) (all []recording) {
	dir := os.Getenv("GPUDSP_RECORDINGS")
	more := filepath.Join(dir, "..", "signals", "recordings")
	text, err := os.ReadFile(filepath.Join(more, "truth.json"))
	if dir == "" || err != nil {
		tb.Skip("needs $GPUDSP_RECORDINGS, with signals/recordings beside it")
	}
	Check(tb, json.Unmarshal(text, &all))
	for i, r := range all {
		all[i].File = filepath.Join(map[bool]string{false: dir, true: more}[r.New], r.File)
	}
	return all
}

func recordingNamed(tb testing.TB, name string) recording {
	all := recordings(tb)
	return all[slices.IndexFunc(all, func(r recording) bool { return filepath.Base(r.File) == name })]
}

func (r recording) samples(tb testing.TB) []complex64 {
	opts := []iq.Option{iq.WithFormat(Must(iq.ParseFormat(r.Format))), iq.WithRate(r.Rate)}
	if r.InvertQ {
		opts = append(opts, iq.WithInvertQ())
	}
	reader := Keep(tb, Must(iq.Open(r.File, opts...)))
	x := make([]complex64, reader.Len())
	Must(reader.Read(x))
	return x
}

// prns reads a text such as "PRN 1..32, 199".
func (t truth) prns() (prns []int) {
	for _, run := range regexp.MustCompile(`[ ](-?\d+)(?:\.\.(\d+))?`).FindAllStringSubmatch(t.Search.Searched, -1) {
		first, last := Must(strconv.Atoi(run[1])), Must(strconv.Atoi(map[bool]string{true: run[1], false: run[2]}[run[2] == ""]))
		for prn := first; prn <= last; prn++ {
			prns = append(prns, prn)
		}
	}
	return prns
}

func TestEverySatelliteOfEveryRecordingIsFound(t *testing.T) {
	for _, r := range recordings(t) {
		x := r.samples(t)
		for _, want := range append(r.More, r.Truth) {
			t.Run(filepath.Base(r.File)+"/"+want.Signal, func(t *testing.T) {
				each := ComputingNatively
				if *wholeSky || r.Rate == 4e6 && (want.Signal == "galileo-e1c" || want.Signal == "gps-l2cl") {
					each = Computing
				}
				each(t, func(e Env) { want.check(e, r.File, x, r.Rate) })
			})
		}
	}
}

func (t truth) check(e Env, file string, x []complex64, rate float64) {
	signal, search, prns, present := Must(gnss.SignalByName(t.Signal)), t.Search, t.prns(), t.Present
	if search.Reach == 0 { // it was found from its partner
		search.Reach, search.Step = 4000, 25
	}
	lo, hi := -search.Reach, search.Reach
	if !*wholeSky && len(present) == 0 {
		return
	} else if !*wholeSky {
		weakest := slices.MinFunc(present, func(a, b sighting) int { return int(10 * (a.CN0 - b.CN0)) })
		present, prns, lo, hi = []sighting{weakest}, []int{weakest.PRN + weakest.Channel}, weakest.Doppler-2.5*search.Step, weakest.Doppler+2.5*search.Step
	}
	result := Must(acquirer[complex64](e, signal, rate, gnss.WithIF(t.IF), gnss.WithPRNs(prns...), ms(search.Coherent), gnss.WithSums(search.Sums),
		gnss.WithDopplerRange(lo, hi), gnss.WithDopplerStep(search.Step)).Acquire(e.Context(), x))
	chip := rate / signal.ChipRate
	period, slack := chip*float64(len(signal.Codes[0].Chips)), math.Ceil(chip/4)
	if search.Coherent*(search.Sums+1) >= 40 {
		slack = math.Ceil(chip / 2)
	}
	for _, got := range result.Satellites {
		is := func(s sighting) bool { return s.PRN+s.Channel == got.PRN }
		switch i := slices.IndexFunc(present, is); {
		case i >= 0:
			if !got.Detected || math.Abs(got.Doppler-present[i].Doppler) > 2*search.Step || math.Abs(math.Remainder(float64(got.Delay)-present[i].Delay, period)) > slack {
				e.Errorf("got %+v, want %+v", got, present[i])
			}
		case got.Detected && !slices.ContainsFunc(t.Marginal, is) && !slices.Contains(unlisted[filepath.Base(file)], got.PRN):
			e.Errorf("found %+v, which is neither present nor marginal", got)
		}
	}
	if result.Mirrored {
		e.Error("the band is taken for mirrored")
	}
}

func TestAWeakSatelliteIsFoundBesideStrongOnesThatWereNotAskedFor(t *testing.T) {
	x := recordingNamed(t, "gps_l1_4msps.ci8").samples(t)
	ComputingNatively(t, func(e Env) {
		a := acquirer[complex64](e, gnss.GPSL1CA(), 4e6, gnss.WithPRNs(25, 4, 18), gnss.WithSums(60), gnss.WithDopplerRange(-4e3, 4e3))
		if got := Must(a.Acquire(e.Context(), x)).Satellites[0]; !got.Detected || got.Delay != 549 {
			e.Errorf("got %+v, want PRN 25 at 549", got)
		}
	})
}

func TestTheWrongSignOfQShowsInARecording(t *testing.T) {
	r := recordingNamed(t, "gps_l1_4msps.ci8")
	ComputingNatively(t, func(e Env) {
		a := acquirer[complex64](e, gnss.GPSL1CA(), 4e6, gnss.WithPRNs(16, 26, 29, 31, 32), gnss.WithSums(100), gnss.WithDopplerRange(-4e3, 4e3))
		for _, r.InvertQ = range []bool{true, false} {
			if got := Must(a.Acquire(e.Context(), r.samples(t))); got.Mirrored == r.InvertQ || len(detections(got)) != 5 {
				e.Errorf("with Q inverted %v: got %+v", r.InvertQ, got)
			}
		}
	})
}
