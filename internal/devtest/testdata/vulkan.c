// A stand-in for Vulkan's loader. It passes each call on to the real one, but can fail it,
// describe other hardware, and count calls and objects.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

// The settings and counters, in the order of package devtest.
enum { ALIVE, FAIL_IN, FAIL_WITH, SPARE_WAITS, TYPE, NO_DOUBLES, NO_ADDRESSES, NO_IMPORT, NO_IMPORT_FOR_BUFFERS, NO_CALIBRATION, TWO_QUEUES, ALLOCATIONS, CALIBRATED, LOST, RESET, VALUES };
static atomic_long value[VALUES];

long standin_get(long which) { return value[which]; }
void standin_set(long which, long to) { value[which] = to; }

typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j

static struct command {
	char name[64];
	word (*real)(PARAMETERS);
	atomic_long calls;
} commands[64];

static struct command *named(const char *name) {
	struct command *c = commands;
	while (c->name[0] && strcmp(c->name, name)) c++;
	return c;
}

long standin_calls(const char *name) { return named(name)->calls; }

static word pass(struct command *command, PARAMETERS) {
#define IS(start) (!strncmp(command->name + 2, start, strlen(start)))
	command->calls++;
	int destroys = IS("Destroy") || IS("Free");
	int can_fail = !(destroys || IS("Cmd") || IS("GetPhysicalDevice") || IS("GetDeviceQueue") || IS("GetBuffer") || IS("QueueWaitIdle"));
	int waits = IS("EndCommandBuffer") || IS("QueueSubmit") || IS("WaitSemaphores");
	if (can_fail && !(waits && value[SPARE_WAITS]) && value[FAIL_IN] > 0 && --value[FAIL_IN] == 0) return value[FAIL_WITH];
	if (value[LOST] && (IS("QueueSubmit") || IS("WaitSemaphores") || IS("GetSemaphore"))) return VK_ERROR_DEVICE_LOST;
	VkSubmitInfo emptied;
	if (value[RESET] && IS("QueueSubmit")) {
		emptied = *(VkSubmitInfo *)c;
		emptied.commandBufferCount = 0;
		c = (word)&emptied;
	}
	if (IS("CreateDevice")) {
		VkDeviceCreateInfo *info = (void *)b;
		value[CALIBRATED] = 0;
		for (uint32_t n = 0; n < info->enabledExtensionCount; n++)
			value[CALIBRATED] |= !strcmp(info->ppEnabledExtensionNames[n], VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
		if (value[TWO_QUEUES]) ((VkDeviceQueueCreateInfo *)info->pQueueCreateInfos)->queueCount = 1;
	}
	if (value[TWO_QUEUES] && IS("GetDeviceQueue")) c = 0;

	word result = command->real(ARGUMENTS);
	if (((IS("Create") && !IS("CreateInstance")) || IS("AllocateMemory")) && (VkResult)result == VK_SUCCESS) value[ALIVE]++;
	if (destroys && (b || IS("DestroyDevice"))) value[ALIVE]--;
	if (!strcmp(command->name, "vkGetPhysicalDeviceProperties")) {
		VkPhysicalDeviceProperties *properties = (void *)b;
		properties->deviceType = value[TYPE];
		if (value[ALLOCATIONS]) properties->limits.maxMemoryAllocationCount = value[ALLOCATIONS];
	}
	if (value[TWO_QUEUES] && IS("GetPhysicalDeviceQueueFamilyProperties") && c) ((VkQueueFamilyProperties *)c)->queueCount = 2;
	if (value[NO_IMPORT_FOR_BUFFERS] && IS("GetPhysicalDeviceExternalBufferProperties"))
		((VkExternalBufferProperties *)c)->externalMemoryProperties.externalMemoryFeatures = 0;
	if (IS("GetPhysicalDeviceFeatures2")) {
		VkPhysicalDeviceFeatures2 *features = (void *)b;
		features->features.shaderFloat64 &= !value[NO_DOUBLES];
		((VkPhysicalDeviceVulkan12Features *)features->pNext)->bufferDeviceAddress &= !value[NO_ADDRESSES];
	}
	for (uint32_t n = 0; IS("EnumerateDeviceExtensionProperties") && d && n < *(uint32_t *)c; n++) {
		char *name = ((VkExtensionProperties *)d)[n].extensionName;
		if (value[NO_IMPORT] && !strcmp(name, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) name[0] = 0;
		if (value[NO_CALIBRATION] && !strcmp(name, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)) name[0] = 0;
	}
	return result;
}

#define EIGHT(X, high) X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define ALL(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
#define DEFINE(n) static word entry##n(PARAMETERS) { return pass(&commands[n], ARGUMENTS); }
#define LIST(n) (PFN_vkVoidFunction) entry##n,
ALL(DEFINE)
static const PFN_vkVoidFunction entries[] = {ALL(LIST)};

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
	PFN_vkGetInstanceProcAddr lookup = (PFN_vkGetInstanceProcAddr)dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
	PFN_vkVoidFunction real = lookup(instance, name);
	if (!real) return NULL;
	struct command *command = named(name);
	strcpy(command->name, name);
	command->real = (word(*)(PARAMETERS))real;
	return entries[command - commands];
}
