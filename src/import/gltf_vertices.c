#include "import/gltf_vertices.h"

#include "import/pieces.h"

#include <stdio.h>

enum { MIN_PARALLEL_VERTICES = 1 << 16 };

static bool open_draco(vertex_source *source, myr_error *error)
{
    uint32_t view;
    char cause[256];
    if (!gltf_need_index(source->draco_json, "bufferView", source->document->views.count, &view, error))
        return false;
    bytes data = source->document->view_data[view].data;
    source->draco = draco_decode(data.data, data.size, cause, sizeof cause);
    return source->draco || MALFORMED(error, "the data is damaged: %s", cause);
}

static bool open_draco_attribute(const vertex_source *source, const dom_value *attributes, const char *name,
                                 uint32_t id, accessor_shape shape, accessor *result, myr_error *error)
{
    uint32_t index, components = draco_component_count(source->draco, id);
    *result = (accessor){.stride = components * sizeof(float),
                         .count = draco_vertex_count(source->draco),
                         .components = components,
                         .type = COMPONENT_FLOAT};
    if (!gltf_need_index(attributes, name, source->document->accessors.count, &index, error) ||
        !accessor_check_shape(result, shape, error) || !ALLOCATE(result->owned, result->count * result->stride, error))
        return false;
    result->data = result->owned;
    bool normalized = dom_is(dom_get(gltf_item(source->document->accessors, index), "normalized"), DOM_TRUE);
    return draco_copy_attribute(source->draco, id, normalized, (float *)result->owned) ||
           MALFORMED(error, "the data is damaged");
}

// Positions are opened first, and set the count for the others.
static bool open_attribute(vertex_source *source, const char *name, uint32_t min_components, uint32_t max_components,
                           accessor *result, myr_error *error)
{
    const dom_value *attributes = dom_get(source->primitive->json, "attributes");
    accessor_shape shape = {min_components, max_components, source->positions.count};
    uint32_t id;
    if (!gltf_get_index(dom_get(source->draco_json, "attributes"), name, NO_INDEX, &id, error))
        return false;
    if (id == NO_INDEX)
        return accessor_open(source->document, attributes, name, shape, result, error);
    return open_draco_attribute(source, attributes, name, id, shape, result, error) ||
           FAIL_IN(error, "Draco attribute %s", name);
}

static bool open_set(vertex_source *source, const char *kind, uint32_t set, uint32_t components, accessor *result,
                     myr_error *error)
{
    char name[32];
    snprintf(name, sizeof name, "%s_%u", kind, set);
    return open_attribute(source, name, components, components, result, error);
}

// The first set is kept for textures that are set later, but may be faulty as long as the file's own do not use it.
static bool open_used_uvs(vertex_source *source, myr_error *error)
{
    for (uint32_t set = 0; set < UV_SET_COUNT; set++) {
        bool is_used = source->primitive->uv_sets >> set & 1;
        if ((!is_used && set > 0) || open_set(source, "TEXCOORD", set, 2, &source->uvs[set], error))
            continue;
        if (is_used)
            return false;
        free(source->uvs[set].owned);
        source->uvs[set] = (accessor){0};
    }
    return true;
}

static bool open_skinning(vertex_source *source, myr_error *error)
{
    const gltf_shape *shape = source->primitive->shape;
    for (uint32_t set = 0; set < (shape->pose ? MAX_INFLUENCE_SETS : shape->influence_sets); set++) {
        if (!open_set(source, "JOINTS", set, 4, &source->joints[set], error) ||
            !open_set(source, "WEIGHTS", set, 4, &source->weights[set], error))
            return false;
        if (!source->joints[set].data != !source->weights[set].data)
            return MALFORMED(error, "JOINTS_%u and WEIGHTS_%u must come together", set, set);
    }
    return true;
}

