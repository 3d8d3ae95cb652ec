// Buffers, images, and the accounting of GPU memory.
#include "base/maths.h"
#include "gpu/backend.h"

#define MIB(bytes) ((double)(bytes) / (1 << 20))

uint64_t gpu_memory_in_use(const myr_device *device)
{
    return device->memory_in_use;
}

gpu_counts gpu_get_counts(const myr_device *device)
{
    return (gpu_counts){device->allocations, device->kernels.count, device->refusals};
}

static bool allocation_ok(myr_device *device, VkResult result, uint64_t size, const char *purpose, myr_error *error)
{
    if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY && result != VK_ERROR_OUT_OF_HOST_MEMORY)
        return vulkan_ok(result, "allocate GPU memory", error);
    device->refusals++;
    return FAIL(error, MYR_ERROR_MEMORY, "%s is out of memory: %.1f MiB are needed for %s, and %.1f MiB are in use",
                device->info.name, MIB(size), purpose, MIB(device->memory_in_use));
}

// Precedes every allocation, and counts it.
static bool check_memory_limit(myr_device *device, uint64_t size, const char *purpose, myr_error *error)
{
    device->allocations++;
    bool fits = size <= device->memory_limit - device->memory_in_use;
    return allocation_ok(device, fits ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY, size, purpose, error);
}

gpu_buffer *gpu_buffer_create(myr_device *device, uint64_t size, gpu_memory memory, const char *purpose,
                              myr_error *error)
{
    size = MAX(size, 16);
    vulkan_buffer *buffer;
    if (!check_memory_limit(device, size, purpose, error) || !ALLOCATE(buffer, 1, error))
        return NULL;
    const VkBufferCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    // Device memory is required, not preferred: spilling to the host would be a silent, tenfold slowdown.
    VmaAllocationCreateInfo placement = {.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
                                         .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    if (memory == GPU_MEMORY_HOST)
        placement = (VmaAllocationCreateInfo){.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT |
                                                       VMA_ALLOCATION_CREATE_MAPPED_BIT,
                                              .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST,
                                              .requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
    VmaAllocationInfo placed = {0};
    VkResult result = device->owns_cpu_driver
                          ? lent_buffer_create(device, create, buffer)
                          : vmaCreateBufferWithAlignment(device->allocator, &create, &placement, 256, &buffer->handle,
                                                         &buffer->allocation, &placed);
    if (!allocation_ok(device, result, size, purpose, error)) {
        free(buffer);
        return NULL;
    }
    const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer->handle};
    void *mapped = buffer->lent && memory == GPU_MEMORY_HOST ? buffer->lent : placed.pMappedData;
    buffer->visible = (gpu_buffer){size, vkGetBufferDeviceAddress(device->handle, &address), mapped};
    device->memory_in_use += size;
    return &buffer->visible;
}

void gpu_buffer_destroy(myr_device *device, gpu_buffer *buffer)
{
    if (!buffer)
        return;
    vulkan_buffer *whole = (vulkan_buffer *)buffer;
    device->memory_in_use -= buffer->size;
    if (whole->lent)
        lent_buffer_destroy(device, whole);
    else
        vmaDestroyBuffer(device->allocator, whole->handle, whole->allocation);
    free(whole);
}

bool image_create(myr_device *device, const image_shape *shape, device_image *made, myr_error *error)
{
    const VkImageCreateInfo create = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = shape->format,
                                      .extent = {shape->width, shape->height, 1},
                                      .mipLevels = shape->levels,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = shape->usage};
    const VmaAllocationCreateInfo placement = {.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
    *made = (device_image){0};
    if ((device->owns_cpu_driver && !check_cpu_driver_folder(shape->size, error)) ||
        !check_memory_limit(device, shape->size, shape->purpose, error) ||
        !allocation_ok(device,
                       vmaCreateImage(device->allocator, &create, &placement, &made->handle, &made->allocation, NULL),
                       shape->size, shape->purpose, error))
        return false;
    device->memory_in_use += made->size = shape->size;
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = made->handle,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = shape->format,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, shape->levels, 0, 1}};
    if (vulkan_ok(vkCreateImageView(device->handle, &view, NULL, &made->view), "create an image", error))
        return true;
    image_destroy(device, made);
    return false;
}

void image_destroy(myr_device *device, device_image *image)
{
    vkDestroyImageView(device->handle, image->view, NULL);
    vmaDestroyImage(device->allocator, image->handle, image->allocation);
    device->memory_in_use -= image->size;
    *image = (device_image){0};
}
