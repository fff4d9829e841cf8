package driver

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryCallOnAZeroValueFails(t *testing.T) {
	for _, zero := range []any{CUDA{}, CUDA{}.With(1), FFT{}, FFT{}.With(1), NVRTC{}} {
		for method, call := range reflect.ValueOf(zero).Methods() {
			var args []reflect.Value
			for typ := range call.Type().Ins() {
				args = append(args, reflect.Zero(typ))
			}
			result := call.Call(args)[0].Interface()
			if method.Name == "With" || method.Name == "Path" {
				continue
			}
			if err, _ := result.(error); err == nil || !strings.Contains(err.Error(), "not loaded") {
				t.Errorf("%T.%s returned %v", zero, method.Name, result)
			}
		}
	}
}

func TestGoString(t *testing.T) {
	text := []byte("ab\x00c\x00")
	for p, want := range map[*byte]string{nil: "", &text[0]: "ab", &text[2]: ""} {
		if got := GoString(p); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
