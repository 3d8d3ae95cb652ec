// A picture that the hardware blends into.
#include "gpu/backend.h"

void gpu_canvas_destroy(myr_device *device, gpu_canvas *canvas)
{
    if (!canvas)
        return;
    image_destroy(device, &canvas->image);
    free(canvas);
}

bool gpu_canvas_reserve(myr_device *device, gpu_canvas **canvas, uint32_t width, uint32_t height, myr_error *error)
{
    if (*canvas && (*canvas)->width >= width && (*canvas)->height >= height)
        return true;
    gpu_canvas_destroy(device, *canvas);
    if (!ALLOCATE(*canvas, 1, error))
        return false;
    const image_shape shape = {"a canvas",
                               CANVAS_FORMAT,
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                               width,
                               height,
                               1,
                               8ULL * width * height};
    if (!image_create(device, &shape, &(*canvas)->image, error))
        return false;
    (*canvas)->width = width;
    (*canvas)->height = height;
    return true;
}

VkRenderingAttachmentInfo canvas_begin(VkCommandBuffer handle, const gpu_canvas *canvas)
{
    change_image_layout(handle, canvas->image.handle, 1, VK_IMAGE_LAYOUT_UNDEFINED,
                        VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    return (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = canvas->image.view,
                                       .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
}

void canvas_finish(gpu_commands *commands, const gpu_launch *launch)
{
    VkCommandBuffer handle = command_handle(commands);
    const VkBufferImageCopy area = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {launch->width, launch->height, 1}};
    change_image_layout(handle, launch->canvas->image.handle, 1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                        VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gpu_barrier(commands);
    vkCmdCopyImageToBuffer(handle, launch->canvas->image.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           buffer_handle(launch->bindings[GPU_CANVAS_BINDING]), 1, &area);
    gpu_barrier(commands);
}
