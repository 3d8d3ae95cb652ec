// Stands between Myriad and the Vulkan loader, preloaded or linked, and checks every shader's accesses. Sanitizers do
// not see into shaders, and the CPU driver hides a bad index that a GPU would follow.
#include "interpose.h"

#include "instrument.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define REAL(name) (__extension__(PFN_##name) dlsym(RTLD_NEXT, #name))

enum { MOST_CHECKS = 1 << 20, MOST_BUFFERS = 1 << 14, MOST_DEVICES = 16, PAGE = 1 << PAGE_BITS };

// The same address in every run gives the same shaders, which the driver's cache then has.
static const uintptr_t preferred_address = 0x200000000000;

typedef struct shader_memory {
    uint32_t unread, failed[MOST_CHECKS];
    uint32_t valid_bytes[1ULL << (ADDRESS_BITS - PAGE_BITS)];
} shader_memory;

typedef struct known_buffer {
    VkBuffer handle;
    uint64_t address, size;
} known_buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static shader_memory *memory;
static char *messages[MOST_CHECKS];
static known_buffer buffers[MOST_BUFFERS];
static _Atomic(VkDevice) checked_devices[MOST_DEVICES]; // those that Myriad lends host memory to

__attribute__((constructor)) static void reserve_memory(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a hint
    memory = mmap((void *)preferred_address, sizeof *memory, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        abort();
}

unsigned report_bad_accesses(FILE *to)
{
    unsigned count = 0;
    for (size_t i = 0; i < MOST_CHECKS; i++)
        if (memory->failed[i]) {
            memory->failed[i] = 0;
            count += fprintf(to, "shader bounds: %s\n", messages[i]) > 0;
        }
    return count;
}

__attribute__((destructor)) static void fail_on_bad_accesses(void)
{
    if (report_bad_accesses(stderr) > 0)
        _exit(EXIT_FAILURE);
}

// A check's word follows from its message, not from the order in which shaders are made, again for the driver's cache.
static uint32_t *add_check(const char *place, const char *what)
{
    char message[512];
    snprintf(message, sizeof message, "%s: %s", place, what);
    size_t slot = 0;
    for (const char *letter = message; *letter; letter++)
        slot = (slot * 131 + (size_t)*letter) % MOST_CHECKS;
    pthread_mutex_lock(&lock);
    while (messages[slot] && strcmp(messages[slot], message) != 0)
        slot = (slot + 1) % MOST_CHECKS;
    messages[slot] = messages[slot] ? messages[slot] : strdup(message);
    pthread_mutex_unlock(&lock);
    return &memory->failed[slot];
}

static uint32_t *checked_code(const void *code, size_t *size)
{
    size_t count = *size / sizeof(uint32_t);
    uint32_t *checked = instrument(code, &count, &(check_host){memory->valid_bytes, add_check, &memory->unread});
    *size = count * sizeof(uint32_t);
    return checked;
}

static bool is_checked(VkDevice device)
{
    for (size_t i = 0; i < MOST_DEVICES; i++)
        if (checked_devices[i] == device)
            return true;
    return false;
}

static void replace_device(VkDevice old, VkDevice new)
{
    for (size_t i = 0; i < MOST_DEVICES; i++)
        if (atomic_compare_exchange_strong(&checked_devices[i], &(VkDevice){old}, new))
            return;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Vulkan's names are in another style
VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *create,
                        const VkAllocationCallbacks *allocator, VkDevice *made)
{
    bool borrows = false;
    for (uint32_t i = 0; i < create->enabledExtensionCount; i++)
        borrows |= strcmp(create->ppEnabledExtensionNames[i], VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME) == 0;
    VkResult result = REAL(vkCreateDevice)(physical, create, allocator, made);
    if (result == VK_SUCCESS && borrows)
        replace_device(NULL, *made);
    return result;
}

void vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    replace_device(device, NULL);
    REAL(vkDestroyDevice)(device, allocator);
}

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *create,
                              const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    if (!is_checked(device))
        return REAL(vkCreateShaderModule)(device, create, allocator, made);
    VkShaderModuleCreateInfo checked = *create;
    checked.pCode = checked_code(create->pCode, &checked.codeSize);
    VkResult result = REAL(vkCreateShaderModule)(device, &checked, allocator, made);
    free((void *)checked.pCode);
    return result;
}

