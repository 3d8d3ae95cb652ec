// Dividing a large mesh in space into chunks whose first levels are built independently. This is the only part of the
// builder that reads a mesh's triangles. What it says of them holds for points and lines too.
#pragma once

#include "pack/grid.h"
#include "pack/patch.h"

// A region is a run of chunks that are stitched and built on together.
enum { CHUNK_TRIANGLES = 65536, REGION_CHUNKS = 256 };

typedef struct mesh_chunks {
    const mesh *source;
    const mesh_grid *grid;
    uint32_t count, region_chunks;
    // The mesh's triangles in blocks, each sorted by chunk, so that both sorting and loading touch few pages at a time.
    // Run block * count + chunk goes from its start to the next one's. These two are NULL for a mesh that is one chunk.
    uint32_t *indices, *starts;
    // A Bloom filter of the positions that chunks share, and again of those that regions do. A false hit only keeps a
    // vertex for a few more levels.
    _Atomic uint64_t *shared_filter;
    uint32_t filter_words;
} mesh_chunks;

// A region has at most `region_limit` chunks. Free `chunks` also on failure.
bool chunks_divide(mesh_chunks *chunks, const mesh *source, const mesh_grid *grid, uint32_t region_limit,
                   uint32_t threads, myr_error *error);
void chunks_free(mesh_chunks *chunks);

// Fills the empty list with the clusters of a chunk's source triangles.
bool chunks_load(const mesh_chunks *chunks, uint32_t chunk, cluster_list *clusters, myr_error *error);

// Leaves VERTEX_PINNED only where another region may use the position.
void chunks_unpin(const mesh_chunks *chunks, const cluster_list *clusters);
