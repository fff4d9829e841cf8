package main

import (
	"io"
	"regexp"
	"testing"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestEachKindIsTimedAndChecked(t *testing.T) {
	OpenCL(t, func(e Env) {
		b, now := Must(newBench(e.Kind, 1<<16)), func() error { return nil }
		s := &search{log: io.Discard, wanted: regexp.MustCompile(""), waiting: Must(parse([]string{"transform,real,double,correlate,references,spectrum,channelize:12"}))}
		var last trial
		for range len(kinds) + 1 {
			last, _ = s.next()
			r := Must(b.try(last, now))
			if Check(e, s.record(last, r)); !(r.Speed > 0) {
				e.Errorf("%+v gave %+v", last, r)
			}
		}
		if len(s.jobs) < len(kinds) || last.Variant.Radices == nil {
			e.Errorf("there are %d kernels, and the last trial was %+v", len(s.jobs), last)
		}
		b.expected[last.Work][3]++
		Refused(e, Err(b.try(last, now)), nil, "relative error")
	})
}
