#include "scene/effects.h"

void scene_effects_free(scene_effects *effects)
{
    (void)effects;
}
