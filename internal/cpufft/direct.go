package cpufft

import "github.com/gpudsp/gpudsp/internal/simd"

// direct gives each lane a whole line.
type direct[T simd.Float] struct {
	columns[T]
	lineCost float64
	order    simd.Order
}

func (d *direct[T]) Needs() needs {
	return needs{cost: d.lineCost, width: d.set.Lanes, tables: 8 * d.n, scratch: simd.Padded[T](d.blockLen())}
}

func (d *direct[T]) Prepare() {
	d.prepare()
	d.order = d.natural()
}

func (d *direct[T]) Run(j *job[T], _ *Worker[T], block []T) {
	for line := 0; line < j.lines; line += d.set.Lanes {
		lanes := min(d.set.Lanes, j.lines-line)
		d.set.Gather(block, &j.src, j.from+line*j.src.Across, d.n, lanes, j.inverse)
		d.run(block, 0, len(d.passes), 1)
		d.set.Scatter(&j.dst, j.to+line*j.dst.Across, block, &d.order, lanes, j.inverse)
	}
}
