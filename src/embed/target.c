// A host program's image as the place where scenes and Particle Life are drawn.
#include "gpu/host_image.h"
#include "life/simulation.h"
#include "render/readback.h"

struct myr_vulkan_target {
    myr_vulkan_image image;
    myr_readback *readback; // whose pieces go to the image
};

static void copy_piece(void *user, gpu_commands *commands, gpu_buffer *piece, tile area)
{
    const myr_vulkan_target *target = user;
    gpu_copy_to_host_image(commands, &target->image, area.left, area.top, area.width, area.height, piece);
}

myr_vulkan_target *myr_vulkan_create_target(myr_device *device, const myr_vulkan_image *image, myr_error *error)
{
    myr_pixel_format format;
    myr_vulkan_target *target;
    if (!gpu_check_host_image(image, &format, error) || !ALLOCATE(target, 1, error))
        return NULL;
    *target = (myr_vulkan_target){*image, myr_readback_create(device, format, 0, 0, error)};
    if (!target->readback) {
        free(target);
        return NULL;
    }
    target->readback->divert = copy_piece;
    target->readback->divert_user = target;
    return target;
}

void myr_vulkan_destroy_target(myr_vulkan_target *target)
{
    if (target)
        myr_readback_destroy(target->readback);
    free(target);
}

static bool check_fit(const myr_vulkan_target *target, uint32_t width, uint32_t height, myr_error *error)
{
    return (width <= target->image.width && height <= target->image.height) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "a picture of %ux%u does not fit in an image of %ux%u", width, height,
                target->image.width, target->image.height);
}

bool myr_vulkan_render(myr_renderer *renderer, const myr_frame_desc *frame, myr_vulkan_target *target, myr_error *error)
{
    return check_fit(target, frame->width, frame->height, error) &&
           myr_render_into(renderer, frame, target->readback, error);
}

bool myr_vulkan_draw_life(myr_life *life, const myr_life_view *view, myr_vulkan_target *target, myr_error *error)
{
    if (target->readback->device != life->device || target->readback->format != MYR_PIXELS_SRGB)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the target must be of the simulation's device, with 8-bit channels");
    if (!check_fit(target, view->width, view->height, error) || !myr_life_draw(life, view, NULL, error))
        return false;
    gpu_begin(life->commands);
    copy_piece(target, life->commands, life->picture, (tile){0, 0, view->width, view->height});
    return life_submit_and_wait(life, error);
}
