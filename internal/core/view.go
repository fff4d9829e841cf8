package core

// The typed wrappers of the root package. The field of no size stops a Go
// conversion between element types, and the field names stop one from View to
// MutView.
type (
	// View is a Use that reads.
	View[T any] struct {
		_  [0]*T
		ro Use
	}
	// MutView is a Use that writes.
	MutView[T any] struct {
		_  [0]*T
		rw Use
	}
	// Slice owns a resource.
	Slice[T any] struct {
		_   [0]*T
		res *Resource
	}
)

// NewView wraps u, whose elements are of type T.
func NewView[T any](u Use) View[T] { return View[T]{ro: u.As(Read, u.elem)} }

// NewMutView wraps u, whose elements are of type T.
func NewMutView[T any](u Use) MutView[T] { return MutView[T]{rw: u.As(Write, u.elem)} }

// NewSlice wraps r, whose elements are of type T.
func NewSlice[T any](r *Resource) *Slice[T] { return &Slice[T]{res: r} }

// Use returns what v wraps.
func (v View[T]) Use() Use { return v.ro }

// Use returns what v wraps.
func (v MutView[T]) Use() Use { return v.rw }

// Resource returns what s wraps, or nil.
func (s *Slice[T]) Resource() *Resource {
	if s == nil {
		return nil
	}
	return s.res
}
