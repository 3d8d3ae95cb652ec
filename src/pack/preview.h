// A pack with no hierarchy, for a first picture: the source triangles in clusters along a Morton curve. Its pages are
// filled from the mesh when they are read.
#pragma once

#include "pack/pack.h"

// For a model of rigid triangles. Takes over the model and leaves it empty, also on failure.
pack *pack_preview(model *source, const char *name, uint32_t threads, myr_error *error);
