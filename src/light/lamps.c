#include "light/lamps.h"

bool lamps_update(lamp_set *lamps, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                  myr_error *error)
{
    (void)lamps, (void)context, (void)scene, (void)desc, (void)error;
    return true;
}

bool declare_lamp_tiles(lamp_set *lamps, screen *on, myr_error *error)
{
    (void)lamps, (void)on, (void)error;
    return true;
}

void lamps_free(lamp_set *lamps, myr_device *device)
{
    (void)lamps, (void)device;
}
