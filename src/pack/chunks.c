#include "pack/chunks.h"

#include "base/jobs.h"
#include "pack/cells.h"
#include "pack/spatial.h"

#include <stdatomic.h>
#include <string.h>

enum { BLOCKS = 256, SAMPLES_PER_CHUNK = 128, LOOK_AHEAD = 12 };

// Space is cut into cells by planes. A triangle goes to the lowest cell that holds one of its corners, so a position
// that two chunks use is, for one of them, outside its cell.
typedef struct divider {
    mesh_chunks *chunks;
    split_plane *planes; // plane i parts the cells below i from the others of its subtree
    uint16_t *vertex_cells;
} divider;

static void place_planes(split_plane *planes, sort_point *samples, uint32_t first_cell, uint32_t end_cell)
{
    if (end_cell - first_cell < 2)
        return;
    uint32_t middle = (first_cell + end_cell) / 2;
    planes[middle] =
        bisect_points(samples + first_cell * SAMPLES_PER_CHUNK, (end_cell - first_cell) * SAMPLES_PER_CHUNK,
                      (middle - first_cell) * SAMPLES_PER_CHUNK);
    place_planes(planes, samples, first_cell, middle);
    place_planes(planes, samples, middle, end_cell);
}

static bool choose_planes(const divider *work, myr_error *error)
{
    const mesh *source = work->chunks->source;
    uint32_t count = work->chunks->count * SAMPLES_PER_CHUNK, seed = 0;
    size_t items = mesh_item_count(source), corners = mesh_item_corners(source);
    sort_point *samples;
    if (!ALLOCATE(samples, count, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        size_t item = part_start(items, count, i) + random_next(&seed) % (items / count);
        samples[i].position = source->positions[mesh_corner_vertex(source, corners * item + i % corners)];
    }
    place_planes(work->planes, samples, 0, work->chunks->count);
    free(samples);
    return true;
}

static bool find_cells(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const divider *work = context;
    const mesh *source = work->chunks->source;
    size_t end = part_start(source->vertex_count, BLOCKS, block + 1);
    for (size_t v = part_start(source->vertex_count, BLOCKS, block); v < end; v++) {
        uint32_t first_cell = 0, end_cell = work->chunks->count;
        while (end_cell - first_cell > 1) {
            uint32_t middle = (first_cell + end_cell) / 2;
            bool below = vec3_dot(work->planes[middle].normal, source->positions[v]) < work->planes[middle].offset;
            end_cell = below ? middle : end_cell;
            first_cell = below ? first_cell : middle;
        }
        work->vertex_cells[v] = (uint16_t)first_cell;
    }
    return true;
}

static inline uint32_t chunk_of(const divider *work, size_t item)
{
    const mesh *source = work->chunks->source;
    if (source->kind != MESH_TRIANGLES)
        return work->vertex_cells[mesh_corner_vertex(source, mesh_item_corners(source) * item)];
    const uint32_t *corners = source->indices + 3 * item;
    return MIN(work->vertex_cells[corners[0]], MIN(work->vertex_cells[corners[1]], work->vertex_cells[corners[2]]));
}

typedef enum sharers { BY_CHUNKS, BY_REGIONS } sharers;

static _Atomic uint64_t *filter_word(const mesh_chunks *chunks, vec3 snapped, sharers kind, uint64_t *bits)
{
    uint64_t hash = position_hash(snapped) * (kind == BY_REGIONS ? 0x9e3779b97f4a7c15U : 1);
    *bits = (uint64_t)1 << hash % 64 | (uint64_t)1 << hash / 64 % 64 | (uint64_t)1 << hash / 4096 % 64;
    return &chunks->shared_filter[(hash >> 32) * chunks->filter_words >> 32];
}

static void mark_shared(const mesh_chunks *chunks, vec3 snapped, sharers kind)
{
    uint64_t bits;
    _Atomic uint64_t *word = filter_word(chunks, snapped, kind, &bits);
    atomic_fetch_or(word, bits);
}

static bool is_shared(const mesh_chunks *chunks, vec3 snapped, sharers kind)
{
    if (!chunks->shared_filter)
        return false;
    uint64_t bits, word = atomic_load(filter_word(chunks, snapped, kind, &bits));
    return (word & bits) == bits;
}

static void count_triangles(const divider *work, size_t first, size_t end, uint32_t *counts)
{
    const mesh_chunks *chunks = work->chunks;
    const mesh *source = chunks->source;
    for (size_t t = first; t < end; t++) {
        uint32_t chunk = chunk_of(work, t);
        counts[chunk]++;
        for (int corner = 0; source->kind == MESH_TRIANGLES && corner < 3; corner++) {
            uint32_t vertex = source->indices[3 * t + corner];
            if (work->vertex_cells[vertex] == chunk)
                continue;
            vec3 snapped = grid_snap(source->positions[vertex], chunks->grid->position_step);
            mark_shared(chunks, snapped, BY_CHUNKS);
            if (work->vertex_cells[vertex] / chunks->region_chunks != chunk / chunks->region_chunks)
                mark_shared(chunks, snapped, BY_REGIONS);
        }
    }
}

static bool sort_block(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const divider *work = context;
    const mesh_chunks *chunks = work->chunks;
    size_t total = mesh_item_count(chunks->source), corners = mesh_item_corners(chunks->source);
    size_t first = part_start(total, BLOCKS, block), end = part_start(total, BLOCKS, block + 1);
    uint32_t *cursors = chunks->starts + block * chunks->count + 1; // each finishes at the start of the next run
    count_triangles(work, first, end, cursors);
    for (uint32_t chunk = 0, place = (uint32_t)first; chunk < chunks->count; chunk++) {
        place += cursors[chunk];
        cursors[chunk] = place - cursors[chunk];
    }
    for (size_t t = first; t < end; t++) {
        uint32_t *sorted = chunks->indices + corners * cursors[chunk_of(work, t)]++;
        for (size_t corner = 0; corner < corners; corner++)
            sorted[corner] = mesh_corner_vertex(chunks->source, corners * t + corner);
    }
    return true;
}

// Returns the number of triangles in a chunk, and copies their corners to `indices` if that is given.
static uint32_t gather_chunk(const mesh_chunks *chunks, uint32_t chunk, uint32_t *indices)
{
    if (!chunks->starts)
        return mesh_item_count(chunks->source);
    size_t count = 0, corners = mesh_item_corners(chunks->source);
    for (size_t block = 0; block < BLOCKS; block++) {
        const uint32_t *run = chunks->starts + block * chunks->count + chunk;
        size_t length = run[1] - run[0];
        if (indices)
            memcpy(indices + corners * count, chunks->indices + corners * run[0], corners * length * sizeof *indices);
        count += length;
    }
    return (uint32_t)count;
}

static bool sort_triangles(mesh_chunks *chunks, uint32_t threads, myr_error *error)
{
    const mesh *source = chunks->source;
    divider work = {.chunks = chunks};
    bool done = SPILL_ALLOCATE(source->spill, work.vertex_cells, source->vertex_count, ANY_ORDER, error) &&
                SPILL_ALLOCATE(source->spill, chunks->indices, mesh_corner_count(source), IN_ORDER, error) &&
                ALLOCATE(chunks->starts, BLOCKS * (size_t)chunks->count + 1, error) &&
                (source->kind != MESH_TRIANGLES || ALLOCATE_BIG(chunks->shared_filter, chunks->filter_words, error)) &&
                ALLOCATE(work.planes, chunks->count, error) && choose_planes(&work, error) &&
                parallel_for(threads, BLOCKS, find_cells, &work, error) &&
                parallel_for(threads, BLOCKS, sort_block, &work, error);
    free(work.planes);
    spill_free(source->spill, work.vertex_cells);
    return done;
}

bool chunks_divide(mesh_chunks *chunks, const mesh *source, const mesh_grid *grid, uint32_t region_limit,
                   uint32_t threads, myr_error *error)
{
    // Equal regions, as many as a power of two, are each one cell of the planes, and so have short borders.
    uint32_t wanted = (uint32_t)DIVIDE_UP((size_t)mesh_item_count(source), CHUNK_TRIANGLES), regions = 1;
    while (wanted > regions * region_limit)
        regions *= 2;
    uint32_t region_chunks = DIVIDE_UP(wanted, regions);
    *chunks = (mesh_chunks){.source = source,
                            .grid = grid,
                            .count = region_chunks * regions,
                            .region_chunks = region_chunks,
                            .filter_words = source->triangle_count / 32};
    return chunks->count <= 1 || sort_triangles(chunks, threads, error);
}

void chunks_free(mesh_chunks *chunks)
{
    free(chunks->starts);
    if (chunks->indices)
        spill_free(chunks->source->spill, chunks->indices);
    free((void *)chunks->shared_filter);
    *chunks = (mesh_chunks){0};
}

static uint32_t load_vertex(const mesh_chunks *chunks, uint32_t index, patch *target)
{
    const mesh *source = chunks->source;
    build_vertex vertex = {.position = grid_snap(source->positions[index], chunks->grid->position_step),
                           .normal = source->normals ? source->normals[index] : (vec3){0},
                           .source_vertex = source->source_vertices ? source->source_vertices[index] : 0,
                           .color = source->colors ? source->colors[index] : 0,
                           .material = source->vertex_materials ? source->vertex_materials[index] : source->material};
    for (int set = 0; set < UV_SET_COUNT; set++)
        if (source->uvs[set])
            vertex.uvs[set] = source->uvs[set][index];
    return patch_add_vertex(target, &vertex, 0);
}

// Numbers the corners by the vertices that it lists, and returns how many those are. `recent` is a cache of the list,
// with `mask` + 1 zeroed entries; a vertex that it forgets is listed again.
static uint32_t list_vertices(const uint32_t *indices, size_t count, uint32_t *recent, uint32_t mask, uint32_t *listed,
                              uint32_t *numbers)
{
    uint32_t total = 0;
    for (size_t corner = 0; corner < count; corner++) {
        uint32_t index = indices[corner], *guess = &recent[(index + (index >> 16) * 40503) & mask];
        uint32_t known = (*guess < total) & (listed[*guess] == index);
        uint32_t number = total + ((*guess - total) & -known);
        listed[number] = index;
        numbers[corner] = *guess = number;
        total += !known;
    }
    return total;
}

// Adds the listed vertices to the patch, and renumbers the corners to match. Overwrites `listed`.
static void load_patch(const mesh_chunks *chunks, uint32_t *listed, uint32_t vertex_count, uint32_t *numbers,
                       uint32_t triangle_count, patch *target)
{
    target->hints = chunks->grid->hints;
    patch_reset(target, vertex_count);
    for (uint32_t i = 0; i < vertex_count; i++) {
        uint32_t coming = listed[MIN(i + LOOK_AHEAD, vertex_count - 1)];
        __builtin_prefetch(&chunks->source->positions[coming]);
        if (chunks->source->normals)
            __builtin_prefetch(&chunks->source->normals[coming]);
        if (chunks->source->colors)
            __builtin_prefetch(&chunks->source->colors[coming]);
        listed[i] = load_vertex(chunks, listed[i], target);
    }
    // In a loop of their own, the filter's cache misses overlap.
    for (uint32_t v = 0; v < target->vertex_count; v++)
        target->flags[v] = (uint8_t)(is_shared(chunks, target->vertices[v].position, BY_CHUNKS) * VERTEX_PINNED);
    for (size_t corner = 0; corner < 3 * (size_t)triangle_count; corner++)
        numbers[corner] = listed[numbers[corner]];
}

// Spreads points or lines out into triangles that repeat their last corner. `indices` holds them unless the mesh is one
// chunk.
static void repeat_corners(const mesh_chunks *chunks, uint32_t *indices, size_t count)
{
    size_t corners = mesh_item_corners(chunks->source);
    for (size_t i = 3 * count; i-- > 0;) {
        size_t corner = i / 3 * corners + MIN(i % 3, corners - 1);
        indices[i] = chunks->starts ? indices[corner] : mesh_corner_vertex(chunks->source, corner);
    }
}

bool chunks_load(const mesh_chunks *chunks, uint32_t chunk, cluster_list *clusters, myr_error *error)
{
    uint32_t count = gather_chunk(chunks, chunk, NULL), slots = 64, *scratch;
    size_t corners = 3 * (size_t)count;
    while (slots < MIN(2 * count, (uint32_t)CHUNK_TRIANGLES))
        slots *= 2;
    if (!ALLOCATE(scratch, 2 * corners + slots, error))
        return false;
    uint32_t *listed = scratch, *numbers = scratch + corners;
    gather_chunk(chunks, chunk, numbers);
    bool is_loose = chunks->source->kind != MESH_TRIANGLES;
    if (is_loose)
        repeat_corners(chunks, numbers, count);
    const uint32_t *indices = chunks->starts || is_loose ? numbers : chunks->source->indices;
    uint32_t vertex_count = list_vertices(indices, corners, numbers + corners, slots - 1, listed, numbers);
    patch vertices;
    bool done = patch_create(&vertices, vertex_count, 0, error);
    if (done) {
        load_patch(chunks, listed, vertex_count, numbers, count, &vertices);
        patch whole = vertices;
        whole.indices = numbers;
        whole.witnesses = NULL;
        whole.triangle_count = count;
        done = patch_split(&whole, clusters, error);
    }
    free(scratch);
    patch_destroy(&vertices);
    return done &&
           (!chunks->grid->has_discs || cells_size_points(clusters->items, clusters->count, chunks->grid, error));
}

void chunks_unpin(const mesh_chunks *chunks, const cluster_list *clusters)
{
    bool has_regions = chunks->count > chunks->region_chunks;
    for (size_t c = 0; c < clusters->count; c++) {
        build_cluster *member = clusters->items[c];
        for (uint32_t v = 0; v < member->vertex_count; v++)
            if (member->flags[v] & VERTEX_PINNED &&
                !(has_regions && is_shared(chunks, member->vertices[v].position, BY_REGIONS)))
                member->flags[v] &= ~VERTEX_PINNED;
    }
}
