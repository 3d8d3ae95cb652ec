#include "pack/preview.h"

#include "base/jobs.h"
#include "pack/morton.h"
#include "pack/prediction.h"
#include "pack/reader.h"
#include "pack/spatial.h"
#include "pack/writer.h"

// Always too coarse, like a root, but in a page that is loaded only when it is seen.
#define UNSIMPLIFIED_ERROR 1e29F

enum {
    LEAF_CLUSTERS = 8,
    RECENT_VERTICES = 2048,
    SORTED_TRIANGLES = 16384, // a smaller mesh keeps its order: sorting would cost more than it saves
    LARGE_TRIANGLES = 500000, // such a mesh gets every thread to itself
    BUCKET_TRIANGLES = 256,   // on average, at the least, when cubes of space have been joined
    BATCH_TRIANGLES = 16384,  // of small meshes, in one job
};

typedef struct preview {
    model source;
    // Of each mesh, in the order of its clusters. Once a triangle is in one, its key holds its corners' numbers there.
    morton_entry **entries;
} preview;

// What stands in a page for a cluster's code.
typedef struct cluster_run {
    uint32_t mesh, first, triangle_count, vertex_count;
} cluster_run;

typedef struct batch {
    uint32_t first_mesh, end_mesh;
    group_list groups;
} batch;

typedef struct preview_builder {
    preview *made;
    ARRAY(batch) batches;
} preview_builder;

// A sorted mesh, whose buckets are grouped `step` at a time.
typedef struct bucket_work {
    const preview *made;
    uint32_t mesh, step;
    morton_order order;
    group_list *groups; // of each job
} bucket_work;

// Takes as many triangles from `first` as fit in a cluster. `recent` guesses a vertex's number; a vertex that it has
// forgotten is only repeated.
static cluster_run take_cluster(const preview *work, uint32_t mesh_index, uint32_t first, uint32_t end, uint8_t *recent,
                                float_box *bounds)
{
    const mesh *shape = &work->source.meshes.items[mesh_index];
    morton_entry *entries = work->entries[mesh_index];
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
    return (cluster_run){mesh_index, first, at - first, vertex_count};
}

static void store_box(float_box bounds, vec3 *center, vec3 *extent)
{
    box_to_floats((box){dvec3_from(bounds.min), dvec3_from(bounds.max)}, center, extent);
}

static bool group_range(const preview *work, uint32_t mesh_index, uint32_t at, uint32_t end, group_list *groups,
                        myr_error *error)
{
    uint32_t attributes = mesh_attributes(&work->source.meshes.items[mesh_index]);
    uint8_t recent[RECENT_VERTICES] = {0};
    while (at < end) {
        built_group group = {.leaf.lod_error = UNSIMPLIFIED_ERROR, .mesh = mesh_index};
        hierarchy_node *leaf = &group.leaf;
        cluster_run *runs;
        if (!ARRAY_RESERVE(*groups, groups->count + 1, error) || !ALLOCATE(runs, LEAF_CLUSTERS, error))
            return false;
        float_box bounds = EMPTY_FLOAT_BOX;
        for (; at < end && leaf->count < LEAF_CLUSTERS; leaf->count++) {
            cluster_run run = runs[leaf->count] = take_cluster(work, mesh_index, at, end, recent, &bounds);
            at += run.triangle_count;
            group.sources[leaf->count] = NO_INDEX;
            group.decoded_size +=
                (uint32_t)sizeof(cluster) + 4 * cluster_data_words(run.triangle_count, run.vertex_count, attributes);
        }
        group.code = (uint8_t *)runs;
        group.code_size = leaf->count * (uint32_t)sizeof *runs;
        store_box(bounds, &leaf->center, &leaf->extent);
        leaf->lod_sphere = (vec4){leaf->center.x, leaf->center.y, leaf->center.z, vec3_length(leaf->extent)};
        groups->items[groups->count++] = group;
    }
    return true;
}

static bool group_buckets(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const bucket_work *work = context;
    const uint32_t *starts = work->order.starts + index * work->step;
    return group_range(work->made, work->mesh, starts[0], starts[work->step], &work->groups[index], error);
}

