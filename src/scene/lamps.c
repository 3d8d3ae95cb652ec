#include "scene/lamps.h"

void scene_lamps_free(scene_lamps *lamps)
{
    (void)lamps;
}

bool lamps_replace_studio(const scene_lamps *lamps)
{
    return lamps->revision > 0;
}
