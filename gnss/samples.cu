// The kernels that read a recording at its own rate. samples.go has each of them in Go.
constexpr int LOBES = 3, PER_LOBE = 512, TAPS = 13, PARTS = 8;  // as in samples.go

template <class T>
__device__ T warp_sum(T x) {
  for (int apart = 16; apart; apart /= 2) x += __shfl_down_sync(~0u, x, apart);
  return x;
}

__device__ float2 times(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

// A phase counts 2^-64 cycles.
__device__ float2 phasor(unsigned long long phase) {
  float2 z;
  sincospif(int(phase >> 32) * 0x1p-31f, &z.y, &z.x);
  return z;
}

__device__ unsigned long long scramble(unsigned long long i) {
  for (int round = 0; round < 3; round++) i = (i ^ i >> 29) * 0x9e3779b97f4a7c15 + 1;
  return i;
}

// Each block gives one of some equal runs of x a mean of 0 and a power of 1, and counts it in
// counts[0]. A run that never changes is filled with noise. One that is not finite is left
// as it is, and counted in counts[1].
__global__ void level(float2* x, int* counts, long long n, long long runs) {
  __shared__ double totals[3];
  const long long lo = blockIdx.x * n / runs, hi = (blockIdx.x + 1) * n / runs;
  if (threadIdx.x < 3) totals[threadIdx.x] = 0;
  __syncthreads();
  double sums[3] = {};
  for (long long i = lo + threadIdx.x; i < hi; i += blockDim.x) {
    const double re = x[i].x, im = x[i].y;
    sums[0] += re, sums[1] += im, sums[2] += re * re + im * im;
  }
#pragma unroll
  for (int k = 0; k < 3; k++) {
    const double sum = warp_sum(sums[k]);
    if (threadIdx.x % 32 == 0) atomicAdd(totals + k, sum);
  }
  __syncthreads();
  const double re = totals[0] / (hi - lo), im = totals[1] / (hi - lo), power = totals[2] / (hi - lo);
  const double variance = power - re * re - im * im, scale = rsqrt(variance);
  const bool finite = isfinite(power), live = variance > 1e-12 * power;
  if (threadIdx.x == 0 && (live || !finite)) atomicAdd(counts + !finite, 1);
  for (long long i = lo + threadIdx.x; i < hi && finite; i += blockDim.x)
    x[i] = live ? float2{float((x[i].x - re) * scale), float((x[i].y - im) * scale)} : phasor(scramble(i));
}

// Row blockIdx.y of out is x, mixed by that row's turn and then resampled with its step.
// A row starts again after wrap of its length elements. width is a filter lobe, in samples.
__global__ void baseband(float2* out, const float2* x, const unsigned long long* turns, const double* steps, const float* filter,
                         long long n, long long length, long long wrap, float width) {
  const long long j = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= length) return;
  const unsigned long long turn = turns[blockIdx.y];
  const double place = (j < wrap ? j : j % wrap) * steps[blockIdx.y], reach = LOBES * (double)width;
  const long long first = max((long long)ceil(place - reach), 0ll), last = min((long long)floor(place + reach), n - 1);
  const float scale = PER_LOBE / width, start = float(first - place) * scale;
  const float2 step = phasor(turn);
  float2 sum{0, 0};
  x += first;
  for (int i = last - first; i >= 0; i--) {  // Horner's rule turns sample i by i steps
    const float weight = filter[min(int(fabsf(start + i * scale) + 0.5f), LOBES * PER_LOBE)];
    sum = times(sum, step);
    sum.x += weight * x[i].x, sum.y += weight * x[i].y;
  }
  out[blockIdx.y * length + j] = times(sum, phasor(turn * first));
}

// Block m correlates the period of x that begins at starts[m] with TAPS shifts of a
// replica, spacing samples apart. Each warp does one of its PARTS parts.
__global__ void despread(float2* out, const float2* x, const signed char* replica, const long long* starts, long long n,
                         unsigned long long turn, int period, int spacing) {
  const int part = threadIdx.x / 32;
  const long long start = starts[blockIdx.x];
  float2 sums[TAPS] = {};
  for (int i = part * period / PARTS + threadIdx.x % 32; i < (part + 1) * period / PARTS; i += 32) {
    if (start + i < 0 || start + i >= n) continue;
    const float2 z = times(x[start + i], phasor(turn * (start + i)));
#pragma unroll
    for (int t = 0; t < TAPS; t++) {
      const float chip = replica[i + (TAPS - 1 - t) * spacing];
      sums[t].x += chip * z.x, sums[t].y += chip * z.y;
    }
  }
#pragma unroll
  for (int t = 0; t < TAPS; t++) {
    const float2 sum{warp_sum(sums[t].x), warp_sum(sums[t].y)};
    if (threadIdx.x % 32 == 0) out[(blockIdx.x * PARTS + part) * TAPS + t] = sum;
  }
}

// Block m takes a signal out of the period of x that begins at starts[m] and ends before
// the next: a replica at the given tap, on the carrier that turn wipes off, times amplitudes[m].
__global__ void cancel(float2* x, const float2* amplitudes, const signed char* replica, const long long* starts, long long n,
                       unsigned long long turn, int period, int spacing, int tap) {
  const long long start = starts[blockIdx.x];
  const long long end = min(start + period, blockIdx.x + 1 < gridDim.x ? starts[blockIdx.x + 1] : n);
  for (long long i = max(start, 0ll) + threadIdx.x; i < end; i += blockDim.x) {
    const float2 z = times(amplitudes[blockIdx.x], phasor(0 - turn * i));
    const float chip = replica[i - start + (TAPS - 1 - tap) * spacing];
    x[i] = {x[i].x - chip * z.x, x[i].y - chip * z.y};
  }
}
