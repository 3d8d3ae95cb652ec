// Building a model's pack.
#pragma once

#include "pack/writer.h"

// Rises with every change to what the builder or the importers make, so that cached packs are built again.
enum { BUILDER_VERSION = 21 };

// The bytes do not depend on the number of threads or the memory cap. `stamp` is stored as it is.
bool pack_build(const model *source, const myr_load_desc *desc, bytes stamp, pack_sink *sink, myr_error *error);

// The same with regions of at most `region_limit` chunks, so that a small mesh can be built as a vast one is.
bool pack_build_in_regions(const model *source, const myr_load_desc *desc, uint32_t region_limit, bytes stamp,
                           pack_sink *sink, myr_error *error);
