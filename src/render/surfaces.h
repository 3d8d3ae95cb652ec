// From the visibility buffer to the G-buffer, and the views of both.
#pragma once

#include "geometry/screen.h"

// `previous` is the last frame's camera, for motion vectors.
void declare_surfaces(screen *on, const myr_camera *previous);

// Does nothing for a view that another stage draws.
void declare_surface_view(screen *on);
