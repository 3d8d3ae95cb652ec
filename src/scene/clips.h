// Choosing among a model's clips.
#pragma once

#include "import/animation.h"
#include "myriad/animation.h"

// As myr_model_clips.
uint32_t list_clips(const animation *tables, myr_clip_info *clips, uint32_t capacity);

// By name, or for NULL by `index`, which may be MYR_DEFAULT_CLIPS.
bool choose_clip(const animation *tables, const char *name, int32_t index, uint32_t *clip, myr_error *error);
