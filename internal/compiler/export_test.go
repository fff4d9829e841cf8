package compiler

import "github.com/gpudsp/gpudsp/internal/blobcache"

func (c *Compiler) Key(r Request) blobcache.Key { return c.key(r) }

func (c *Compiler) Target(arch int) (string, bool, error) { return c.target(arch) }

// WithArchs returns a copy of c that supports only these architectures.
func (c *Compiler) WithArchs(archs ...int32) *Compiler {
	return &Compiler{lib: c.lib, Version: c.Version, archs: archs, build: c.build}
}
