// A picture that the hardware blends into.
#include "gpu/backend.h"

void gpu_canvas_destroy(myr_device *device, gpu_canvas *canvas)
{
    if (!canvas)
        return;
    vkDestroyImageView(device->handle, canvas->view, NULL);
    vmaDestroyImage(device->allocator, canvas->image, canvas->allocation);
    device->memory_in_use -= canvas->size;
    free(canvas);
}

bool gpu_canvas_reserve(myr_device *device, gpu_canvas **canvas, uint32_t width, uint32_t height, myr_error *error)
{
    if (*canvas && (*canvas)->width >= width && (*canvas)->height >= height)
        return true;
    gpu_canvas_destroy(device, *canvas);
    if (!ALLOCATE(*canvas, 1, error))
        return false;
    gpu_canvas *made = *canvas;
    uint64_t size = 8ULL * width * height;
    const VkImageCreateInfo create = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = CANVAS_FORMAT,
                                      .extent = {width, height, 1},
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    const VmaAllocationCreateInfo placement = {.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
    if (!check_memory_limit(device, size, "a canvas", error) ||
        !allocation_ok(device,
                       vmaCreateImage(device->allocator, &create, &placement, &made->image, &made->allocation, NULL),
                       size, "a canvas", error))
        return false;
    device->memory_in_use += made->size = size;
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = made->image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = CANVAS_FORMAT,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    if (!vulkan_ok(vkCreateImageView(device->handle, &view, NULL, &made->view), "create a canvas", error))
        return false;
    made->width = width;
    made->height = height;
    return true;
}

VkRenderingAttachmentInfo canvas_begin(VkCommandBuffer handle, const gpu_canvas *canvas)
{
    change_image_layout(handle, canvas->image, 1, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    return (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = canvas->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
}

void canvas_finish(gpu_commands *commands, const gpu_launch *launch)
{
    VkCommandBuffer handle = command_handle(commands);
    const VkBufferImageCopy area = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {launch->width, launch->height, 1}};
    change_image_layout(handle, launch->canvas->image, 1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                        VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gpu_barrier(commands);
    vkCmdCopyImageToBuffer(handle, launch->canvas->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           buffer_handle(launch->bindings[GPU_CANVAS_BINDING]), 1, &area);
    gpu_barrier(commands);
}
