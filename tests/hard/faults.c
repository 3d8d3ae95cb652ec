// CMakeLists.txt finds the names to wrap in this file: each follows a macro that ends in WRAP.
#include "hard/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static _Atomic fault armed;
static atomic_uint calls_made, calls_allowed, highest_descriptor;
static atomic_bool lasts, refuses_nameless;
static atomic_llong live_objects;

void fault_arm(fault kind, uint32_t calls, fault_span span)
{
    calls_made = 0;
    calls_allowed = calls;
    lasts = span == FROM_THEN_ON;
    armed = kind;
}

uint32_t fault_disarm(void)
{
    armed = FAULT_NONE;
    return calls_made;
}

void refuse_nameless_files(bool refuses)
{
    refuses_nameless = refuses;
}

int64_t live_vulkan_objects(void)
{
    return live_objects;
}

uint32_t descriptors_written(void)
{
    return highest_descriptor;
}

static bool strikes(fault kind)
{
    if (armed != kind)
        return false;
    uint32_t call = calls_made++;
    return lasts ? call >= calls_allowed : call == calls_allowed;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker chooses the names
#define WRAP(name, type, parameters)                                                                                   \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters;                                                                                     \
    type __wrap_##name parameters

#define MEMORY_WRAP(name, parameters, arguments)                                                                       \
    WRAP(name, void *, parameters)                                                                                     \
    {                                                                                                                  \
        return strikes(FAULT_HOST_MEMORY) ? (errno = ENOMEM, NULL) : __real_##name arguments;                          \
    }

MEMORY_WRAP(malloc, (size_t size), (size))
MEMORY_WRAP(calloc, (size_t count, size_t size), (count, size))
MEMORY_WRAP(realloc, (void *items, size_t size), (items, size))
MEMORY_WRAP(reallocarray, (void *items, size_t count, size_t size), (items, count, size))

static bool disk_is_full(void)
{
    if (strikes(FAULT_KILL))
        raise(SIGKILL);
    return strikes(FAULT_FULL_DISK) && (errno = ENOSPC);
}

#define DISK_WRAP(name, type, failure, parameters, arguments)                                                          \
    WRAP(name, type, parameters)                                                                                       \
    {                                                                                                                  \
        return disk_is_full() ? failure : __real_##name arguments;                                                     \
    }

DISK_WRAP(write, ssize_t, -1, (int file, const void *data, size_t size), (file, data, size))
DISK_WRAP(posix_fallocate, int, ENOSPC, (int file, off_t offset, off_t size), (file, offset, size))
DISK_WRAP(rename, int, -1, (const char *from, const char *to), (from, to))
DISK_WRAP(linkat, int, -1, (int from_folder, const char *from, int to_folder, const char *to, int flags),
          (from_folder, from, to_folder, to, flags))

WRAP(open, int, (const char *path, int flags, mode_t mode))
{
    return refuses_nameless && (flags & O_TMPFILE) == O_TMPFILE ? (errno = EOPNOTSUPP, -1)
                                                                : __real_open(path, flags, mode);
}

#define VULKAN_WRAP(name, kind, parameters, arguments)                                                                 \
    WRAP(name, VkResult, parameters)                                                                                   \
    {                                                                                                                  \
        return strikes(kind) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : __real_##name arguments;                                \
    }

// Handles and descriptions are all pointers.
#define CREATE_WRAP(name, kind, counted)                                                                               \
    WRAP(name, VkResult, (void *owner, const void *info, const void *allocator, void **made))                          \
    {                                                                                                                  \
        VkResult result = strikes(kind) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : __real_##name(owner, info, allocator, made); \
        live_objects += (counted) && result == VK_SUCCESS;                                                             \
        return result;                                                                                                 \
    }

#define DESTROY_WRAP(name)                                                                                             \
    WRAP(name, void, (VkDevice device, void *object, const void *allocator))                                           \
    {                                                                                                                  \
        live_objects -= object != NULL;                                                                                \
        __real_##name(device, object, allocator);                                                                      \
    }

CREATE_WRAP(vkCreateBuffer, FAULT_GPU_MEMORY, true)
CREATE_WRAP(vkCreateImage, FAULT_GPU_MEMORY, true)
CREATE_WRAP(vkAllocateMemory, FAULT_GPU_MEMORY, true)
CREATE_WRAP(vkCreateImageView, FAULT_DRIVER, true)
CREATE_WRAP(vkCreateCommandPool, FAULT_DRIVER, true)
CREATE_WRAP(vkCreateDescriptorPool, FAULT_DRIVER, true)
DESTROY_WRAP(vkDestroyBuffer)
DESTROY_WRAP(vkDestroyImage)
DESTROY_WRAP(vkFreeMemory)
DESTROY_WRAP(vkDestroyImageView)
DESTROY_WRAP(vkDestroyCommandPool)
DESTROY_WRAP(vkDestroyDescriptorPool)
CREATE_WRAP(vkCreateDevice, FAULT_DRIVER, false)
CREATE_WRAP(vkCreateDescriptorSetLayout, FAULT_DRIVER, false)
CREATE_WRAP(vkCreatePipelineLayout, FAULT_DRIVER, false)
CREATE_WRAP(vkCreatePipelineCache, FAULT_DRIVER, false)
CREATE_WRAP(vkCreateFence, FAULT_DRIVER, false)
CREATE_WRAP(vkCreateQueryPool, FAULT_DRIVER, false)
CREATE_WRAP(vkCreateSampler, FAULT_DRIVER, false)

VULKAN_WRAP(vkAllocateCommandBuffers, FAULT_DRIVER, (VkDevice device, const void *info, void *made),
            (device, info, made))
VULKAN_WRAP(vkAllocateDescriptorSets, FAULT_DRIVER, (VkDevice device, const void *info, void *made),
            (device, info, made))
VULKAN_WRAP(vkResetCommandPool, FAULT_DRIVER, (VkDevice device, VkCommandPool pool, VkFlags flags),
            (device, pool, flags))
VULKAN_WRAP(vkBeginCommandBuffer, FAULT_DRIVER, (VkCommandBuffer list, const void *info), (list, info))
VULKAN_WRAP(vkResetFences, FAULT_DRIVER, (VkDevice device, uint32_t count, const VkFence *fences),
            (device, count, fences))

#define PIPELINES_WRAP(name)                                                                                           \
    VULKAN_WRAP(name, FAULT_PIPELINE,                                                                                  \
                (VkDevice device, VkPipelineCache cache, uint32_t count, const void *infos, const void *allocator,     \
                 VkPipeline *made),                                                                                    \
                (device, cache, count, infos, allocator, made))

PIPELINES_WRAP(vkCreateComputePipelines)
PIPELINES_WRAP(vkCreateGraphicsPipelines)

static VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *made);

