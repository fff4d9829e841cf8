//go:build !gpu

package cuda

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/internal/devtest"
)

// randomValue returns a value of a random type, the declaration of a C variable
// of that type, and its initialiser.
func randomValue(rng *rand.Rand, name string, depth int) (value reflect.Value, declaration, initialiser string) {
	n := 1 + rng.IntN(100)
	switch choice := rng.IntN(4 + 4*depth); choice {
	case 0:
		element, declaration, initialiser := randomValue(rng, fmt.Sprintf("%s[%d]", name, 1+n%3), depth+1)
		value = reflect.New(reflect.ArrayOf(1+n%3, element.Type())).Elem()
		for i := range value.Len() {
			value.Index(i).Set(element)
		}
		return value, declaration, "{" + strings.Repeat(initialiser+",", value.Len()) + "}"
	case 1:
		var fields []reflect.StructField
		var values []reflect.Value
		for i := range 1 + n%4 {
			v, d, init := randomValue(rng, fmt.Sprint("F", i), depth+1)
			fields, values = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: v.Type()}), append(values, v)
			declaration, initialiser = declaration+d+";", initialiser+init+","
		}
		value = reflect.New(reflect.StructOf(fields)).Elem()
		for i, v := range values {
			value.Field(i).Set(v)
		}
		return value, "struct {" + declaration + "} " + name, "{" + initialiser + "}"
	}
	scalars := []struct {
		value   any
		c, init string
	}{
		{true, "_Bool", "1"}, {int8(-n), "signed char", "-%d"}, {uint16(n), "unsigned short", "%d"}, {int32(-n), "int", "-%d"},
		{uint64(n), "unsigned long long", "%d"}, {float32(n), "float", "%d"}, {float64(n), "double", "%d"},
		{complex(float32(n), 2), "float2", "{%d, 2}"}, {complex(float64(n), 2), "double2", "{%d, 2}"},
	}
	s := scalars[rng.IntN(len(scalars))]
	return reflect.ValueOf(s.value), s.c + " " + name, strings.Replace(s.init, "%d", fmt.Sprint(n), 1)
}

// A kernel's parameters lie as the members of a struct do, so the C compiler can
// give the bytes that each random list of arguments must pack to.
func TestPackingMatchesTheCCompiler(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip(err)
	}
	program := `#include <stddef.h>
#include <stdio.h>
typedef struct { _Alignas(8) float x; float y; } float2;
typedef struct { _Alignas(16) double x; double y; } double2;
static void show(const void* p, size_t n) { for (size_t i = 0; i < n; i++) printf("%02x", ((const unsigned char*)p)[i]); puts(""); }
int main(void) {
`
	var p Params
	var packed []string
	rng := devtest.Rand(1)
	for range 300 {
		p.Reset()
		var members, values string
		for i := range 1 + rng.IntN(8) {
			value, declaration, initialiser := randomValue(rng, fmt.Sprint("a", i), 0)
			p.Add(value.Interface())
			members, values = members+declaration+";", values+initialiser+","
		}
		packed = append(packed, fmt.Sprintf("%x", p.packed))
		program += fmt.Sprintf("{ static struct S {%s char end;} s = {%s}; show(&s, offsetof(struct S, end)); }\n", members, values)
	}
	dir := t.TempDir()
	source, binary := filepath.Join(dir, "p.c"), filepath.Join(dir, "p")
	devtest.Check(t, os.WriteFile(source, []byte(program+"}\n"), 0o600))
	if output, err := exec.CommandContext(t.Context(), "cc", "-o", binary, source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	want := strings.Fields(string(devtest.Must(exec.CommandContext(t.Context(), binary).Output())))
	for i, got := range packed {
		if got != want[i] {
			t.Errorf("list %d packs to\n%s, want\n%s", i, got, want[i])
		}
	}
}
