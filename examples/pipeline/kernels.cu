// Shifts the samples down in frequency, by cycles turns for each sample.
__global__ void mix(float2* out, const float2* in, double cycles, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s, c;
  sincospif(-2 * (float)fmod(cycles * i, 1.0), &s, &c);
  out[i] = {in[i].x * c - in[i].y * s, in[i].x * s + in[i].y * c};
}

__global__ void magnitude(float* out, const float2* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = hypotf(in[i].x, in[i].y);
}