WRAP(vkGetDeviceProcAddr, PFN_vkVoidFunction, (VkDevice device, const char *name))
{
    return strcmp(name, "vkCreateShadersEXT") == 0 ? (PFN_vkVoidFunction)create_shaders
                                                   : __real_vkGetDeviceProcAddr(device, name);
}

static VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *made)
{
    PFN_vkCreateShadersEXT create = (PFN_vkCreateShadersEXT)__real_vkGetDeviceProcAddr(device, "vkCreateShadersEXT");
    return strikes(FAULT_PIPELINE) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : create(device, count, infos, allocator, made);
}

static VkResult queue_fault(void)
{
    return strikes(FAULT_LOST_DEVICE) ? VK_ERROR_DEVICE_LOST
           : strikes(FAULT_DRIVER)    ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                      : VK_SUCCESS;
}

WRAP(vkEndCommandBuffer, VkResult, (VkCommandBuffer list))
{
    VkResult result = __real_vkEndCommandBuffer(list);
    return strikes(FAULT_DRIVER) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : result;
}

WRAP(vkQueueSubmit, VkResult, (VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence))
{
    VkResult failure = queue_fault();
    return failure ? failure : __real_vkQueueSubmit(queue, count, submits, fence);
}

// A lost device runs nothing any more, so the real one must finish first.
WRAP(vkWaitForFences, VkResult, (VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t limit))
{
    VkResult failure = queue_fault();
    if (failure == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return failure;
    VkResult result = __real_vkWaitForFences(device, count, fences, all, limit);
    return failure ? failure : result;
}

WRAP(vkGetQueryPoolResults, VkResult,
     (VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *data, VkDeviceSize stride,
      VkFlags flags))
{
    VkResult failure = queue_fault();
    return failure ? failure : __real_vkGetQueryPoolResults(device, pool, first, count, size, data, stride, flags);
}

WRAP(vkUpdateDescriptorSets, void,
     (VkDevice device, uint32_t count, const VkWriteDescriptorSet *writes, uint32_t copy_count, const void *copies))
{
    for (uint32_t i = 0; i < count; i++)
        if (writes[i].descriptorType == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE &&
            writes[i].dstArrayElement >= highest_descriptor)
            highest_descriptor = writes[i].dstArrayElement + 1;
    __real_vkUpdateDescriptorSets(device, count, writes, copy_count, copies);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
