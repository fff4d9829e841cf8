package vulkan

import (
	"sync"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/route"
)

// A copier is a kernel for long copies within a discrete GPU. On an H100, vkCmdCopyBuffer has
// under a third of a kernel's bandwidth. It copies integers, so that every bit is kept.
type copier struct {
	once     sync.Once
	kernel   route.Kernel
	dst, src *expr.Buffer
	words    expr.Expr
}

const copierWord, shortestForCopier = 8, 4 << 20 // bytes

func suitsCopier(m device.Mem) bool {
	return m.Size >= shortestForCopier && (m.Off|m.Size)%copierWord == 0 && blockOf(m).mapped == nil && blockOf(m).dev.source.Class == device.DiscreteGPU
}

// ready builds the kernel when it is first needed. If that fails, vkCmdCopyBuffer still serves.
func (c *copier) ready(d *Device) bool {
	c.once.Do(func() {
		p, word := new(op.Program), op.FormatOf[uint64]()
		c.dst, c.src, c.words = p.Output("dst", word), p.Input("src", word), p.Scalar("words", expr.Int64)
		l := p.Each("copy", c.words)
		l.Do(op.Store(c.dst, l.Column, c.src.At(l.Column)))
		c.kernel, _ = d.Load(lower.Loop(d.target(), l))
	})
	return c.kernel != nil
}

var spareCopyArgs = sync.Pool{New: func() any { return new(device.Args) }}

func (c *copier) run(q *queue, dst, src device.Mem) error {
	a := spareCopyArgs.Get().(*device.Args)
	defer spareCopyArgs.Put(a)
	a.Buffers[c.dst.Slot], a.Buffers[c.src.Slot], a.Scalars[c.words.Int] = dst, src, uint64(src.Size/copierWord)
	return c.kernel.Run(q, a)
}
