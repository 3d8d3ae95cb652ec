// Buffers, and the accounting of GPU memory.
#include "base/maths.h"
#include "gpu/backend.h"

#define MIB(bytes) ((double)(bytes) / (1 << 20))

uint64_t gpu_memory_in_use(const myr_device *device)
{
    return device->memory_in_use;
}

gpu_counts gpu_get_counts(const myr_device *device)
{
    return (gpu_counts){device->allocations, device->kernels.count};
}

bool allocation_ok(const myr_device *device, VkResult result, uint64_t size, const char *purpose, myr_error *error)
{
    if (result == VK_SUCCESS)
        return true;
    return FAIL(error, MYR_ERROR_MEMORY, "%s is out of memory: %.1f MiB are needed for %s, and %.1f MiB are in use",
                device->info.name, MIB(size), purpose, MIB(device->memory_in_use));
}

bool check_memory_limit(myr_device *device, uint64_t size, const char *purpose, myr_error *error)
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
