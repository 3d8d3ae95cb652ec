// Volumetric fog, in a grid of cells that follows the picture.
#pragma once

#include "light/lighting.h"
#include "sky/sky_layout.h"

fog_values describe_fog(const drawable_scene *scene, const myr_frame_desc *desc);

// Returns what fog.glsl reads. `base` has the use of the sky's values, and its constant.
graph_resource declare_fog(const fog_values *fog, graph_pass base, const lighting *lights, const screen *on);
