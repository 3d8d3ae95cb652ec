// The box around a model.
#pragma once

#include "import/model.h"

// Tight around what is placed, in the default pose. Only a vast number of turned copies makes it settle for the boxes
// of some.
bool model_bounds(const model *source, uint32_t threads, box *bounds, myr_error *error);

// Floats whose box holds `bounds` despite rounding.
void box_to_floats(box bounds, vec3 *center, vec3 *extent);
