package op

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// A Pipeline takes each row of an array through some links, and into a sink. Build one with
// [Program.From], and end it with one of the methods that set the sink.
type Pipeline struct {
	Name string // an identifier
	// It takes Rows rows from First on, and never more than Most. The first two are Int64s that
	// depend on the call's counts alone.
	First, Rows expr.Expr
	Most        int
	Source      Array
	Links       []Link
	Sink        Sink
	// Bank, unless it is nil, says that the only map is the sums of that bank, over samples of the call.
	// A GPU can make those for many rows together.
	Bank *FilterBank
}

// A Link is a [Map], a [Scale], a [Transform], a [Repeat] or an [Expand].
type Link interface{ link() }

type (
	// A Map changes each element. row and i have one integer type, which the device chooses.
	Map func(z expr.Complex, row, i expr.Expr) expr.Complex
	// A Scale multiplies by a scalar. Unlike a Map it may be moved before a transform.
	Scale struct{ By expr.Expr }
	// A Transform is a discrete Fourier transform over all the axes of a row, with no scaling.
	Transform struct {
		Kind FFTKind
		Sign expr.Expr // of the exponent: an Int32, which is a constant or a scalar
	}
	// A Repeat hands on each row several times, and so multiplies the number of rows. A pipeline has at most one.
	Repeat struct {
		Times expr.Expr // a count
		Most  int
	}
	// An Expand completes half a spectrum, by Hermitian symmetry, to the sink's shape.
	Expand struct{}
)

func (Map) link()       {}
func (Scale) link()     {}
func (Transform) link() {}
func (Repeat) link()    {}
func (Expand) link()    {}

// Find returns the first link of some type and its place, which is -1 if there is none.
func Find[L Link](links []Link) (link L, at int) {
	for i, l := range links {
		if found, ok := l.(L); ok {
			return found, i
		}
	}
	return link, -1
}

// FFTKind says which sides of a transform are complex. A transform with a real side is the only
// one in its pipeline, which stores its result. ComplexToReal may overwrite a writable source.
type FFTKind int

// The kinds of transform.
const (
	ComplexToComplex FFTKind = iota
	RealToComplex
	ComplexToReal
)

// The complex transforms in each direction.
var (
	Forward = Transform{Sign: expr.Int(-1).To(expr.Int32)}
	Inverse = Transform{Sign: expr.Int(+1).To(expr.Int32)}
)

// Power is the map to the squared magnitude.
var Power Map = func(z expr.Complex, _, _ expr.Expr) expr.Complex { return expr.Real(z.Power()) }

// SinkKind says what becomes of the rows. The method of Pipeline with each name describes it.
type SinkKind int

// The kinds of sink. All but the first take the real parts, in single precision.
const (
	StoreSink SinkKind = iota
	PeakSink
	AccumulateSink
	MeanSink
)

// A Sink is the end of a pipeline.
type Sink struct {
	Kind SinkKind
	Array
	Run int // for a mean, how many rows make one
}

// MaxRun is the most numbers that should be summed in single precision.
const MaxRun = 256

// From adds a pipeline that starts with the first rows of an array.
func (p *Program) From(name string, source Array, rows expr.Expr) *Pipeline {
	mustBeCounts(rows)
	pipe := &Pipeline{Name: name, First: expr.Int(0).To(expr.Int64), Rows: rows.As(expr.Int64), Most: source.Axes[0].N, Source: source}
	p.Passes = append(p.Passes, pipe)
	return pipe
}

// mustBeCounts panics if a number of rows could change with no device preparing for it.
func mustBeCounts(rows expr.Expr) {
	if expr.Any(func(e expr.Expr) bool { return e.Op == expr.Scalar && e.Int >= MaxCounts }, rows) {
		panic("op: a pipeline's rows depend on a scalar that is not a count")
	}
}

// Then adds links.
func (p *Pipeline) Then(links ...Link) *Pipeline {
	for _, l := range links {
		if r, ok := l.(Repeat); ok {
			mustBeCounts(r.Times)
		}
	}
	p.Links = append(p.Links, links...)
	return p
}

// Centre adds, as the first link, the subtraction of a value from each part that the source has.
func (p *Pipeline) Centre(value float64, precision expr.Type) *Pipeline {
	if value == 0 {
		return p
	}
	centre, both := expr.FloatSetting("centre", precision, value), p.Source.Form != Real
	return p.Then(Map(func(z expr.Complex, _, _ expr.Expr) expr.Complex {
		if z.Re = z.Re.Sub(centre); both {
			z.Im = z.Im.Sub(centre)
		}
		return z
	}))
}

// Store writes each row to an array. If that has a Length, its rows may be the shorter, and
// then take the first elements.
func (p *Pipeline) Store(to Array) { p.Sink = Sink{Kind: StoreSink, Array: to} }

// Peak raises each element of a buffer of Uint64 to the greatest [PeakKey] of its row.
func (p *Pipeline) Peak(to *expr.Buffer) {
	rows := p.Most
	if r, at := Find[Repeat](p.Links); at >= 0 {
		rows *= r.Most
	}
	p.Sink = Sink{Kind: PeakSink, Array: Array{Format: FormatOf[uint64](), Planes: []*expr.Buffer{to}, Axes: layout.Pack(rows, 1)}}
}

// Accumulate adds each row to a buffer of Float64, and their number to the element after those.
func (p *Pipeline) Accumulate(to *expr.Buffer) {
	p.Sink = Sink{Kind: AccumulateSink, Array: Array{Format: FormatOf[float64](), Planes: []*expr.Buffer{to}, Axes: layout.Pack(1, p.Source.RowLen())}}
}

// Mean writes the mean of each run of rows, of at most [MaxRun], as one row of an array.
func (p *Pipeline) Mean(to Array, run int) { p.Sink = Sink{Kind: MeanSink, Array: to, Run: run} }

// Precision returns the type that the pipeline computes in.
func (p *Pipeline) Precision() expr.Type {
	if p.Source.Scalar == expr.Float64 || p.Sink.Kind == StoreSink && p.Sink.Scalar == expr.Float64 {
		return expr.Float64
	}
	return expr.Float32
}

// Split returns the transforms, and the links before each of them and after the last.
func (p *Pipeline) Split() (transforms []Transform, between [][]Link) {
	between = make([][]Link, 1)
	for _, l := range p.Links {
		if t, ok := l.(Transform); ok {
			transforms, between = append(transforms, t), append(between, nil)
		} else {
			between[len(transforms)] = append(between[len(transforms)], l)
		}
	}
	return transforms, between
}

// Apply returns z, which is element i of a row, after some maps and scales.
func Apply(links []Link, z expr.Complex, row, i expr.Expr) expr.Complex {
	for _, l := range links {
		if scale, ok := l.(Scale); ok {
			z = z.Scale(scale.By)
		} else {
			z = l.(Map)(z, row, i)
		}
	}
	return z
}

// KeepsSums reports whether the sink adds up the rows, element by element.
func (k SinkKind) KeepsSums() bool { return k == AccumulateSink || k == MeanSink }
