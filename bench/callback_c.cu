// cuFFT with a window as its own link-time load callback.
// nvcc -O3 -arch=native callback_c.cu -lcufft -lnvrtc -o callback_c
#include <cufftXt.h>
#include <nvrtc.h>

#include "check.cuh"

constexpr size_t kSamples = 1 << 26;

static std::vector<char> compile_callback(int n) {
  const char* source =
      "__device__ float2 load(void* in, unsigned long long at, void* window, void*) {"
      "  float2 x = ((float2*)in)[at];"
      "  float w = ((float*)window)[(unsigned)at % N];"
      "  return {x.x * w, x.y * w};"
      "}";
  char define[32];
  snprintf(define, sizeof define, "-DN=%d", n);
  const char* options[] = {define, "-dlto", "--relocatable-device-code=true"};
  nvrtcProgram program;
  size_t size;
  CHECK(nvrtcCreateProgram(&program, source, "load.cu", 0, nullptr, nullptr));
  CHECK(nvrtcCompileProgram(program, 3, options));
  CHECK(nvrtcGetLTOIRSize(program, &size));
  std::vector<char> code(size);
  CHECK(nvrtcGetLTOIR(program, code.data()));
  CHECK(nvrtcDestroyProgram(&program));
  return code;
}

int main() {
  float2 *in, *out;
  void* window;
  CHECK(cudaMalloc(&in, kSamples * 8));
  CHECK(cudaMalloc(&out, kSamples * 8));
  CHECK(cudaMalloc(&window, 4 << 16));
  fill_noise<<<1024, 256>>>((float*)in, kSamples * 2);
  fill_noise<<<64, 256>>>((float*)window, 1 << 16);
  for (int n : {1024, 4096, 10007, 16368, 65536}) {
    std::vector<char> code = compile_callback(n);
    int batch = kSamples / n;
    cufftHandle plan;
    size_t work;
    CHECK(cufftCreate(&plan));
    CHECK(cufftXtSetJITCallback(plan, "load", code.data(), code.size(), CUFFT_CB_LD_COMPLEX, &window));
    if (cufftResult result = cufftMakePlan1d(plan, n, CUFFT_C2C, batch, &work)) {
      printf("%8d with a cuFFT callback: planning fails with code %d\n", n, result);
    } else {
      double seconds = median_seconds(5, [&] { CHECK(cufftExecC2C(plan, in, out, CUFFT_FORWARD)); });
      printf("%8d with a cuFFT callback: %.1f Gsample/s\n", n, (double)n * batch / seconds / 1e9);
    }
    CHECK(cufftDestroy(plan));
  }
}
