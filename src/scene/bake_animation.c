// Baking a clip of moving nodes, skins and morph targets into vertex animation.
#include "base/inverse.h"
#include "base/range.h"
#include "import/skinning.h"
#include "scene/clips.h"
#include "scene/state.h"
#include "scene/vertex_animation.h"

myr_animation_bake_desc myr_animation_bake_default_desc(void)
{
    return (myr_animation_bake_desc){.clip = MYR_DEFAULT_CLIPS, .frames_per_second = 30};
}

// A placement that moves, and its frames so far.
typedef struct moving_part {
    uint32_t placement_index;
    const deformer *bent; // or NULL
    dvec3 origin;         // of its frames, which keeps floats precise
    bool is_mirrored;
    vec3 *positions, *normals;
} moving_part;

typedef struct clip_baker {
    model *source;
    animation tables;
    uint32_t clip, frame_count;
    double seconds;
    node_pose *nodes;
    float *weights;
    ARRAY(moving_part) parts; // in the order of their placements
    model baked;              // only its meshes, their placements and their frames
    box bounds;
} clip_baker;

static const mesh *mesh_of(const clip_baker *work, const moving_part *moving)
{
    return &work->source->meshes.items[work->source->placements.items[moving->placement_index].mesh];
}

static bool list_parts(clip_baker *work, myr_error *error)
{
    double vertices = 0;
    for (uint32_t i = 0, next = 0; i < work->source->placements.count; i++) {
        moving_part moving = {.placement_index = i};
        if (next < work->tables.deformer_count && work->tables.deformers[next].placement == i)
            moving.bent = &work->tables.deformers[next++];
        if (!moving.bent && !work->source->placements.items[i].attachment)
            continue;
        if (!ARRAY_PUSH(work->parts, moving, error))
            return false;
        vertices += mesh_of(work, &moving)->vertex_count;
    }
    if (work->parts.count == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "it has no animation to bake");
    bool listed = check_animated_vertices(vertices * work->frame_count, error);
    for (moving_part *moving = work->parts.items; listed && moving < work->parts.items + work->parts.count; moving++) {
        size_t count = (size_t)work->frame_count * mesh_of(work, moving)->vertex_count;
        listed = ALLOCATE_BIG(moving->positions, count, error) && ALLOCATE_BIG(moving->normals, count, error);
    }
    return listed;
}

static void bake_frame(const clip_baker *work, moving_part *moving, size_t frame)
{
    const placement *rest = &work->source->placements.items[moving->placement_index];
    const mesh *stored = mesh_of(work, moving);
    const deformable_mesh *shape = moving->bent ? find_deformable(&work->tables, rest->mesh) : NULL;
    myr_transform placed = rest->attachment
                               ? attachment_pose(&work->tables.attachments[rest->attachment - 1], work->nodes)
                               : rest->transform;
    for (size_t vertex = 0; vertex < stored->vertex_count; vertex++) {
        dvec3 position = dvec3_add(stored->origin, dvec3_from(stored->positions[vertex]));
        dvec3 normal = stored->normals ? dvec3_from(stored->normals[vertex]) : (dvec3){0, 0, 1};
        if (shape)
            morph_vertex(&work->tables, shape, stored->source_vertices[vertex],
                         work->weights + moving->bent->first_weight, &position, &normal);
        if (shape && moving->bent->joint_count > 0)
            placed = blend_joints(&work->tables, shape, stored->source_vertices[vertex], moving->bent, work->nodes);
        position = transform_point(&placed, position);
        if (frame == 0 && vertex == 0)
            moving->origin = position;
        moving->positions[frame * stored->vertex_count + vertex] = vec3_from(dvec3_sub(position, moving->origin));
        moving->normals[frame * stored->vertex_count + vertex] = vec3_from(transform_surface_normal(&placed, normal));
    }
    moving->is_mirrored |= frame == 0 && transform_determinant(&placed) < 0;
}

static void bake_frames(clip_baker *work)
{
    for (uint32_t frame = 0; frame < work->frame_count; frame++) {
        animation_pose(&work->tables, work->clip, work->seconds * frame / work->frame_count, work->nodes,
                       work->weights);
        for (size_t i = 0; i < work->parts.count; i++)
            bake_frame(work, &work->parts.items[i], frame);
    }
}

static bool copy_array(void *member, const void *items, size_t size, myr_error *error)
{
    void *copy = items ? allocate_big(size, 1, error) : NULL;
    if (copy)
        memcpy(copy, items, size);
    memcpy(member, (const void *)&copy, sizeof copy);
    return copy || !items;
}

// Appends a rigid copy.
static bool copy_mesh_into(model *target, mesh original, myr_error *error)
{
    mesh bare = {.origin = original.origin,
                 .vertex_count = original.vertex_count,
                 .triangle_count = original.triangle_count,
                 .material = original.material,
                 .kind = original.kind,
                 .line_count = original.line_count};
    if (!ARRAY_PUSH(target->meshes, bare, error))
        return false;
    mesh *copy = &target->meshes.items[target->meshes.count - 1];
    vertex_array from[VERTEX_ARRAY_COUNT], to[VERTEX_ARRAY_COUNT];
    original.source_vertices = NULL;
    mesh_vertex_arrays(&original, from);
    mesh_vertex_arrays(copy, to);
    size_t index_count = 3 * (size_t)bare.triangle_count + 2 * (size_t)bare.line_count;
    bool copied = copy_array((void *)&copy->indices, original.indices, index_count * sizeof *copy->indices, error);
    for (int i = 0; copied && i < VERTEX_ARRAY_COUNT; i++)
        copied =
            copy_array(to[i].pointer, vertex_array_items(&from[i]), (size_t)bare.vertex_count * from[i].size, error);
    return copied;
}

