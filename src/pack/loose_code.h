// The code of a cluster of points or lines, after the start that all clusters share. Each vertex is stored less the one
// before it.
#pragma once

#include "pack/numbers.h"

void loose_encode(const build_cluster *source, const mesh_grid *grid, bit_writer *bits);

// `header` has all its counts but that of the vertices. Returns the number of words, or 0 if the code is malformed.
uint32_t loose_decode(bit_reader *bits, mesh_kind kind, cluster *header, uint32_t *data, uint32_t room);
