package layout

import (
	"math"
	"slices"
	"testing"
)

func TestLenAndCount(t *testing.T) {
	const overflow = 0
	for _, tc := range []struct {
		name          string
		a             Array
		length, count int
	}{
		{"one element", Array{{1, 9}, {1, 9}}, 1, 1},
		{"gaps", Array{{3, 10}, {4, 2}}, 27, 12},
		{"overlapping", Array{{3, 1}, {4, 1}}, 6, 12},
		{"largest length", Array{{2, math.MaxInt - 2}, {2, 1}}, math.MaxInt, 4},
		{"sum overflows", Array{{2, math.MaxInt - 1}, {2, 1}}, overflow, 4},
		{"product wraps to zero", Array{{5, math.MaxInt/2 + 1}, {1, 1}}, overflow, 5},
		{"count overflows", Array{{math.MaxInt/2 + 1, 1}, {2, 1}}, math.MaxInt/2 + 2, overflow},
	} {
		if n, ok := tc.a.Len(); n != tc.length || ok != (tc.length != overflow) {
			t.Errorf("%s: Len = %d, %t, want %d", tc.name, n, ok, tc.length)
		}
		if n, ok := tc.a.Count(); n != tc.count || ok != (tc.count != overflow) {
			t.Errorf("%s: Count = %d, %t, want %d", tc.name, n, ok, tc.count)
		}
	}
}

func TestPack(t *testing.T) {
	if got, want := Pack(2, 3, 1, 5), (Array{{2, 15}, {3, 5}, {1, 5}, {5, 1}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPacked(t *testing.T) {
	for _, tc := range []struct {
		a    Array
		want bool
	}{
		{Pack(2, 3, 4), true},
		{Array{{1, 99}, {3, 1}, {1, 7}}, true},
		{Array{{2, 4}, {3, 1}}, false},
		{Array{{2, 1}, {3, 2}}, false},
		{Array{{2, 6}, {3, 2}}, false},
	} {
		if got := tc.a.Packed(); got != tc.want {
			t.Errorf("%v: got %t, want %t", tc.a, got, tc.want)
		}
	}
}

func TestSameAs(t *testing.T) {
	a := Array{{1, 8}, {4, 2}}
	for _, tc := range []struct {
		b    Array
		want bool
	}{
		{Array{{1, 3}, {4, 2}}, true},
		{Array{{1, 8}, {4, 1}}, false},
		{Array{{2, 8}, {4, 2}}, false},
		{Array{{1, 8}, {4, 2}, {1, 1}}, false},
	} {
		if got := a.SameAs(tc.b); got != tc.want {
			t.Errorf("%v against %v: got %t, want %t", a, tc.b, got, tc.want)
		}
	}
}
