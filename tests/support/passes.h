// The geometry passes on their own, without a renderer.
#pragma once

#include "geometry/tiles.h"

// `list_limit` may be 0 for none. The scene must then stay as it is.
frame_context passes_open(myr_device *device, myr_scene *scene, uint32_t list_limit);
void passes_close(frame_context *context);
