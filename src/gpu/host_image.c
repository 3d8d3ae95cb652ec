#include "gpu/host_image.h"

#include "gpu/backend.h"

bool gpu_check_host_image(const myr_vulkan_image *image, myr_pixel_format *format, myr_error *error)
{
    if (!image || !image->image || !image->width || !image->height)
        return FAIL(error, MYR_ERROR_ARGUMENT, "a target needs an image and its size");
    if (image->layout == VK_IMAGE_LAYOUT_UNDEFINED || image->layout == VK_IMAGE_LAYOUT_PREINITIALIZED)
        return FAIL(error, MYR_ERROR_ARGUMENT, "a target needs a layout to leave its image in");
    *format = image->format == VK_FORMAT_R16G16B16A16_SFLOAT ? MYR_PIXELS_LINEAR : MYR_PIXELS_SRGB;
    return *format == MYR_PIXELS_LINEAR || image->format == VK_FORMAT_R8G8B8A8_UNORM ||
           image->format == VK_FORMAT_R8G8B8A8_SRGB ||
           FAIL(error, MYR_ERROR_UNSUPPORTED,
                "a target's format must be R8G8B8A8_UNORM, R8G8B8A8_SRGB or R16G16B16A16_SFLOAT, not %d",
                image->format);
}

void gpu_copy_to_host_image(gpu_commands *commands, const myr_vulkan_image *image, uint32_t left, uint32_t top,
                            uint32_t width, uint32_t height, gpu_buffer *source)
{
    VkCommandBuffer handle = command_handle(commands);
    if (!handle)
        return;
    const VkImageLayout writable = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageOffset = {(int32_t)left, (int32_t)top, 0},
                                      .imageExtent = {width, height, 1}};
    change_image_layout(handle, image->image, 1, left || top ? image->layout : VK_IMAGE_LAYOUT_UNDEFINED, writable);
    vkCmdCopyBufferToImage(handle, buffer_handle(source), image->image, writable, 1, &region);
    change_image_layout(handle, image->image, 1, writable, image->layout);
}
