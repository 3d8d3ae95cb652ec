// Drawing into a host program's own Vulkan image, with no trip through host memory. myriad.h leaves this header out, so
// that other programs need no Vulkan headers.
//
// The host and Myriad share a device and one of its queues. Myriad submits to the queue only during its own calls, when
// the host must not use it.
#pragma once

#include "myriad/life.h"
#include "myriad/render.h"

#include <vulkan/vulkan.h>

typedef struct myr_vulkan_handles {
    VkInstance instance; // of Vulkan 1.3 or later
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family; // with graphics, compute and timestamps
    VkQueue queue;
} myr_vulkan_handles;

// For a host that lets Myriad pick and open the device, as the CPU driver requires.

enum { MYR_MAX_EXTENSIONS = 64 };

// Those that the host needs, such as the ones for a window.
typedef struct myr_vulkan_extensions {
    const char *const *instance, *const *device;
    uint32_t instance_count, device_count; // each up to MYR_MAX_EXTENSIONS
} myr_vulkan_extensions;

// As myr_device_create. A device that lacks one of the extensions counts as unusable.
MYR_API myr_device *myr_vulkan_create_device(const myr_device_desc *desc, const myr_vulkan_extensions *extensions,
                                             myr_error *error);

// They live as long as `device`.
MYR_API myr_vulkan_handles myr_vulkan_get_handles(const myr_device *device);

// For a host that opens the device itself.

#define MYR_VULKAN_DEVICE_EXTENSION VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME

// Whether Myriad can run on it, and if so with which family of queues. Its instance must be of Vulkan 1.3 or later.
MYR_API bool myr_vulkan_check_device(VkPhysicalDevice physical_device, uint32_t *queue_family, myr_error *error);

// Turns on the features that Myriad needs, and leaves the other members as they are.
MYR_API void myr_vulkan_require_features(VkPhysicalDeviceFeatures *core, VkPhysicalDeviceVulkan12Features *v12,
                                         VkPhysicalDeviceVulkan13Features *v13);

// The host's device must have those features and that extension enabled, and outlive the result, whose destruction
// leaves it open. `desc` may be NULL; its name is ignored.
MYR_API myr_device *myr_vulkan_adopt_device(const myr_device_desc *desc, const myr_vulkan_handles *handles,
                                            myr_error *error);

// For either.

typedef struct myr_vulkan_target myr_vulkan_target;

typedef struct myr_vulkan_image {
    VkImage image; // 2D, of one sample, with VK_IMAGE_USAGE_TRANSFER_DST_BIT. Its first level and layer are drawn to
    // VK_FORMAT_R8G8B8A8_UNORM or _SRGB for MYR_PIXELS_SRGB, or VK_FORMAT_R16G16B16A16_SFLOAT for MYR_PIXELS_LINEAR.
    VkFormat format;
    uint32_t width, height;
    VkImageLayout layout; // that drawing leaves it in; it may be in any before
} myr_vulkan_image;

// The device and the image must outlive the target, whose destruction waits for the last picture to arrive.
MYR_API myr_vulkan_target *myr_vulkan_create_target(myr_device *device, const myr_vulkan_image *image,
                                                    myr_error *error);
MYR_API void myr_vulkan_destroy_target(myr_vulkan_target *target);

// These put the picture in the image's top left corner, and leave the rest of it undefined. The write follows all that
// was submitted to the queue before, and is visible to all that is submitted after, so the host needs no barrier.
MYR_API bool myr_vulkan_render(myr_renderer *renderer, const myr_frame_desc *frame, myr_vulkan_target *target,
                               myr_error *error);
// The target must have 8-bit channels.
MYR_API bool myr_vulkan_draw_life(myr_life *life, const myr_life_view *view, myr_vulkan_target *target,
                                  myr_error *error);
