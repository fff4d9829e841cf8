package main

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// samples is the size of a specimen's batch, and linesAcross how many lines a row has where they lie across memory.
const samples, linesAcross = 1 << 26, 512

// specimen returns a typical sweep for a kernel, as package cufft or dsp would make it.
func specimen(f lower.FFT) *sweep.Sweep {
	if !f.SamplesAcross && !f.BinsAcross {
		sweeps, _ := sweep.Rewrite(pipeline(f, f.N, true), sweep.Room{Lines: math.MaxInt, Line: math.MaxInt}, nil) // which fails only with callbacks
		return sweeps[0]
	}
	pipe := pipeline(f, f.N*linesAcross, false)
	_, between := pipe.Split()
	s := &sweep.Sweep{
		Name: pipe.Name, First: pipe.First, Rows: pipe.Rows, Lines: linesAcross, N: f.N, Precision: pipe.Precision(), Sink: pipe.Sink.Kind,
		From: sweep.Lines(&pipe.Source, between[0], linesAcross, f.N, f.SamplesAcross),
		To:   sweep.Lines(&pipe.Sink.Array, between[1], linesAcross, f.N, f.BinsAcross),
	}
	switch f.Kind {
	case lower.Correlate:
		s.Direction, s.Middle, s.To = sweep.Both, s.To, sweep.Lines(&pipe.Sink.Array, nil, linesAcross, f.N, f.SamplesAcross)
	case lower.CorrelateSpectra:
		s.Direction, s.From, s.To = sweep.Inverse, sweep.Lines(&pipe.Source, nil, linesAcross, f.N, f.BinsAcross), sweep.Lines(&pipe.Sink.Array, nil, linesAcross, f.N, f.SamplesAcross)
	}
	if f.SamplesAcross && (f.Kind == lower.Transform || f.Kind == lower.CorrelateSpectra) { // the columns of a long transform
		s.Twiddle = &sweep.Twiddle{Columns: linesAcross, Column: func(line expr.Expr) expr.Expr { return line }}
	}
	return s
}

// pipeline returns the work that takes a kernel, for rows of length n. A windowed spectrum is of int8 pairs.
func pipeline(f lower.FFT, n int, windowed bool) (pipe *op.Pipeline) {
	p, rows, pairs := new(op.Program), layout.Pack(max(1, samples/n), n), op.FormatOf[complex64]()
	if f.Double {
		pairs = op.FormatOf[complex128]()
	}
	count, sign := p.Count("rows", expr.Int64), p.Scalar("sign", expr.Int32)
	from := func(name string, f op.Format) *op.Pipeline {
		return p.From(name, p.InputArray("src", f, rows), count)
	}
	var table *expr.Buffer
	switch {
	case f.Bank:
		const terms = 16
		bank := &op.FilterBank{
			Signal: p.Signal(pairs, 0, terms*n-1), Dst: p.Output("dst", pairs), Window: p.Input("window", op.FormatOf[float32]()), Channels: n, Hop: n,
			Rows: count, Early: p.Count("early", expr.Int64), Most: rows[0].N, Start: p.Scalar("start", expr.Int64), Turn: p.Scalar("turn", expr.Int64),
		}
		pipe, _ = bank.Pipelines()[1].(*op.Pipeline)
	case f.Kind == lower.Spectrum && windowed:
		dst := p.Output("dst", op.FormatOf[float64]())
		pipe, table = from("spectrum", op.FormatOf[[2]int8]()), p.Input("window", op.FormatOf[float32]())
		weigh := func(z expr.Complex, _, i expr.Expr) expr.Complex { return z.Scale(table.At(i)) }
		pipe.Then(op.Map(weigh), op.Forward, op.Power).Accumulate(dst)
	case f.Kind == lower.Spectrum:
		pipe = from("spectrum", pairs)
		pipe.Then(op.Forward, op.Power).Accumulate(p.Output("dst", op.FormatOf[float64]()))
	case f.Kind == lower.Correlate || f.Kind == lower.CorrelateSpectra:
		dst := p.OutputArray("dst", pairs, rows)
		pipe, table = p.From("correlate", p.InputArray("src", pairs, rows).AnyDist(), count), p.Input("spectra", pairs)
		multiply := func(z expr.Complex, _, bin expr.Expr) expr.Complex { return z.Mul(table.At(bin).Parts()) }
		if f.Kind == lower.Correlate {
			pipe.Then(op.Forward)
		}
		pipe.Then(op.Map(multiply), op.Inverse).Store(dst)
	case f.Real:
		dst := p.OutputArray("dst", pairs, layout.Pack(rows[0].N, n/2+1))
		pipe = from("transform", op.Format{Scalar: pairs.Scalar, Form: op.Real})
		pipe.Then(op.Transform{Kind: op.RealToComplex}).Store(dst)
	default:
		dst := p.OutputArray("dst", pairs, rows)
		pipe = from("transform", pairs)
		pipe.Then(op.Transform{Sign: sign}).Store(dst)
	}
	return pipe
}
