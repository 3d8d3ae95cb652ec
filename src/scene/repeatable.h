// Keeping a scene's past out of the frames of a sequence.
#pragma once

#include "myriad/scene.h"

// Comes before scene_prepare. Instances keep their slots, which seed their dithering, and with `forgets` the bounds are
// those of the present alone.
bool scene_keep_repeatable(myr_scene *scene, bool forgets, myr_error *error);
