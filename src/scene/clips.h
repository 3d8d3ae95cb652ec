// Choosing among a model's clips.
#pragma once

#include "import/animation.h"

// By name, or for NULL by `index`, which may be MYR_DEFAULT_CLIPS.
bool choose_clip(const animation *tables, const char *name, int32_t index, uint32_t *clip, myr_error *error);
