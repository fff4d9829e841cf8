// Modules and launches. A cubin is read for its parameters and globals, but a
// kernel does nothing when it runs.
#include <elf.h>
#include <stdio.h>

#include "standin.h"

enum { UNSUPPORTED_PTX_VERSION = 222 };

typedef struct Module {
  Object object;
  char* image;
  Memory* globals;  // each symbol lies at its own offset
} Module;

typedef struct {
  Module* module;
  int count, max_shared;
  struct {
    size_t offset, size;
  } params[256];
} Function;

char last_launch[2048];

static const Elf64_Shdr* section(const char* image, int index) {
  return (const Elf64_Shdr*)(image + ((const Elf64_Ehdr*)image)->e_shoff) + index;
}

static const Elf64_Shdr* named_section(const char* image, const char* prefix, const char* name) {
  const Elf64_Ehdr* header = (const Elf64_Ehdr*)image;
  const char* names = image + section(image, header->e_shstrndx)->sh_offset;
  for (int i = 0; i < header->e_shnum; i++) {
    const char* have = names + section(image, i)->sh_name;
    if (!strncmp(have, prefix, strlen(prefix)) && !strcmp(have + strlen(prefix), name)) return section(image, i);
  }
  return NULL;
}

static void outside_capture(void) {
  if (any_capture()) violation("loading or unloading code, which may wait for the context, during a capture");
}

int cuModuleLoadDataEx(Module** module, const char* image, unsigned count, int* options, void** values) {
  ENTER(NEEDS_CONTEXT);
  outside_capture();
  if (strstr(image, ".version 99")) return UNSUPPORTED_PTX_VERSION;
  if (memcmp(image, ELFMAG, SELFMAG)) return INVALID_IMAGE;
  size_t size = (const char*)section(image, ((const Elf64_Ehdr*)image)->e_shnum) - image;
  *module = create(MODULE, sizeof(Module));
  (*module)->image = memcpy(malloc(size), image, size);
  (*module)->globals = new_memory(calloc(1, 1 << 20), 1 << 20);
  return OK;
}

int cuModuleUnload(Module* module) {
  ENTER_RELEASE();
  VALID(module, MODULE);
  outside_capture();
  free(module->image);
  free(module->globals->base);
  drop_memory(module->globals);
  retire(module);
  return status;
}

int cuModuleGetGlobal_v2(char** address, size_t* size, Module* module, const char* name) {
  ENTER(NEEDS_CONTEXT);
  VALID(module, MODULE);
  outside_capture();
  const Elf64_Shdr* table = named_section(module->image, ".symtab", "");
  const char* names = module->image + section(module->image, table->sh_link)->sh_offset;
  const Elf64_Sym* symbols = (const Elf64_Sym*)(module->image + table->sh_offset);
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
    if (!strcmp(names + symbols[i].st_name, name) && ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC) {
      *address = module->globals->base + symbols[i].st_shndx * 16384 + symbols[i].st_value;
      *size = symbols[i].st_size;
      return OK;
    }
  return NOT_FOUND;
}

int cuModuleGetFunction(Function** function, Module* module, const char* name) {
  ENTER(NEEDS_CONTEXT);
  VALID(module, MODULE);
  outside_capture();
  const Elf64_Shdr* info = named_section(module->image, ".nv.info.", name);
  if (!info) return NOT_FOUND;
  Function* f = *function = calloc(1, sizeof(Function));
  *f = (Function){module, .max_shared = 49152};
  // Records are a format, a tag and 16 bits, which in format 4 size a payload.
  enum { WITH_PAYLOAD = 4, PARAMETER = 0x17 };
  const uint8_t *at = (const uint8_t*)module->image + info->sh_offset, *end = at + info->sh_size;
  for (; at < end; at += 4 + (at[0] == WITH_PAYLOAD ? at[2] | at[3] << 8 : 0))
    if (at[0] == WITH_PAYLOAD && at[1] == PARAMETER) {
      const uint16_t* payload = (const uint16_t*)(at + 4);
      f->params[payload[2]].offset = payload[3];
      f->params[payload[2]].size = payload[5] >> 2;
      f->count++;
    }
  return OK;
}

#ifndef OLD_DRIVER
int cuFuncGetParamInfo(Function* f, size_t index, size_t* offset, size_t* size) {
  ENTER(NEEDS_CONTEXT);
  if (index >= f->count) return INVALID_VALUE;
  *offset = f->params[index].offset;
  *size = f->params[index].size;
  return OK;
}
#endif

enum { MAX_THREADS = 0, MAX_DYNAMIC_SHARED = 8 };

int cuFuncGetAttribute(int* value, int attribute, Function* f) {
  ENTER(NEEDS_CONTEXT);
  VALID(f->module, MODULE);
  *value = attribute == MAX_THREADS ? 1024 : attribute == MAX_DYNAMIC_SHARED ? f->max_shared : 0;
  return OK;
}

int cuFuncSetAttribute(Function* f, int attribute, int value) {
  ENTER(NEEDS_CONTEXT);
  VALID(f->module, MODULE);
  if (attribute == MAX_DYNAMIC_SHARED) f->max_shared = value;
  return OK;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* f, int threads, size_t shared) {
  ENTER(NEEDS_CONTEXT);
  *blocks = shared > 49152 ? 1 : 1536 / threads;
  return OK;
}

int cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Function* f, void* size_of, size_t shared, int limit) {
  ENTER(NEEDS_CONTEXT);
  *blocks = 8, *threads = 768;
  return OK;
}

static void run_kernel(Op* op) {}

int cuLaunchKernel(Function* f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, Stream* stream, void** params, void** extra) {
  ENTER(NEEDS_CONTEXT);
  VALID(f->module, MODULE);
  VALID(stream, STREAM);
  if (shared > f->max_shared) return INVALID_VALUE;
  const uint8_t* packed = extra ? extra[1] : NULL;
  size_t size = extra ? *(size_t*)extra[3] : 0;
  for (size_t i = 0; i < size && 2 * i + 2 < sizeof last_launch; i++) sprintf(last_launch + 2 * i, "%02x", packed[i]);

  // Whatever looks like an address is read, so that a missing wait shows.
  Op op = {run_kernel, {{&f->module->object, 0, 1, 0}}};
  for (int i = 0, used = 1; i < f->count && used < 4; i++)
    if (f->params[i].size == 8 && f->params[i].offset + 8 <= size) {
      char* address;
      memcpy(&address, packed + f->params[i].offset, 8);
      if (is_memory(address)) used += locate(&op.uses[used], address, 1, 0, __func__);
    }
  enqueue(stream, op);
  return OK;
}
