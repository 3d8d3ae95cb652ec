// A rough shape of a big model that is the same with or without its hierarchy, so that both are framed alike.
#pragma once

#include "pack/pack.h"

// Whether the model is one rigid mesh that takes long to build. Such a model has a hull, and can have a preview.
bool is_big_single_mesh(const model *source);

// A box around most of a mesh's surface, from a sample.
float_box sample_box(const mesh *source);

typedef ARRAY(float_box) box_list;

// Appends the boxes around the vertices in each column of a grid, for a model of one mesh with these bounds.
bool hull_measure(const model *source, box bounds, uint32_t threads, box_list *hull, myr_error *error);