static bool open_morph_targets(vertex_source *source, myr_error *error)
{
    gltf_list targets;
    if (!gltf_get_list(source->primitive->json, "targets", &targets, error))
        return false;
    accessor_shape shape = {3, 3, source->positions.count};
    uint32_t kept = source->primitive->shape->target_count;
    for (uint32_t i = 0; i < (kept > 0 ? kept : targets.count); i++) {
        const dom_value *weight = dom_at(source->primitive->shape->weights, i);
        if (weight && !dom_is(weight, DOM_NUMBER))
            return MALFORMED(error, "its weights must be numbers");
        morph_target blank = {.weight = (float)dom_number(weight)};
        if (kept == 0 && blank.weight == 0)
            continue;
        if (!ARRAY_PUSH(source->targets, blank, error))
            return false;
        morph_target *target = &source->targets.items[source->targets.count - 1];
        if (!accessor_open(source->document, gltf_item(targets, i), "POSITION", shape, &target->positions, error) ||
            !accessor_open(source->document, gltf_item(targets, i), "NORMAL", shape, &target->normals, error))
            return FAIL_IN(error, "targets[%u]", i);
    }
    return true;
}

bool vertex_source_open(vertex_source *source, const gltf *document, const gltf_primitive *primitive, myr_error *error)
{
    *source = (vertex_source){.document = document,
                              .primitive = primitive,
                              .draco_json = gltf_extension(primitive->json, "KHR_draco_mesh_compression")};
    if (source->draco_json && !open_draco(source, error))
        return FAIL_IN(error, "Draco compression");
    return open_attribute(source, "POSITION", 3, 3, &source->positions, error) &&
           open_attribute(source, "NORMAL", 3, 3, &source->normals, error) &&
           open_attribute(source, "COLOR_0", 3, 4, &source->colors, error) && open_used_uvs(source, error) &&
           open_skinning(source, error) && open_morph_targets(source, error);
}

void vertex_source_close(vertex_source *source)
{
    free(source->positions.owned);
    free(source->normals.owned);
    free(source->colors.owned);
    for (int set = 0; set < UV_SET_COUNT; set++)
        free(source->uvs[set].owned);
    for (uint32_t set = 0; set < MAX_INFLUENCE_SETS; set++) {
        free(source->joints[set].owned);
        free(source->weights[set].owned);
    }
    for (size_t i = 0; i < source->targets.count; i++) {
        free(source->targets.items[i].positions.owned);
        free(source->targets.items[i].normals.owned);
    }
    free(source->targets.items);
    draco_destroy(source->draco);
}

static void morph(const vertex_source *source, uint32_t vertex, vec3 *position, vec3 *normal)
{
    for (size_t i = 0; source->primitive->shape->target_count == 0 && i < source->targets.count; i++) {
        const morph_target *target = &source->targets.items[i];
        if (target->positions.data)
            *position = vec3_add(*position, vec3_scale(accessor_vec3(&target->positions, vertex), target->weight));
        if (target->normals.data)
            *normal = vec3_add(*normal, vec3_scale(accessor_vec3(&target->normals, vertex), target->weight));
    }
}

static void add_scaled(myr_transform *sum, const myr_transform *term, double factor)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum->rows[row][column] += term->rows[row][column] * factor;
}

// The inverse transpose, up to a positive factor.
static dvec3 transform_normal(const myr_transform *transform, dvec3 normal)
{
    dvec3 x = dvec3_load(transform->rows[0]), y = dvec3_load(transform->rows[1]), z = dvec3_load(transform->rows[2]);
    dvec3 turned = {dvec3_dot(dvec3_cross(y, z), normal), dvec3_dot(dvec3_cross(z, x), normal),
                    dvec3_dot(dvec3_cross(x, y), normal)};
    return dvec3_scale(dvec3_normalize(turned), copysign(1, transform_determinant(transform)));
}

static bool skin(const vertex_source *source, uint32_t vertex, vec3 *position, vec3 *normal, myr_error *error)
{
    const skin_pose *pose = source->primitive->shape->pose;
    myr_transform blend = {0};
    double total = 0;
    for (size_t i = 0; i < MAX_INFLUENCE_SETS * 4 && source->joints[i / 4].data; i++) {
        float weight = accessor_float(&source->weights[i / 4], vertex, i % 4);
        float joint = accessor_float(&source->joints[i / 4], vertex, i % 4);
        if (weight == 0)
            continue;
        if (!(joint >= 0 && joint < (float)pose->joint_count))
            return MALFORMED(error, "JOINTS_%zu of vertex %u is not among the skin's %u joints", i / 4, vertex,
                             pose->joint_count);
        add_scaled(&blend, &pose->joints[(size_t)joint], weight);
        total += weight;
    }
    if (total == 0)
        add_scaled(&blend, &pose->joints[0], total = 1);
    *position = vec3_from(dvec3_scale(transform_point(&blend, dvec3_from(*position)), 1 / total));
    *normal = vec3_from(transform_normal(&blend, dvec3_from(*normal)));
    return true;
}

