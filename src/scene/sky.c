#include "scene/sky.h"

void scene_sky_free(scene_sky *sky)
{
    (void)sky;
}
