#include "pack/preview.h"

#include "base/jobs.h"
#include "pack/morton.h"
#include "pack/prediction.h"
#include "pack/reader.h"
#include "pack/spatial.h"
#include "pack/writer.h"

// Always too coarse, like a root, but in a page that is loaded only when it is seen.
#define UNSIMPLIFIED_ERROR 1e29F

enum { LEAF_CLUSTERS = 8, RECENT_VERTICES = 2048 };

typedef struct preview {
    model source;
    const mesh *shape;
    uint32_t attributes;
    morton_order order; // once a triangle is in a cluster, its key holds its corners' numbers there
    group_list *groups; // of each bucket, while it is built
} preview;

// What stands in a page for a cluster's code.
typedef struct cluster_run {
    uint32_t first, triangle_count, vertex_count;
} cluster_run;

// Takes as many triangles from `first` as fit in a cluster. `recent` guesses a vertex's number; a vertex that it has
// forgotten is only repeated.
static cluster_run take_cluster(const preview *work, uint32_t first, uint32_t end, uint8_t *recent, float_box *bounds)
{
    const mesh *shape = work->shape;
    morton_entry *entries = work->order.entries;
    uint32_t members[CLUSTER_MAX_VERTICES + 3] = {0}, vertex_count = 0, at = first;
    uint32_t material_index = triangle_material(shape, entries[first].triangle);
    for (; at < MIN(end, first + CLUSTER_MAX_TRIANGLES); at++) {
        __builtin_prefetch(shape->indices + 3 * (size_t)entries[MIN(at + 24, end - 1)].triangle);
        uint32_t count = vertex_count, corners = 0;
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = shape->indices[3 * (size_t)entries[at].triangle + corner];
            uint8_t *guess = &recent[vertex * 0x9e3779b1U / (UINT32_MAX / RECENT_VERTICES + 1)];
            uint32_t known = (*guess < count) & (members[*guess] == vertex);
            uint32_t number = count + ((*guess - count) & -known);
            members[number] = vertex;
            *guess = (uint8_t)number;
            corners |= number << 8 * corner;
            count += !known;
        }
        if (count > CLUSTER_MAX_VERTICES || triangle_material(shape, entries[at].triangle) != material_index)
            break;
        entries[at].key = corners;
        vertex_count = count;
    }
    float_box grown = *bounds;
    for (uint32_t v = 0; v < vertex_count; v++)
        grown = float_box_include(grown, shape->positions[members[v]]);
    *bounds = grown;
    return (cluster_run){first, at - first, vertex_count};
}

static void store_box(float_box bounds, vec3 *center, vec3 *extent)
{
    box_to_floats((box){dvec3_from(bounds.min), dvec3_from(bounds.max)}, center, extent);
}

static bool group_bucket(void *context, size_t bucket, uint32_t worker, myr_error *error)
{
    (void)worker;
    const preview *work = context;
    uint8_t recent[RECENT_VERTICES] = {0};
    for (uint32_t at = work->order.starts[bucket], end = work->order.starts[bucket + 1]; at < end;) {
        built_group group = {.leaf.lod_error = UNSIMPLIFIED_ERROR};
        hierarchy_node *leaf = &group.leaf;
        cluster_run *runs;
        if (!ARRAY_RESERVE(work->groups[bucket], work->groups[bucket].count + 1, error) ||
            !ALLOCATE(runs, LEAF_CLUSTERS, error))
            return false;
        float_box bounds = EMPTY_FLOAT_BOX;
        for (; at < end && leaf->count < LEAF_CLUSTERS; leaf->count++) {
            cluster_run run = runs[leaf->count] = take_cluster(work, at, end, recent, &bounds);
            at += run.triangle_count;
            group.sources[leaf->count] = NO_INDEX;
            group.decoded_size += (uint32_t)sizeof(cluster) +
                                  4 * cluster_data_words(run.triangle_count, run.vertex_count, work->attributes);
        }
        group.code = (uint8_t *)runs;
        group.code_size = leaf->count * (uint32_t)sizeof *runs;
        store_box(bounds, &leaf->center, &leaf->extent);
        leaf->lod_sphere = (vec4){leaf->center.x, leaf->center.y, leaf->center.z, vec3_length(leaf->extent)};
        work->groups[bucket].items[work->groups[bucket].count++] = group;
    }
    return true;
}

