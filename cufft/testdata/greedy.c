// Linked into the stand-in driver, whose own function a macro renames, this makes a plan of
// three rows ask for a large work area. Nothing says that cuFFT needs less for fewer rows.
#include <stddef.h>

#undef cufftMakePlanMany64
#define PARAMETERS                                                                                              \
  int handle, int rank, long long *n, long long *inembed, long long istride, long long idist, long long *onembed, \
      long long ostride, long long odist, int type, long long batch, size_t *work

int modestMakePlanMany64(PARAMETERS);

int cufftMakePlanMany64(PARAMETERS) {
  int status = modestMakePlanMany64(handle, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch, work);
  if (batch == 3) *work = 1 << 20;
  return status;
}
