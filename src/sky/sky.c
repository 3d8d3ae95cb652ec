#include "sky/sky.h"

bool sky_update(sky_state *sky, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                light_sources *sources, myr_error *error)
{
    (void)sky, (void)context, (void)scene, (void)desc, (void)sources, (void)error;
    return true;
}

bool declare_air(sky_state *sky, const lighting *lights, screen *on, myr_error *error)
{
    (void)sky, (void)lights, (void)on, (void)error;
    return true;
}

graph_pass with_sky(const sky_state *sky, graph_pass pass)
{
    (void)sky, (void)pass;
    return pass;
}

void sky_free(sky_state *sky, myr_device *device)
{
    (void)sky, (void)device;
}