static bool add_moving_part(clip_baker *work, const moving_part *moving, myr_error *error)
{
    placement placed = {transform_compose(moving->origin, (double[]){0, 0, 0, 1}, (dvec3){1, 1, 1}),
                        (uint32_t)work->baked.meshes.count};
    if (!copy_mesh_into(&work->baked, *mesh_of(work, moving), error))
        return false;
    mesh *copy = &work->baked.meshes.items[placed.mesh];
    copy->origin = (dvec3){0};
    for (size_t first = 0; moving->is_mirrored && first < 3 * (size_t)copy->triangle_count; first += 3) {
        uint32_t swapped = copy->indices[first];
        copy->indices[first] = copy->indices[first + 1];
        copy->indices[first + 1] = swapped;
    }
    myr_vertex_animation_desc frames = {work->frame_count,
                                        work->seconds > 0 ? (float)(work->frame_count / work->seconds) : 1,
                                        &moving->positions->x, &moving->normals->x};
    box bounds = EMPTY_BOX;
    if (!model_add_frames(&work->baked, placed.mesh, &frames, &bounds, error))
        return false;
    work->bounds = box_union(work->bounds, transform_box(&placed.transform, bounds));
    return ARRAY_PUSH(work->baked.placements, placed, error);
}

// `copies` has each source mesh's new index plus one.
static bool add_still_part(clip_baker *work, placement placed, uint32_t *copies, myr_error *error)
{
    if (!copies[placed.mesh]) {
        if (!copy_mesh_into(&work->baked, work->source->meshes.items[placed.mesh], error))
            return false;
        copies[placed.mesh] = (uint32_t)work->baked.meshes.count;
    }
    placed.mesh = copies[placed.mesh] - 1;
    return ARRAY_PUSH(work->baked.placements, placed, error);
}

static bool add_parts(clip_baker *work, myr_error *error)
{
    uint32_t *copies;
    bool added = ALLOCATE(copies, work->source->meshes.count, error);
    for (uint32_t i = 0, next = 0; added && i < work->source->placements.count; i++)
        added = next < work->parts.count && work->parts.items[next].placement_index == i
                    ? add_moving_part(work, &work->parts.items[next++], error)
                    : add_still_part(work, work->source->placements.items[i], copies, error);
    free(copies);
    return added;
}

#define EXCHANGE(a, b, member)                                                                                         \
    do {                                                                                                               \
        model held = {.member = (a)->member};                                                                          \
        (a)->member = (b)->member;                                                                                     \
        (b)->member = held.member;                                                                                     \
    } while (0)

// The source keeps its materials, images and cameras, and its lamps stay at rest.
static void adopt_baked(model *source, model *baked)
{
    EXCHANGE(source, baked, meshes);
    EXCHANGE(source, baked, placements);
    EXCHANGE(source, baked, deformables);
    EXCHANGE(source, baked, deltas);
    EXCHANGE(source, baked, deformation_boxes);
    source->moving_nodes.count = source->attachments.count = source->clips.count = source->tracks.count = 0;
    source->key_numbers.count = source->deformers.count = source->joints.count = source->weights.count = 0;
    source->influences.count = 0;
    for (size_t i = 0; i < source->lamps.count; i++)
        source->lamps.items[i].node = NO_INDEX;
}

static bool bake_model(model *source, const myr_animation_bake_desc *desc, box *bounds, myr_error *error)
{
    clip_baker work = {source, model_animation(source), .bounds = EMPTY_BOX};
    if (!choose_clip(&work.tables, desc->clip_name, desc->clip, &work.clip, error))
        return false;
    work.seconds = animation_seconds(&work.tables, work.clip);
    work.frame_count = (uint32_t)CLAMP(round(work.seconds * desc->frames_per_second), 1, UINT32_MAX);
    bool baked = ALLOCATE(work.nodes, work.tables.node_count, error) &&
                 ALLOCATE(work.weights, work.tables.weight_count, error) && list_parts(&work, error);
    if (baked)
        bake_frames(&work);
    baked = baked && add_parts(&work, error);
    if (baked)
        adopt_baked(source, &work.baked);
    *bounds = work.bounds;
    for (size_t i = 0; i < work.parts.count; i++) {
        free(work.parts.items[i].positions);
        free(work.parts.items[i].normals);
    }
    free(work.parts.items);
    free(work.weights);
    free(work.nodes);
    model_free(&work.baked);
    return baked;
}

myr_model myr_scene_load_baked_model(myr_scene *scene, const char *path, const myr_animation_bake_desc *bake,
                                     myr_error *error)
{
    const myr_animation_bake_desc desc = bake ? *bake : myr_animation_bake_default_desc();
    model source;
    box bounds;
    if (path_has_extension(path, ".myr"))
        error_set(error, MYR_ERROR_UNSUPPORTED, "%s: a pack cannot be baked; give the model that it was built from",
                  path);
    else if (check_between("the frame rate", desc.frames_per_second, 0.01, 1000, error) &&
             scene_import_model(scene, path, &source, error)) {
        if (bake_model(&source, &desc, &bounds, error))
            return scene_add_moving_model(scene, &source, path, bounds, error);
        model_free(&source);
        error_prefix(error, "%s", path);
    }
    return (myr_model){0};
}
