// What Myriad needs of a device.
#include "base/maths.h"
#include "gpu/backend.h"

#include <stdio.h>
#include <string.h>

enum { MOST_QUEUE_FAMILIES = 16 };

#define FEATURE(member, description) {offsetof(feature_chain, member), description}

static const struct {
    size_t offset;
    const char *description;
} required[] = {
    FEATURE(core.features.shaderInt64, "64-bit integers in shaders"),
    FEATURE(v12.shaderBufferInt64Atomics, "64-bit atomics"),
    FEATURE(core.features.fragmentStoresAndAtomics, "atomics in fragment shaders"),
    FEATURE(core.features.samplerAnisotropy, "anisotropic filtering"),
    FEATURE(v12.bufferDeviceAddress, "buffer addresses"),
    FEATURE(v12.scalarBlockLayout, "the scalar block layout"),
    FEATURE(v12.runtimeDescriptorArray, "bindless textures"),
    FEATURE(v12.descriptorBindingPartiallyBound, "partly bound texture tables"),
    FEATURE(v12.descriptorBindingSampledImageUpdateAfterBind, "large texture tables"),
    FEATURE(v12.shaderSampledImageArrayNonUniformIndexing, "a different texture per pixel"),
    FEATURE(v13.dynamicRendering, "dynamic rendering"),
    FEATURE(v13.synchronization2, "synchronization2"),
    FEATURE(v13.maintenance4, "maintenance4"),
};

static void chain_features(feature_chain *features)
{
    *features = (feature_chain){
        .core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->v12},
        .v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features->v13},
        .v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
    };
}

static void turn_on_required(feature_chain *features)
{
    for (size_t i = 0; i < COUNT_OF(required); i++)
        *(VkBool32 *)((char *)features + required[i].offset) = VK_TRUE;
}

void features_required(feature_chain *features)
{
    chain_features(features);
    turn_on_required(features);
}

void myr_vulkan_require_features(VkPhysicalDeviceFeatures *core, VkPhysicalDeviceVulkan12Features *v12,
                                 VkPhysicalDeviceVulkan13Features *v13)
{
    feature_chain features = {{.features = *core}, *v12, *v13};
    turn_on_required(&features);
    *core = features.core.features;
    *v12 = features.v12;
    *v13 = features.v13;
}

const char *features_missing(const feature_chain *offered)
{
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!*(const VkBool32 *)((const char *)offered + required[i].offset))
            return required[i].description;
    return NULL;
}

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    bool found = false;
    if (extensions && vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions) == VK_SUCCESS)
        for (uint32_t i = 0; i < count && !found; i++)
            found = strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

bool queue_family_suits(VkPhysicalDevice physical, uint32_t family)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    return family < count && (families[family].queueFlags & needed) == needed && families[family].timestampValidBits;
}

static bool find_queue_family(VkPhysicalDevice physical, uint32_t *family)
{
    for (*family = 0; *family < MOST_QUEUE_FAMILIES; ++*family)
        if (queue_family_suits(physical, *family))
            return true;
    return false;
}

static const char *missing_requirement(VkPhysicalDevice physical, const VkPhysicalDeviceProperties *properties,
                                       uint32_t *queue_family)
{
    if (properties->apiVersion < VK_API_VERSION_1_3)
        return "Vulkan 1.3";
    feature_chain offered;
    chain_features(&offered);
    vkGetPhysicalDeviceFeatures2(physical, &offered.core);
    if (features_missing(&offered))
        return features_missing(&offered);
    if (!has_extension(physical, MYR_VULKAN_DEVICE_EXTENSION))
        return "push descriptors";
    // The compute rasteriser snaps to 1/256 pixel, and the hardware must agree or the two would leave cracks.
    if (properties->limits.subPixelPrecisionBits < 8)
        return "8 bits of sub-pixel precision";
    if (properties->limits.maxUniformBufferRange < GPU_MAX_UNIFORM_BYTES)
        return "uniform buffers of 64 KiB";
    if (!find_queue_family(physical, queue_family))
        return "a queue with graphics, compute and timers";
    return NULL;
}

void describe_device(VkPhysicalDevice physical, const myr_vulkan_extensions *extensions, myr_device_info *info,
                     uint32_t *queue_family)
{
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    vkGetPhysicalDeviceProperties(physical, &all.properties);
    if (all.properties.apiVersion >= VK_API_VERSION_1_2)
        vkGetPhysicalDeviceProperties2(physical, &all);

    *info = (myr_device_info){.is_cpu = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
    snprintf(info->name, sizeof info->name, "%s", all.properties.deviceName);
    snprintf(info->driver, sizeof info->driver, "%.100s %.150s", driver.driverName, driver.driverInfo);

    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t heap = 0; heap < memory.memoryHeapCount; heap++)
        if (memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory = MAX(info->memory, memory.memoryHeaps[heap].size);

    const char *missing = missing_requirement(physical, &all.properties, queue_family);
    for (uint32_t i = 0; i < extensions->device_count && !missing; i++)
        missing = has_extension(physical, extensions->device[i]) ? NULL : extensions->device[i];
    if (missing)
        snprintf(info->unusable, sizeof info->unusable, "it lacks %s", missing);
}
