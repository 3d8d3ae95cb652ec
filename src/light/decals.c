#include "light/decals.h"

bool decals_update(decal_set *decals, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                   myr_error *error)
{
    (void)decals, (void)context, (void)scene, (void)desc, (void)error;
    return true;
}

bool declare_decals(decal_set *decals, screen *on, myr_error *error)
{
    (void)decals, (void)on, (void)error;
    return true;
}

void decals_free(decal_set *decals, myr_device *device)
{
    (void)decals, (void)device;
}
