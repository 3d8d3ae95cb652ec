#include "scene/decals.h"

void scene_decals_free(scene_decals *decals)
{
    (void)decals;
}
