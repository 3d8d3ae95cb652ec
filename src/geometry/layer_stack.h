// From a material's layers to what shaders read.
#pragma once

#include "geometry/texture_cache.h"

bool build_layer_stack(texture_cache *textures, const myr_material_desc *desc, dvec3 origin, layer_stack *stack,
                       myr_error *error);

bool layers_use_vertex_colors(const myr_material_desc *desc);
