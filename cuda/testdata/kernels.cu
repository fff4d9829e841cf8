extern "C" __global__ void axpy(float* y, const float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

struct Mixed {
  char tag;
  float2 z;
  short pair[3];
  struct {
    bool on;
    double weight;
  } inner;
};

// Every kind of parameter, in an order that needs padding.
extern "C" __global__ void spread(char c, double* out, short s, double2 z, Mixed m, unsigned char u, float4 v, long long big) {
  double values[] = {(double)c, (double)s, z.x, z.y, (double)m.tag, m.z.y, (double)m.pair[2], (double)m.inner.on,
                     m.inner.weight, (double)u, v.x, v.w, (double)big};
  for (int i = 0; i < 13; i++) out[i] = values[i];
}

namespace radio {
__device__ int count;
template <class T>
__global__ void fill(T* out, T value) {
  out[threadIdx.x] = value;
  atomicAdd(&count, 1);
}
}  // namespace radio

__constant__ float taps[4];
__global__ void read_taps(void* out) { ((float*)out)[threadIdx.x] = taps[threadIdx.x]; }

// Reverses n values through dynamic shared memory.
extern "C" __global__ void __launch_bounds__(512) reverse(int* data, int n) {
  extern __shared__ int room[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) room[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = room[n - 1 - i];
}

extern "C" __global__ void number(int* out) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int i = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[i] = i + 1;
}

extern "C" __global__ void store_at(unsigned long long address) { *(int*)address = 1; }

extern "C" __global__ void nothing() {}
