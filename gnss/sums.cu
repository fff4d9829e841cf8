// The kernels that turn correlations of single code periods into cells of the search, and
// reduce each row of cells, which is one code at one Doppler, to its peak and its moments.
// sums.go has them in Go. blockIdx.z counts the codes within the coarse Dopplers.
struct Shape {
  int lags, row_len, span, codes, bins, classes, fine;
  int coherent, sums, stride, edges, secondary;
  int first_lag, lag_count, keep;
};

struct Cell {
  float best = 0, sum = 0, squares = 0;  // over its edges
  __device__ void add(float power) { best = fmaxf(best, power), sum += power, squares += power * power; }
};

struct Column {
  int coarse, code, lag;
  const float2* x;
  long long pitch;
  __device__ Column(const Shape& s, const float2* correlations)
      : coarse(blockIdx.z / s.codes), code(blockIdx.z % s.codes), lag(blockIdx.x * blockDim.x + threadIdx.x) {
    pitch = (long long)s.codes * s.row_len;
    x = correlations + (long long)coarse * s.span * pitch + (long long)code * s.row_len + lag;
  }
  __device__ float2 operator[](int period) const { return __ldg(x + period * pitch); }

  // A whole warp calls this, for neighbouring lags of one row.
  __device__ void report(const Shape& s, int f, Cell cell, unsigned long long* peaks, double* moments, float* surface) const {
    const int bin = coarse * s.fine + f;
    if (s.keep) surface[(long long)bin * s.lags + lag] = cell.best;
    const bool counts = ((lag - s.first_lag) & (s.lags - 1)) < s.lag_count;
    const unsigned bits = counts ? __float_as_uint(cell.best) : 0;
    unsigned best = bits;
    for (int apart = 16; apart; apart /= 2) {
      best = max(best, __shfl_xor_sync(~0u, best, apart));
      cell.sum += __shfl_xor_sync(~0u, cell.sum, apart);
      cell.squares += __shfl_xor_sync(~0u, cell.squares, apart);
    }
    const long long row = (long long)code * s.bins + bin;
    if (counts && bits == best) atomicMax(peaks + row, (unsigned long long)bits << 32 | ~unsigned(lag));
    if (threadIdx.x % 32 < 2) atomicAdd(moments + 2 * row + threadIdx.x % 32, double(threadIdx.x % 32 ? cell.squares : cell.sum));
  }
};

// a × b + c
__device__ float2 fma(float2 a, float2 b, float2 c) {
  return {fmaf(a.x, b.x, fmaf(-a.y, b.y, c.x)), fmaf(a.x, b.y, fmaf(a.y, b.x, c.y))};
}

// Sums each interval of K periods by itself. turns[f] is how far fine Doppler f, which is
// blockIdx.y, turns in a code period. The edges within a stride, at most OFFSETS, meet the
// same values of the secondary code, and share their turned correlations.
template <int K, int OFFSETS>
__global__ void sum_directly(unsigned long long* peaks, double* moments, float* surface, const float2* correlations,
                             const float2* turns, const signed char* secondary, Shape s) {
  const Column column(s, correlations);
  const float2 back{turns[blockIdx.y].x, -turns[blockIdx.y].y}, zero{0, 0};
  const int length = max(s.secondary, 1);
  Cell cell;
  for (int edge = 0; edge < s.edges; edge += s.stride) {
    const int offsets = min(s.stride, s.edges - edge);
    float power[OFFSETS] = {};
#pragma unroll(K == 1 ? 4 : 1)
    for (int j = 0; j < s.sums; j++) {
      float2 turned[OFFSETS - 1 + K], mixer = back;
      turned[0] = column[j * s.stride];
#pragma unroll
      for (int i = 1; i < OFFSETS - 1 + K; i++) {
        turned[i] = fma(i < offsets - 1 + K ? column[j * s.stride + i] : zero, mixer, zero);
        mixer = fma(mixer, back, zero);
      }
      float2 sums[OFFSETS] = {};
      int phase = K == 1 ? 0 : ((j * s.stride - edge) % length + length) % length;
#pragma unroll
      for (int i = 0; i < K; i++) {
        const float sign = K == 1 ? 1 : secondary[phase];
        if (++phase == length) phase = 0;
#pragma unroll
        for (int e = 0; e < OFFSETS; e++) sums[e].x += sign * turned[e + i].x, sums[e].y += sign * turned[e + i].y;
      }
#pragma unroll
      for (int e = 0; e < OFFSETS; e++) power[e] += sums[e].x * sums[e].x + sums[e].y * sums[e].y;
    }
#pragma unroll
    for (int e = 0; e < OFFSETS; e++)
      if (e < offsets) cell.add(power[e]);
  }
  column.report(s, blockIdx.y, cell, peaks, moments, surface);
}

