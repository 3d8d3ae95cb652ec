// Adding models that have vertex animation.
#pragma once

#include "import/frames.h"

// As scene_add_model, with the model's bounds widened to the box around its frames.
myr_model scene_add_moving_model(myr_scene *scene, model *source, const char *name, box frames, myr_error *error);
