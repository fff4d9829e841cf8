// The steps around cuFFT, for lengths that no one kernel holds. twins.go has each of
// them in Go. A block takes TILE elements of one row, and a thread every 256th.
constexpr int TILE = 1024, EACH = TILE / 256, RUN = 32;  // as in twins.go

struct Tile {
  long long row;
  int first;
  __device__ Tile(int n) {
    const unsigned tiles = (n + TILE - 1) / TILE;
    row = blockIdx.x / tiles;
    first = blockIdx.x % tiles * TILE + threadIdx.x;
  }
};

// Does all of a thread's loads before its first store, which keeps the memory busy.
template <class Load, class Store>
__device__ void each(const Tile& tile, int n, Load load, Store store) {
  decltype(load(0)) values[EACH];
#pragma unroll
  for (int j = 0; j < EACH; j++)
    if (tile.first + j * 256 < n) values[j] = load(tile.first + j * 256);
#pragma unroll
  for (int j = 0; j < EACH; j++)
    if (tile.first + j * 256 < n) store(tile.first + j * 256, values[j]);
}

__device__ float power(float2 z) { return z.x * z.x + z.y * z.y; }

// Row o of out is row o / references of in, times spectrum o % references, for o from first on.
__global__ void multiply(float2* out, const float2* in, const float2* spectra, int n, int references, long long first) {
  const Tile tile(n);
  const long long o = first + tile.row;
  in += o / references * n, spectra += o % references * n, out += tile.row * n;
  each(tile, n, [&](int i) {
    const float2 a = in[i], b = spectra[i];
    return float2{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
  }, [&](int i, float2 z) { out[i] = z; });
}

// Each row of out is the mean power of so many rows of in.
__global__ void mean_power(float* out, const float2* in, int n, int average) {
  const Tile tile(n);
  each(tile, n, [&](int i) {
    float sum = 0;
    for (int k = 0; k < average; k++) sum += power(in[(tile.row * average + k) * n + i]);
    return sum / average;
  }, [&](int i, float mean) { out[tile.row * n + i] = mean; });
}

__global__ void find_peaks(unsigned long long* out, const float2* in, int n) {
  const Tile tile(n);
  unsigned long long best = 0;
  each(tile, n, [&](int i) { return in[tile.row * n + i]; }, [&](int i, float2 z) {
    best = max(best, (unsigned long long)__float_as_uint(power(z)) << 32 | ~unsigned(i));
  });
  for (int apart = 16; apart; apart /= 2) best = max(best, __shfl_down_sync(~0u, best, apart));
  if (threadIdx.x % 32 == 0) atomicMax(out + tile.row, best);
}

// Copies the first n elements of rows that start from apart to rows that start to
// apart. Past its length, in counts as zero and out is left alone.
__global__ void regroup(float2* out, const float2* in, int n, int to, int from, long long out_length, long long in_length) {
  const Tile tile(n);
  each(tile, n, [&](int i) { return tile.row * from + i < in_length ? in[tile.row * from + i] : float2{0, 0}; },
       [&](int i, float2 z) {
         if (tile.row * to + i < out_length) out[tile.row * to + i] = z;
       });
}

template <class T> __device__ auto centred(T s, float centre) -> decltype(s.x, float2()) { return {s.x - centre, s.y - centre}; }
__device__ inline float2 centred(float s, float centre) { return {s - centre, 0}; }

template <class T>
__global__ void weigh(float2* out, const T* in, const float* window, int n, long long hop, float centre) {
  const Tile tile(n);
  each(tile, n, [&](int i) {
    const float2 z = centred(in[tile.row * hop + i], centre);
    return float2{z.x * window[i], z.y * window[i]};
  }, [&](int i, float2 z) { out[tile.row * n + i] = z; });
}

// Adds the power of each bin to sums, and the number of frames to sums[n]. Here a
// tile's row is a run of RUN frames, few enough to sum in single precision.
__global__ void sum_power(double* sums, const float2* in, int n, int frames) {
  const Tile tile(n);
  float sum[EACH] = {};
  for (int frame = tile.row * RUN; frame < min(frames, int(tile.row + 1) * RUN); frame++)
#pragma unroll
    for (int j = 0; j < EACH; j++)
      if (tile.first + j * 256 < n) sum[j] += power(in[(long long)frame * n + tile.first + j * 256]);
#pragma unroll
  for (int j = 0; j < EACH; j++)
    if (tile.first + j * 256 < n) atomicAdd(sums + tile.first + j * 256, (double)sum[j]);
  if (blockIdx.x == 0 && threadIdx.x == 0) sums[n] += frames;
}

__global__ void divide(float* out, const double* sums, int n) {
  each(Tile(n), n, [&](int i) { return sums[i] / max(sums[n], 1.0); }, [&](int i, double mean) { out[i] = mean; });
}
