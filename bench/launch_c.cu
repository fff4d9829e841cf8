// A bare cuLaunchKernel from C: the limit for a checked launch from Go.
// nvcc -O3 -arch=native launch_c.cu -lcuda -o launch_c
#include <cuda.h>

#include "check.cuh"

extern "C" __global__ void axpy(float* y, const float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

int main() {
  int n = 256, launches = 0;
  float a = 2, *x, *y;
  std::vector<float> host(n, 0.5f);
  cudaStream_t stream;
  CUfunction function;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaGetFuncBySymbol(&function, (const void*)axpy));
  CHECK(cudaMalloc(&x, n * 4));
  CHECK(cudaMalloc(&y, n * 4));
  CHECK(cudaMemcpy(x, host.data(), n * 4, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(y, 0, n * 4));
  CHECK(cudaDeviceSynchronize());

  void* args[] = {&y, &x, &a, &n};
  auto launch = [&] {
    CHECK(cuLaunchKernel(function, 1, 1, 1, n, 1, 1, 0, stream, args, nullptr));
    launches++;
  };
  median_seconds(2000, launch);  // brings the clocks up
  printf("cuLaunchKernel, queued: %.2f us\n", median_seconds(2000, launch) * 1e6);
  CHECK(cudaMemcpy(host.data(), y, n * 4, cudaMemcpyDeviceToHost));
  CHECK(host.front() != launches || host.back() != launches);
}
