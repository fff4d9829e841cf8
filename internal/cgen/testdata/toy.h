// A small library with one of everything that the generator has a rule for.

#include <stddef.h>
#include <stdint.h>

#define TOY_VERSION 13000
#define TOY_FLAG (1 << 3)
#define TOY_MINUS -1
#define TOY_DEFAULT_STREAM ((toyStream)0x2)
#define TOY_FAVOURITE TOY_KIND_B
#define TOY_END ((void *)0)
#define TOY_NAME "toy"
#define TOY_EMPTY

#define TOY_SAME(name) name
#define toyAlloc TOY_SAME(toyAlloc_v2)
#define toyStart toyStartWithFlags

typedef enum { TOY_SUCCESS, TOY_ERROR_INVALID_PTX = 7 } toyResult;
typedef enum toyKind_enum { TOY_KIND_A, TOY_KIND_B = 5 } toyKind;
typedef enum { TOY_BIT_LOW = 1, TOY_BIT_HIGH = 0x80000000u } toyBits;
typedef toyKind toySort;

typedef unsigned long long CUdeviceptr_v2;
typedef CUdeviceptr_v2 CUdeviceptr;
typedef struct toyStream_st *toyStream;
typedef float toySample;
typedef void (*toyHook)(void *data);

typedef struct toyPlace_st {
	toyKind type;
	float weight;
} toyPlace_v1;
typedef toyPlace_v1 toyPlace;

typedef struct {
	char tag;
	toyPlace place;
	union {
		uint16_t small[5];
		double big;
	};
	struct {
		unsigned char a;
		short b;
	} inner;
	union {
		char text[3];
		short number;
	} narrow;
	const void *_data;
	toyHook hook;
	char last;
} toyProps;

typedef struct {
	_Alignas(64) uint64_t opaque[8];
} toyAligned;

toyResult toyInit(void);
toyResult toyAlloc(CUdeviceptr *out, size_t size);
toyResult toyStart(toyStream stream, unsigned flags);
toyResult toySync(toyStream stream);
toyResult toySync_v2(toyStream stream, int);
toyResult toyName(const char *name, const char *const *list, const char **out, char *buffer);
toyResult toyRemember(const char *name);
toyResult toyRun(toySample *data, void *work, void *host, long long count);
toyResult toyMove(toyPlace place, const toyProps *props, float type, double len, unsigned char t);
toyResult toyNotify(toyStream stream, toyHook hook);

__attribute__((deprecated)) toyResult toyOld(void);
toyResult toyGraphicsMap(void);
const char *toyDescribe(toyResult result);

typedef toyResult (*PFN_toyAlloc_v2000)(unsigned *, unsigned);
typedef toyResult (*PFN_toyAlloc_v3020)(CUdeviceptr *, size_t);
typedef toyResult (*PFN_toyAlloc_v7000_ptsz)(CUdeviceptr *, size_t);
typedef toyResult (*PFN_toySync_v4000)(toyStream);
typedef toyResult (*PFN_toySync_v13000)(toyStream, int);
