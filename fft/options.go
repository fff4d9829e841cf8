package fft

import "github.com/gpudsp/gpudsp/internal/core"

const defaultCacheLimit = 512 << 20

// An Option configures an [Engine].
type Option func(*config)

type config struct {
	name       string
	cacheLimit int64
	timed      bool
	tuning     tuning
}

// WithName gives the engine a name, which its errors include.
func WithName(name string) Option { return func(c *config) { c.name = name } }

// WithCacheLimit bounds [Engine.CacheSize]. The default is 512 MiB. Past the
// limit the least recently used plans are freed, though never while a call uses
// them. A plan that alone exceeds the limit is made again for each call, so 0
// turns the cache off. A negative limit is [gpudsp.ErrInvalid].
func WithCacheLimit(bytes int64) Option { return func(c *config) { c.cacheLimit = bytes } }

// WithTiming makes the engine collect [Engine.Timings]. That slows it down,
// since it then waits for the device after each step.
func WithTiming() Option { return func(c *config) { c.timed = true } }

func configure(opts []Option) (config, error) {
	c := config{cacheLimit: defaultCacheLimit, tuning: defaultTuning()}
	for _, opt := range opts {
		if opt == nil {
			return c, core.Unset("an option")
		}
		opt(&c)
	}
	if c.cacheLimit < 0 {
		return c, core.Invalidf("the cache limit of %d bytes is negative", c.cacheLimit)
	}
	return c, nil
}
