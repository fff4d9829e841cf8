package cpufft

// split is one Cooley-Tukey step, for a length with more factors than gonum can
// take at once, or too long for a recurrence. It reads a line as a row-major
// matrix, transforms the columns, applies the twiddles, transforms the rows, and
// writes the transpose.
type split struct {
	rows, cols int
	twiddles   []complex128 // column by column

	down, across   kernel
	column, matrix []complex128
}

func newSplit(rows, cols int, p precision) *split {
	n := rows * cols
	s := &split{
		rows: rows, cols: cols, twiddles: make([]complex128, n),
		down: newMixedRadix(rows, p), across: newMixedRadix(cols, p),
		column: make([]complex128, rows), matrix: make([]complex128, n),
	}
	for c := range cols {
		for r := range rows {
			s.twiddles[c*rows+r] = twiddle(r*c, n)
		}
	}
	return s
}

func (s *split) forward(x []complex128) {
	for c := range s.cols {
		at := place{c, s.cols}
		gather(s.column, x, at)
		s.down.forward(s.column)
		for r, w := range s.twiddles[c*s.rows:][:s.rows] {
			s.column[r] *= w
		}
		scatter(s.matrix, s.column, at)
	}
	for r := range s.rows {
		row := s.matrix[r*s.cols:][:s.cols]
		s.across.forward(row)
		scatter(x, row, place{r, s.rows})
	}
}

func (s *split) fork() kernel {
	f := *s
	f.down, f.across = s.down.fork(), s.across.fork()
	f.column, f.matrix = make([]complex128, len(s.column)), make([]complex128, len(s.matrix))
	return &f
}