constexpr int CLASSES = 4;  // in a block of slide, as in sums.go

// Slides an interval of K periods along, so that each edge costs one step:
//
//   sum[m] = turn × sum[m-1] + x[m] - turn^K × x[m-K]
//
// A thread has the GROUP Dopplers of a class, which share turn^K: that is turns[fine + class].
// The stride is STRIDE, or K in a short recording. A block keeps three strides of its 32 lags
// in shared memory, and fetches the next while it works on the other two.
template <int K, int STRIDE, int GROUP>
__global__ void __launch_bounds__(32 * CLASSES, 3) slide(unsigned long long* peaks, double* moments, float* surface,
                                                         const float2* correlations, const float2* turns, const signed char*, Shape s) {
  constexpr int EACH = (STRIDE + CLASSES - 1) / CLASSES;
  __shared__ float2 tiles[3][CLASSES * EACH][32];
  const Column column(s, correlations);
  const int stride = K == STRIDE ? K : s.stride, lane = threadIdx.x;
  const int wanted = blockIdx.y * CLASSES + threadIdx.y, own = min(wanted, s.classes - 1);

  // Tile j has the last periods of the edges' intervals number j, from j = -1 on. A thread
  // fetches EACH of them in a row, and none that is before place from. The last tile is
  // fetched again, since a branch would move the loads to where they are waited for.
  const int mine = threadIdx.y * EACH;
  const float2* next = column.x + (K - 1 - stride + mine) * column.pitch;
  float2 fetched[EACH];
  auto fetch = [&](int j, int from) {
    const float2* x = next;
#pragma unroll
    for (int i = 0; i < EACH; i++, x += column.pitch)
      fetched[i] = (from == 0 || mine + i >= from) && (K == CLASSES * EACH || mine + i < stride) ? __ldg(x) : float2{0, 0};
    next += j + 1 < s.sums ? stride * column.pitch : 0;
  };
  auto share = [&](int slot) {
#pragma unroll
    for (int i = 0; i < EACH; i++) tiles[slot][mine + i][lane] = fetched[i];
  };
  fetch(-1, stride - K + 1), share(0), fetch(0, 0), share(1), fetch(1, 0);
  __syncthreads();

  const float2 leave{-turns[s.fine + own].x, -turns[s.fine + own].y};
  float2 turn[GROUP], sum[GROUP] = {};
  float power[GROUP][STRIDE] = {};
#pragma unroll
  for (int g = 0; g < GROUP; g++) turn[g] = turns[own + g * s.classes];
  for (int e = stride - K + 1; e < stride; e++)
#pragma unroll
    for (int g = 0; g < GROUP; g++) sum[g] = fma(sum[g], turn[g], tiles[0][e][lane]);

  for (int j = 0, before = 0, now = 1; j < s.sums; j++) {
#pragma unroll
    for (int e = 0; e < STRIDE; e++) {
      if (e >= stride) continue;
      const float2 old = e >= K ? tiles[now][max(e - K, 0)][lane] : tiles[before][e - K + stride][lane];
      const float2 change = fma(leave, old, tiles[now][e][lane]);
#pragma unroll
      for (int g = 0; g < GROUP; g++) {
        sum[g] = fma(sum[g], turn[g], change);
        power[g][e] = fmaf(sum[g].x, sum[g].x, fmaf(sum[g].y, sum[g].y, power[g][e]));
      }
    }
    const int free = 3 - before - now;
    share(free), fetch(j + 2, 0);
    before = now, now = free;
    __syncthreads();
  }

  if (wanted != own) return;
#pragma unroll
  for (int g = 0; g < GROUP; g++) {
    Cell cell;
#pragma unroll
    for (int e = 0; e < STRIDE; e++) cell.add(power[g][e]);  // zero past the stride
    column.report(s, own + g * s.classes, cell, peaks, moments, surface);
  }
}