static uint32_t *copy_values(uint32_t *data, const void *array, size_t size, const uint32_t *members, uint32_t count)
{
    for (uint32_t v = 0; array && v < count; v++, data += size / 4)
        memcpy(data, (const char *)array + members[v] * size, size);
    return data;
}

static uint32_t fill_cluster(const void *context, bytes *code, cluster *header, uint32_t *data)
{
    const preview *work = context;
    const mesh *shape = work->shape;
    cluster_run run;
    memcpy(&run, code->data, sizeof run);
    *code = (bytes){code->data + sizeof run, code->size - sizeof run};
    const morton_entry *entries = work->order.entries + run.first;
    uint32_t members[CLUSTER_MAX_VERTICES] = {0}, *next = data;
    for (uint32_t t = 0; t < run.triangle_count; t++)
        __builtin_prefetch(shape->indices + 3 * (size_t)entries[t].triangle);
    for (uint32_t t = 0; t < run.triangle_count; t++) {
        *next++ = entries[t].key;
        for (int corner = 0; corner < 3; corner++)
            members[entries[t].key >> 8 * corner & 0xff] = shape->indices[3 * (size_t)entries[t].triangle + corner];
    }
    next = copy_values(next, shape->positions, sizeof(vec3), members, run.vertex_count);
    vec3 normals[CLUSTER_MAX_VERTICES];
    float_box bounds = EMPTY_FLOAT_BOX;
    for (uint32_t v = 0; v < run.vertex_count; v++) {
        normals[v] = shape->normals[members[v]];
        bounds = float_box_include(bounds, shape->positions[members[v]]);
    }
    for (uint32_t v = 0; v < run.vertex_count; v++) {
        uint32_t x, y;
        octahedral_encode(normals[v], 16, &x, &y);
        *next++ = (x & 0xffff) | y << 16;
    }
    for (int set = 0; set < UV_SET_COUNT; set++)
        next = copy_values(next, shape->uvs[set], sizeof(vec2), members, run.vertex_count);
    next = copy_values(next, shape->colors, sizeof *shape->colors, members, run.vertex_count);
    *header = (cluster){.counts = run.triangle_count | run.vertex_count << 8 | work->attributes << 16,
                        .material_index = triangle_material(shape, entries->triangle)};
    store_box(bounds, &header->center, &header->extent);
    return (uint32_t)(next - data);
}

static void destroy_preview(void *context)
{
    preview *work = context;
    morton_order_free(&work->order);
    model_free(&work->source);
    free(work);
}

static bool write_preview(preview *work, uint32_t threads, pack_sink *sink, myr_error *error)
{
    pack_writer *writer = NULL;
    bool done = ALLOCATE(work->groups, MORTON_BUCKETS, error) &&
                parallel_for(threads, MORTON_BUCKETS, group_bucket, work, error) &&
                (writer = writer_create(sink, error)) && writer_add_images(writer, &work->source, true, threads, error);
    for (size_t bucket = 0; work->groups && bucket < MORTON_BUCKETS; bucket++) {
        group_list *groups = &work->groups[bucket];
        // A pack needs a root.
        if (done && groups->count > 0 && work->order.starts[bucket + 1] == work->shape->triangle_count)
            groups->items[groups->count - 1].leaf.lod_error = ROOT_ERROR;
        done = done && writer_add_groups(writer, groups, error);
        group_list_free(groups);
    }
    free(work->groups);
    done = done && writer_finish(writer, &work->source, threads, (bytes){0}, error);
    writer_destroy(writer);
    return done;
}

pack *pack_preview(model *source, const char *name, uint32_t threads, myr_error *error)
{
    preview *work;
    if (!ALLOCATE(work, 1, error)) {
        model_free(source);
        return NULL;
    }
    *work = (preview){.source = *source, .shape = source->meshes.items};
    *source = (model){0};
    mesh_grid grid = {0};
    pack_sink sink = {0};
    bool done = grid_choose(work->shape, true, 0, &grid, error);
    work->attributes = grid.attributes;
    done = done && morton_sort(work->shape, threads, &work->order, error) && write_preview(work, threads, &sink, error);
    if (!done) {
        free(sink.memory.items);
        error_prefix(error, "%s", name);
    }
    pack *opened = done ? pack_open_memory((bytes){sink.memory.items, sink.memory.count}, name, error) : NULL;
    if (opened)
        pack_set_cluster_maker(opened, (cluster_maker){fill_cluster, destroy_preview, work});
    else
        destroy_preview(work);
    return opened;
}
