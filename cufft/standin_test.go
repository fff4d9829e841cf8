//go:build !gpu

package cufft_test

import (
	"errors"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestFailingEachDriverCall(t *testing.T) {
	NeedNVRTC(t)
	hit := FailEachCall(t, func() error {
		d, openErr := gpudsp.Open("cuda")
		s, streamErr := d.NewStream()
		re, reErr := gpudsp.Alloc[float32](s, 3*131)
		im, imErr := gpudsp.Alloc[float32](s, 3*131)
		plan, planErr := cufft.NewPlanar[float32](s, rowsOf(131, 3), cufft.WithWorkLimit(14000))
		planes := cufft.MutPlanes[float32]{Re: re.MutView(), Im: im.MutView()}
		return errors.Join(openErr, streamErr, reErr, imErr, planErr, plan.Forward(planes, planes.View()), plan.Close(), d.Close())
	})
	if !hit["cuLaunchKernel"] || !hit["cufftSetWorkArea"] {
		t.Errorf("only these were made to fail: %v", hit)
	}
}
