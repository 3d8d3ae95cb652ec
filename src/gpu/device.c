// Creating and destroying the device.
#include "gpu/backend.h"

#include <string.h>

bool vulkan_ok(VkResult result, const char *action, myr_error *error)
{
    switch (result) {
    case VK_SUCCESS:
        return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return FAIL(error, MYR_ERROR_MEMORY, "cannot %s: out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return FAIL(error, MYR_ERROR_MEMORY, "cannot %s: out of GPU memory", action);
    case VK_ERROR_DEVICE_LOST:
        return FAIL(error, MYR_ERROR_DEVICE, "cannot %s: the device was lost", action);
    case VK_ERROR_LAYER_NOT_PRESENT:
        return FAIL(error, MYR_ERROR_DEVICE, "cannot %s: MYRIAD_VALIDATE is set, but there is no validation layer",
                    action);
    default:
        return FAIL(error, MYR_ERROR_DEVICE, "cannot %s: Vulkan error %d", action, result);
    }
}

// Vulkan does not report how many graphics units a card has, so NVIDIA's compute cards are known by name.
static bool is_compute_card(const char *name)
{
    static const char *const families[] = {"NVIDIA H100", "NVIDIA H200", "NVIDIA H800", "NVIDIA GH200"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strstr(name, families[i]))
            return true;
    return false;
}

static void read_traits(myr_device *device)
{
    vkGetPhysicalDeviceProperties(device->physical, &device->properties);
    device->traits = (gpu_traits){.is_cpu = device->info.is_cpu,
                                  .weak_rasterizer = device->info.is_cpu || is_compute_card(device->info.name),
                                  .max_bound_bytes = device->properties.limits.maxStorageBufferRange};
}

static bool open_device(myr_device *device, const myr_vulkan_extensions *wanted, myr_error *error)
{
    feature_chain features;
    features_required(&features);
    const char *extensions[MYR_MAX_EXTENSIONS + 3] = {
        MYR_VULKAN_DEVICE_EXTENSION, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, VK_EXT_SHADER_OBJECT_EXTENSION_NAME};
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                       NULL, VK_TRUE};
    device->owns_cpu_driver = device->info.is_cpu;
    features.v13.pNext = device->owns_cpu_driver ? &objects : NULL;
    uint32_t count = device->owns_cpu_driver ? 3 : 1;
    for (uint32_t i = 0; i < wanted->device_count; i++)
        extensions[count++] = wanted->device[i];
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = device->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .pNext = &features.core,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = count,
                                       .ppEnabledExtensionNames = extensions};
    if (!vulkan_ok(vkCreateDevice(device->physical, &create, NULL, &device->handle), "open the device", error))
        return false;
    vkGetDeviceQueue(device->handle, device->queue_family, 0, &device->queue);
    return true;
}

static bool equip_device(myr_device *device, myr_error *error)
{
    read_traits(device);
    device->push_descriptors =
        (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device->handle, "vkCmdPushDescriptorSetKHR");
    if (!device->push_descriptors)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the device was opened without " MYR_VULKAN_DEVICE_EXTENSION);

    const VmaAllocatorCreateInfo allocator = {.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                              .physicalDevice = device->physical,
                                              .device = device->handle,
                                              .preferredLargeHeapBlockSize = 64 << 20,
                                              .instance = device->drivers.instance,
                                              .vulkanApiVersion = VK_API_VERSION_1_3};
    return vulkan_ok(vmaCreateAllocator(&allocator, &device->allocator), "create the memory allocator", error) &&
           pipelines_open(device, error);
}

static myr_device *new_device(const myr_device_desc *desc, myr_error *error)
{
    myr_device *device;
    if (ALLOCATE(device, 1, error))
        device->memory_limit = desc && desc->memory_limit ? desc->memory_limit : UINT64_MAX;
    return device;
}

myr_device *myr_vulkan_create_device(const myr_device_desc *desc, const myr_vulkan_extensions *extensions,
                                     myr_error *error)
{
    if (extensions->instance_count > MYR_MAX_EXTENSIONS || extensions->device_count > MYR_MAX_EXTENSIONS) {
        error_set(error, MYR_ERROR_LIMIT, "there may be at most %d extensions of each kind", MYR_MAX_EXTENSIONS);
        return NULL;
    }
    myr_device *device = new_device(desc, error);
    if (device && select_device(device, desc ? desc->name : NULL, extensions, error)) {
        if (open_device(device, extensions, error) && equip_device(device, error))
            return device;
        error_prefix(error, "%s", device->info.name);
    }
    myr_device_destroy(device);
    return NULL;
}

myr_device *myr_device_create(const myr_device_desc *desc, myr_error *error)
{
    return myr_vulkan_create_device(desc, &(myr_vulkan_extensions){0}, error);
}

static bool take_handles(myr_device *device, const myr_vulkan_handles *handles, myr_error *error)
{
    if (!handles || !handles->instance || !handles->physical_device || !handles->device || !handles->queue)
        return FAIL(error, MYR_ERROR_ARGUMENT, "an instance, a physical device, a device and a queue are all needed");
    describe_device(handles->physical_device, &(myr_vulkan_extensions){0}, &device->info, &device->queue_family);
    if (device->info.unusable[0])
        return FAIL(error, MYR_ERROR_DEVICE, "%s cannot be used: %s", device->info.name, device->info.unusable);
    if (!queue_family_suits(handles->physical_device, handles->queue_family))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the queue must have graphics, compute and timestamps");
    device->is_adopted = true;
    device->drivers.instance = handles->instance;
    device->physical = handles->physical_device;
    device->handle = handles->device;
    device->queue_family = handles->queue_family;
    device->queue = handles->queue;
    return true;
}

myr_device *myr_vulkan_adopt_device(const myr_device_desc *desc, const myr_vulkan_handles *handles, myr_error *error)
{
    myr_device *device = new_device(desc, error);
    if (device && take_handles(device, handles, error) && equip_device(device, error))
        return device;
    myr_device_destroy(device);
    return NULL;
}

myr_vulkan_handles myr_vulkan_get_handles(const myr_device *device)
{
    return (myr_vulkan_handles){device->drivers.instance, device->physical, device->handle, device->queue_family,
                                device->queue};
}

void myr_device_destroy(myr_device *device)
{
    if (!device)
        return;
    if (device->allocator) {
        pipelines_close(device);
        vmaDestroyAllocator(device->allocator);
    }
    if (!device->is_adopted) {
        if (device->handle)
            vkDestroyDevice(device->handle, NULL);
        driver_set_close(&device->drivers);
    }
    free(device);
}

const myr_device_info *myr_device_get_info(const myr_device *device)
{
    return &device->info;
}

const gpu_traits *gpu_get_traits(const myr_device *device)
{
    return &device->traits;
}
