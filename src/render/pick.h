// Finding the surface at a place in the picture.
#pragma once

#include "geometry/tiles.h"

// The context's geometry has begun the frame.
bool pick_surface(frame_context *context, const myr_frame_desc *desc, double x, double y, myr_pick *pick,
                  myr_error *error);