static bool group_in_space(const preview *made, uint32_t index, uint32_t threads, group_list *groups, myr_error *error)
{
    const mesh *shape = &made->source.meshes.items[index];
    bucket_work work = {.made = made, .mesh = index, .step = 1};
    while (shape->triangle_count < BUCKET_TRIANGLES * MORTON_BUCKETS / work.step)
        work.step *= 2;
    size_t count = MORTON_BUCKETS / work.step;
    bool done = morton_sort(shape, threads, &work.order, error);
    made->entries[index] = work.order.entries;
    done = done && ALLOCATE(work.groups, count, error) && parallel_for(threads, count, group_buckets, &work, error);
    for (group_list *part = work.groups; part && part < work.groups + count; part++) {
        done = done && ARRAY_APPEND(*groups, part->items, part->count, error);
        part->count = done ? 0 : part->count;
        group_list_free(part);
    }
    free(work.groups);
    return done;
}

static bool group_mesh(const preview *made, uint32_t index, uint32_t threads, group_list *groups, myr_error *error)
{
    const mesh *shape = &made->source.meshes.items[index];
    if (!grid_check_limits(shape, error))
        return false;
    if (shape->triangle_count >= SORTED_TRIANGLES)
        return group_in_space(made, index, threads, groups, error);
    if (!ALLOCATE(made->entries[index], shape->triangle_count, error))
        return false;
    for (uint32_t t = 0; t < shape->triangle_count; t++)
        made->entries[index][t].triangle = t;
    return group_range(made, index, 0, shape->triangle_count, groups, error);
}

static bool is_large(const preview *made, uint32_t index)
{
    return made->source.meshes.items[index].triangle_count >= LARGE_TRIANGLES;
}

static bool group_small_meshes(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const preview_builder *work = context;
    batch *own = &work->batches.items[index];
    for (uint32_t m = own->first_mesh; m < own->end_mesh && !is_large(work->made, m); m++)
        if (!group_mesh(work->made, m, 1, &own->groups, error))
            return false;
    return true;
}

// A large mesh is a batch by itself.
static bool group_meshes(preview_builder *work, uint32_t threads, myr_error *error)
{
    const preview *made = work->made;
    for (uint32_t m = 0, count = (uint32_t)made->source.meshes.count; m < count;) {
        batch next = {.first_mesh = m};
        uint32_t triangles = 0;
        do
            triangles += made->source.meshes.items[m++].triangle_count;
        while (m < count && triangles < BATCH_TRIANGLES && !is_large(made, m));
        next.end_mesh = m;
        bool done = !is_large(made, next.first_mesh) || group_mesh(made, next.first_mesh, threads, &next.groups, error);
        if (!done || !ARRAY_PUSH(work->batches, next, error)) {
            group_list_free(&next.groups);
            return false;
        }
    }
    return parallel_for(threads, work->batches.count, group_small_meshes, work, error);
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
    cluster_run run;
    memcpy(&run, code->data, sizeof run);
    *code = (bytes){code->data + sizeof run, code->size - sizeof run};
    const mesh *shape = &work->source.meshes.items[run.mesh];
    const morton_entry *entries = work->entries[run.mesh] + run.first;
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
    *header = (cluster){.counts = run.triangle_count | run.vertex_count << 8 | mesh_attributes(shape) << 16,
                        .material_index = triangle_material(shape, entries->triangle)};
    store_box(bounds, &header->center, &header->extent);
    return (uint32_t)(next - data);
}

static void destroy_preview(void *context)
{
    preview *work = context;
    for (size_t m = 0; work->entries && m < work->source.meshes.count; m++)
        spill_free(work->source.meshes.items[m].spill, work->entries[m]);
    free((void *)work->entries);
    model_free(&work->source);
    free(work);
}

static bool write_preview(preview *made, uint32_t threads, pack_sink *sink, myr_error *error)
{
    preview_builder work = {.made = made};
    pack_writer *writer = NULL;
    bool done = ALLOCATE(made->entries, made->source.meshes.count, error) && group_meshes(&work, threads, error) &&
                (writer = writer_create(sink, error)) && writer_add_images(writer, &made->source, true, threads, error);
    for (size_t i = 0; i < work.batches.count; i++) {
        group_list *groups = &work.batches.items[i].groups;
        // A pack needs a root.
        if (done && i + 1 == work.batches.count)
            groups->items[groups->count - 1].leaf.lod_error = ROOT_ERROR;
        done = done && writer_add_groups(writer, groups, error);
        group_list_free(groups);
    }
    free(work.batches.items);
    done = done && writer_finish(writer, &made->source, threads, (bytes){0}, error);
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
    *work = (preview){.source = *source};
    *source = (model){0};
    pack_sink sink = {0};
    bool done = write_preview(work, threads, &sink, error);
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