static bool fail_not_finite(const char *name, uint32_t vertex, myr_error *error)
{
    return MALFORMED(error, "%s of vertex %u is not finite", name, vertex);
}

static bool read_color(const vertex_source *source, uint32_t vertex, uint32_t *color, myr_error *error)
{
    *color = 0;
    for (uint32_t i = 0; i < 4; i++) {
        float value = i < source->colors.components ? accessor_float(&source->colors, vertex, i) : 1;
        if (!isfinite(value))
            return fail_not_finite("COLOR_0", vertex, error);
        long step = lrintf(CLAMP(value, 0, 1) * (i < 3 ? SRGB_TABLE_STEPS : 255));
        *color |= (uint32_t)(i < 3 ? source->document->srgb_table[step] : step) << (8 * i);
    }
    return true;
}

static bool read_vertex(const vertex_source *source, uint32_t vertex, mesh *target, size_t slot, myr_error *error)
{
    vec3 position = accessor_vec3(&source->positions, vertex);
    vec3 normal = source->normals.data ? accessor_vec3(&source->normals, vertex) : (vec3){0};
    morph(source, vertex, &position, &normal);
    if (source->primitive->shape->pose && !skin(source, vertex, &position, &normal, error))
        return false;
    if (!vec3_is_finite(position) || !vec3_is_finite(normal))
        return fail_not_finite(vec3_is_finite(position) ? "NORMAL" : "POSITION", vertex, error);
    target->positions[slot] = position;
    target->normals[slot] = vec3_normalize(normal);
    for (int set = 0; set < UV_SET_COUNT; set++) {
        if (!target->uvs[set])
            continue;
        vec2 uv = {accessor_float(&source->uvs[set], vertex, 0), accessor_float(&source->uvs[set], vertex, 1)};
        if ((!isfinite(uv.x) || !isfinite(uv.y)) && source->primitive->uv_sets >> set & 1)
            return fail_not_finite(set ? "TEXCOORD_1" : "TEXCOORD_0", vertex, error);
        target->uvs[set][slot] = uv;
    }
    return !target->colors || read_color(source, vertex, &target->colors[slot], error);
}

typedef struct vertex_work {
    const vertex_source *source;
    const uint32_t *selection;
    uint32_t first;
    mesh *target;
} vertex_work;

static bool read_vertex_run(void *context, size_t begin, size_t end, myr_error *error)
{
    const vertex_work *work = context;
    for (size_t slot = begin; slot < end; slot++) {
        uint32_t vertex = work->selection ? work->selection[slot] : work->first + (uint32_t)slot;
        if (!read_vertex(work->source, vertex, work->target, slot, error))
            return false;
    }
    return true;
}

bool vertex_source_read(const vertex_source *source, const uint32_t *selection, uint32_t first, mesh *target,
                        uint32_t threads, myr_error *error)
{
    size_t count = target->vertex_count;
    if (!ALLOCATE_BIG(target->positions, count, error) || !ALLOCATE_BIG(target->normals, count, error) ||
        (source->colors.data && !ALLOCATE_BIG(target->colors, count, error)))
        return false;
    for (int set = 0; set < UV_SET_COUNT; set++)
        if (source->uvs[set].data && !ALLOCATE_BIG(target->uvs[set], count, error))
            return false;
    vertex_work work = {source, selection, first, target};
    return parallel_ranges(count < MIN_PARALLEL_VERTICES ? 1 : threads, count, read_vertex_run, &work, error) &&
           vertex_source_read_motion(source, selection, first, target->vertex_count, error);
}
