// A rough shape of a big model that is the same with or without its hierarchy, so that both are framed alike.
#pragma once

#include "pack/pack.h"

// Whether the model takes much longer to build than to draw once whole: it has many triangles, and nothing else, that
// do not bend and are seldom repeated. Such a model has a hull, and can have a preview.
bool is_big_model(const model *source);

// A box around most of a mesh's surface, from a sample.
float_box sample_box(const mesh *source);

typedef ARRAY(float_box) box_list;

// Appends the boxes around each mesh's vertices in each column of a grid, equally many for every mesh, for a model with
// these bounds. Appends none if it has so many meshes that their own boxes fit it well.
bool hull_measure(const model *source, box bounds, uint32_t threads, box_list *hull, myr_error *error);