// Binaries are neither taken nor given, so checked and unchecked shaders do not meet in Myriad's cache.
static VkResult create_shader_object(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *create,
                                     const VkAllocationCallbacks *allocator, VkShaderEXT *made)
{
    if (count != 1 || create->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
    VkShaderCreateInfoEXT checked = *create;
    checked.pCode = checked_code(create->pCode, &checked.codeSize);
    PFN_vkVoidFunction real = REAL(vkGetDeviceProcAddr)(device, "vkCreateShadersEXT");
    VkResult result = ((PFN_vkCreateShadersEXT)real)(device, 1, &checked, allocator, made);
    free((void *)checked.pCode);
    return result;
}

static VkResult refuse_binary(VkDevice device, VkShaderEXT shader, size_t *size, void *data)
{
    (void)device, (void)shader, (void)data;
    *size = 0;
    return VK_INCOMPLETE;
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name)
{
    if (!is_checked(device))
        return REAL(vkGetDeviceProcAddr)(device, name);
    return strcmp(name, "vkCreateShadersEXT") == 0         ? (PFN_vkVoidFunction)create_shader_object
           : strcmp(name, "vkGetShaderBinaryDataEXT") == 0 ? (PFN_vkVoidFunction)refuse_binary
                                                           : REAL(vkGetDeviceProcAddr)(device, name);
}

// The caller holds the lock. Gives a free entry for a buffer that is not known.
static known_buffer *find_buffer(VkBuffer handle)
{
    known_buffer *free_entry = NULL;
    for (known_buffer *entry = buffers + MOST_BUFFERS - 1; entry >= buffers; entry--) {
        if (entry->handle == handle)
            return entry;
        free_entry = entry->handle ? free_entry : entry;
    }
    if (!free_entry)
        abort();
    return free_entry;
}

// Myriad starts each of the CPU driver's buffers on a page of its own.
static void set_validity(const known_buffer *buffer, uint32_t most)
{
    for (uint64_t offset = 0; buffer->address && offset < buffer->size; offset += PAGE)
        memory->valid_bytes[(buffer->address + offset) >> PAGE_BITS] =
            buffer->size - offset < most ? (uint32_t)(buffer->size - offset) : most;
}

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *create, const VkAllocationCallbacks *allocator,
                        VkBuffer *made)
{
    VkResult result = REAL(vkCreateBuffer)(device, create, allocator, made);
    pthread_mutex_lock(&lock);
    if (result == VK_SUCCESS)
        *find_buffer(*made) = (known_buffer){*made, .size = create->size};
    pthread_mutex_unlock(&lock);
    return result;
}

VkDeviceAddress vkGetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *asked)
{
    VkDeviceAddress address = REAL(vkGetBufferDeviceAddress)(device, asked);
    if (is_checked(device) && address % PAGE != 0) {
        fputs("shader bounds: a buffer shares a page, as on an adopted device, and cannot be checked\n", stderr);
        _exit(EXIT_FAILURE);
    }
    pthread_mutex_lock(&lock);
    known_buffer *buffer = find_buffer(asked->buffer);
    buffer->address = is_checked(device) ? address : 0;
    set_validity(buffer, PAGE);
    pthread_mutex_unlock(&lock);
    return address;
}

void vkDestroyBuffer(VkDevice device, VkBuffer handle, const VkAllocationCallbacks *allocator)
{
    pthread_mutex_lock(&lock);
    known_buffer *buffer = find_buffer(handle);
    set_validity(buffer, 0);
    *buffer = (known_buffer){0};
    pthread_mutex_unlock(&lock);
    REAL(vkDestroyBuffer)(device, handle, allocator);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
