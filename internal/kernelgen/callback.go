package kernelgen

import "fmt"

// A Callback is a user's function that a port applies to each element.
type Callback struct {
	Source   string
	Name     string // an identifier
	Elem     int    // the bytes in an element of its data; 0 if it has none
	Writable bool   // whether it may write that data
	Scratch  int    // the bytes of shared memory that each thread has for it
}

func (c Callback) scratch() int { return (c.Scratch + 15) &^ 15 }

func scratchBytes(in, out Port) int { return in.Callback.scratch() + out.Callback.scratch() }

// The user's source comes last in a kernel, so that its macros touch nothing but
// the few prefixed names here.

func callbackSignature(step string) string {
	return fmt.Sprintf("__device__ __forceinline__ gpudsp_%s_value gpudsp_%[1]s(gpudsp_%[1]s_value gpudsp_x, "+
		"size_t gpudsp_row, size_t gpudsp_i, void* gpudsp_data, void* gpudsp_scratch)", step)
}

func (p *printer) declareCallback(step string, port Port) {
	if port.Callback.Name == "" {
		return
	}
	value := "value"
	if port.Form == Real {
		value = "real"
	}
	p.printf("typedef %s gpudsp_%s_value;\n%s;", value, step, callbackSignature(step))
}

func (p *printer) callCallback(step, variable string, port Port) {
	if port.Callback.Name == "" {
		return
	}
	z := "z"
	if port.Form == Real {
		z = "z.x"
	}
	p.printf("%s = gpudsp_%s(%[1]s, %[3]s.first_row + row, i, %[3]s.data, %[3]s.scratch);", z, step, variable)
}

// callbackPointer converts to the pointer that the user's function asks for, if
// that fits what they gave.
const callbackPointer = `template <class T> struct gpudsp_traits { enum { size = sizeof(T), constant = 0 }; };
template <> struct gpudsp_traits<void> { enum { size = 0, constant = 0 }; };
template <class T> struct gpudsp_traits<const T> { enum { size = gpudsp_traits<T>::size, constant = 1 }; };
template <int Size, bool Writable> struct gpudsp_pointer {
void* address;
template <class T> __device__ operator T*() const {
static_assert(Writable || gpudsp_traits<T>::constant, "the callback's data is a View, so its parameter must point to const");
static_assert(!Size || !gpudsp_traits<T>::size || gpudsp_traits<T>::size == Size, "the callback's data has elements of another size");
return (T*)address;
}
};`

// defineCallbacks prints the ports' callbacks, and returns the headers that hold
// their source.
func (p *printer) defineCallbacks(in, out Port) (headers map[string]string) {
	for i, c := range []Callback{in.Callback, out.Callback} {
		if c.Name == "" {
			continue
		}
		if headers == nil {
			headers = map[string]string{}
			p.printf("%s", callbackPointer)
		}
		step := [...]string{"load", "store"}[i]
		headers[step+".cu"] = c.Source
		p.printf("namespace gpudsp_user_%s {\n#include \"%[1]s.cu\"\n}", step)
		p.printf("%s {", callbackSignature(step))
		p.printf("return gpudsp_user_%s::%s(gpudsp_x, gpudsp_row, gpudsp_i, gpudsp_pointer<%d, %t>{gpudsp_data}, gpudsp_pointer<0, true>{gpudsp_scratch});\n}",
			step, c.Name, c.Elem, c.Writable || c.Elem == 0)
	}
	return headers
}
