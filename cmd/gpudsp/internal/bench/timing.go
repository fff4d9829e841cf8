package bench

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gpudsp/gpudsp"
)

const (
	rounds = 7
	// A round has enough calls to last shortestRound, beside which the events'
	// resolution and the delay of the first call are small.
	shortestRound          = 5 * time.Millisecond
	fewestCalls, mostCalls = 2, 1 << 16
)

// medianNanoseconds returns the time of one call of each work. The works take turns
// in every round, so that a drift in the clocks falls on all alike.
func medianNanoseconds(ctx context.Context, s *gpudsp.Stream, works []func() error) ([]float64, error) {
	calls := make([]int, len(works))
	for i, work := range works {
		var err error
		if calls[i], err = warmUp(ctx, s, work); err != nil {
			return nil, err
		}
	}
	times := make([][rounds]time.Duration, len(works))
	for r := range rounds {
		for i, work := range works {
			var err error
			if times[i][r], err = round(ctx, s, work, calls[i]); err != nil {
				return nil, err
			}
		}
	}
	medians := make([]float64, len(works))
	for i := range medians {
		slices.Sort(times[i][:])
		if medians[i] = float64(times[i][rounds/2]) / float64(calls[i]); medians[i] <= 0 {
			return nil, errors.New("the device's clock did not advance")
		}
	}
	return medians, nil
}

// warmUp runs ever longer rounds, and returns the number of calls that one needs.
func warmUp(ctx context.Context, s *gpudsp.Stream, work func() error) (int, error) {
	if _, err := round(ctx, s, work, 1); err != nil { // a first call may be far slower
		return 0, err
	}
	for calls := fewestCalls; ; calls *= 2 {
		if t, err := round(ctx, s, work, calls); err != nil || t >= shortestRound || calls >= mostCalls {
			return calls, err
		}
	}
}

// round returns the device's time for some calls of work.
func round(ctx context.Context, s *gpudsp.Stream, work func() error, calls int) (time.Duration, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	start, err := s.Record()
	if err != nil {
		return 0, err
	}
	defer start.Close()
	for range calls {
		if err := work(); err != nil {
			return 0, err
		}
	}
	end, err := s.Record()
	if err != nil {
		return 0, err
	}
	defer end.Close()
	return end.Since(start)
}
