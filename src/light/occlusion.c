#include "light/occlusion.h"

bool occlusion_update(occlusion_state *occlusion, frame_context *context, const drawable_scene *scene,
                      const myr_frame_desc *desc, myr_error *error)
{
    (void)occlusion, (void)context, (void)scene, (void)desc, (void)error;
    return true;
}

bool declare_occlusion(occlusion_state *occlusion, screen *on, myr_error *error)
{
    (void)occlusion, (void)on, (void)error;
    return true;
}

void occlusion_free(occlusion_state *occlusion, myr_device *device)
{
    (void)occlusion, (void)device;
}
