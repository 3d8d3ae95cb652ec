// What the files of the Vulkan back end share.
#pragma once

#include "base/file.h"
#include "base/memory.h"
#include "gpu/gpu.h"
#include "myriad/vulkan.h"

#include <vma/vk_mem_alloc.h>

// The system's drivers, or the CPU driver alone, which is slow to load and so is kept apart.
typedef struct driver_set {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
} driver_set;

typedef struct compiled_kernel {
    gpu_kernel kernel;
    bool blends;
    VkPipeline pipeline; // or else the next
    VkShaderEXT object;
} compiled_kernel;

// One that no earlier run has compiled.
typedef struct new_kernel {
    gpu_kernel kernel;
    size_t size; // of its binary
} new_kernel;

struct myr_device {
    myr_device_info info;
    gpu_traits traits;
    driver_set drivers;
    bool is_adopted;      // the instance and the device are the host program's
    bool owns_cpu_driver; // which then has the extensions for lent memory and shader objects
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    uint32_t queue_family;
    VkDevice handle;
    VkQueue queue;
    VmaAllocator allocator;
    uint64_t memory_in_use, memory_limit, allocations, refusals;

    PFN_vkCmdPushDescriptorSetKHR push_descriptors;
    VkDescriptorSetLayout buffer_layout, texture_layout;
    VkPipelineLayout pipeline_layout;
    VkPipelineCache pipeline_cache;
    size_t cached_bytes; // how much of it came from disk
    ARRAY(compiled_kernel) kernels;
    ARRAY(new_kernel) new_kernels; // since the last submission
};

typedef struct vulkan_buffer {
    gpu_buffer visible; // first, so that the two pointers convert
    VkBuffer handle;
    VmaAllocation allocation; // or else the next two
    void *lent;
    VkDeviceMemory imported;
} vulkan_buffer;

static inline VkBuffer buffer_handle(const gpu_buffer *buffer)
{
    return ((const vulkan_buffer *)buffer)->handle;
}

// What a texture or a canvas is made of. Zero is none.
typedef struct device_image {
    VkImage handle;
    VkImageView view;
    VmaAllocation allocation;
    uint64_t size;
} device_image;

typedef struct image_shape {
    const char *purpose; // names it in an error
    VkFormat format;
    VkImageUsageFlags usage;
    uint32_t width, height, levels;
    uint64_t size;
} image_shape;

#define PARAMETER_RANGE ((VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, GPU_MAX_PARAMETER_BYTES})
#define CANVAS_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT

struct gpu_canvas {
    device_image image;
    uint32_t width, height;
};

// The features that Myriad needs, chained for a query or for creating a device. It points into itself.
typedef struct feature_chain {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
} feature_chain;

// features.c
void features_required(feature_chain *features);
// Names the first requirement that `offered` lacks, or returns NULL.
const char *features_missing(const feature_chain *offered);
// Fills `info`, with the reason if the device is unusable.
void describe_device(VkPhysicalDevice physical, const myr_vulkan_extensions *extensions, myr_device_info *info,
                     uint32_t *queue_family);
bool queue_family_suits(VkPhysicalDevice physical, uint32_t family);

// instance.c
bool select_device(myr_device *device, const char *name, const myr_vulkan_extensions *extensions, myr_error *error);
void driver_set_close(driver_set *drivers);

// device.c
bool vulkan_ok(VkResult result, const char *action, myr_error *error);

// memory.c
bool image_create(myr_device *device, const image_shape *shape, device_image *made, myr_error *error);
void image_destroy(myr_device *device, device_image *image);

// lent_memory.c
// Images and descriptors stay in the driver's sparse file. It crashes if it cannot make that, or if the disk is full.
bool check_cpu_driver_folder(uint64_t size, myr_error *error);
VkResult lent_buffer_create(const myr_device *device, VkBufferCreateInfo create, vulkan_buffer *buffer);
void lent_buffer_destroy(const myr_device *device, const vulkan_buffer *buffer);

// shader_object.c
VkResult shader_object_create(myr_device *device, const gpu_kernel *kernel, const VkSpecializationInfo *constants,
                              VkShaderEXT *object);
void shader_object_bind(const myr_device *device, VkCommandBuffer handle, VkShaderEXT object);
void shader_object_destroy(const myr_device *device, VkShaderEXT object);

// compile_ahead.c
void compile_ahead(myr_device *device);

// pipeline.c
bool pipelines_open(myr_device *device, myr_error *error);
void pipelines_close(myr_device *device);
// The result lasts until the next call.
const compiled_kernel *pipeline_for(myr_device *device, const gpu_kernel *kernel, bool blends, myr_error *error);

// commands.c
// NULL after a failure.
VkCommandBuffer command_handle(const gpu_commands *commands);
// Also a barrier between all work before and after it. A NULL handle records nothing.
void change_image_layout(VkCommandBuffer handle, VkImage image, uint32_t levels, VkImageLayout from, VkImageLayout to);
// Copies up to STAGING_BYTES to host memory that lasts until the list has run. NULL after a failure.
gpu_buffer *stage_data(gpu_commands *commands, const void *data, uint64_t size, uint64_t *offset);
enum { STAGING_BYTES = 8 << 20 };

// canvas.c
VkRenderingAttachmentInfo canvas_begin(VkCommandBuffer handle, const gpu_canvas *canvas);
void canvas_finish(gpu_commands *commands, const gpu_launch *launch);

// texture.c
VkDescriptorSet texture_set(const gpu_textures *textures);
