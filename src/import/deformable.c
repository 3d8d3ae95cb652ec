#include "import/deformable.h"

#include "import/bounds.h"

#include <xxhash.h>

uint32_t influence_joint(const vertex_influences *sets, uint32_t influence)
{
    return sets[influence / 4].joints[influence / 2 % 2] >> influence % 2 * 16 & 0xffff;
}

float influence_weight(const vertex_influences *sets, uint32_t influence)
{
    return (float)(sets[influence / 4].weights[influence / 2 % 2] >> influence % 2 * 16 & 0xffff) / UINT16_MAX;
}

typedef struct vertex_key {
    XXH128_hash_t hash; // wide enough to stand for the rows
    uint32_t vertex;
} vertex_key;

static int compare_keys(const void *left, const void *right)
{
    const vertex_key *a = left, *b = right;
    int order = XXH128_cmp(&a->hash, &b->hash);
    return order ? order : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static void hash_more(XXH128_hash_t *hash, const void *data, size_t size)
{
    XXH128_hash_t next = XXH3_128bits_withSeed(data, size, hash->low64);
    *hash = (XXH128_hash_t){next.low64, next.high64 ^ hash->high64};
}

// Fills `firsts` with the first vertex of each source vertex, and counts them.
static bool number_vertices(mesh *target, const vertex_motion *motion, uint32_t *firsts, uint32_t *count,
                            myr_error *error)
{
    size_t vertices = target->vertex_count, sets = motion->influence_sets;
    vertex_key *keys;
    if (!ALLOCATE(target->source_vertices, vertices, error) || !ALLOCATE(keys, vertices, error))
        return false;
    for (uint32_t v = 0; v < vertices; v++) {
        keys[v] = (vertex_key){XXH3_128bits(&target->positions[v], sizeof(vec3)), v};
        if (sets > 0)
            hash_more(&keys[v].hash, motion->influences + v * sets, sets * sizeof(vertex_influences));
    }
    for (size_t t = 0; t < motion->target_count; t++)
        for (size_t v = 0; v < vertices; v++)
            hash_more(&keys[v].hash, &motion->deltas[t * vertices + v], sizeof(vertex_delta));
    qsort(keys, vertices, sizeof *keys, compare_keys);
    uint32_t *numbers = target->source_vertices;
    for (size_t k = 0, run = 0; k < vertices; k++) {
        run = XXH128_isEqual(keys[k].hash, keys[run].hash) ? run : k;
        numbers[keys[k].vertex] = keys[run].vertex;
    }
    for (uint32_t v = 0; v < vertices; v++)
        if (numbers[v] == v) {
            firsts[*count] = v;
            numbers[v] = (*count)++;
        } else {
            numbers[v] = numbers[numbers[v]];
        }
    free(keys);
    return true;
}

static bool add_box(model *target, box around, myr_error *error)
{
    deformation_box added = {.extent = {-1, -1, -1}};
    if (around.min.x <= around.max.x)
        box_to_floats(around, &added.center, &added.extent);
    return ARRAY_PUSH(target->deformation_boxes, added, error);
}

static bool add_influences(model *target, const vertex_motion *motion, const uint32_t *firsts, deformable_mesh *shape,
                           myr_error *error)
{
    size_t sets = motion->influence_sets;
    for (uint32_t v = 0; sets > 0 && v < shape->vertex_count; v++) {
        const vertex_influences *row = motion->influences + firsts[v] * sets;
        if (!ARRAY_APPEND(target->influences, row, sets, error))
            return false;
        for (uint32_t i = 0; i < 4 * sets; i++)
            shape->joint_count = MAX(shape->joint_count, influence_joint(row, i) + 1);
    }
    box *boxes;
    if (!ALLOCATE(boxes, shape->joint_count, error))
        return false;
    for (uint32_t j = 0; j < shape->joint_count; j++)
        boxes[j] = EMPTY_BOX;
    const vec3 *positions = target->meshes.items[shape->mesh_index].positions;
    for (uint32_t v = 0; v < shape->vertex_count; v++)
        for (uint32_t i = 0; i < 4 * sets; i++) {
            const vertex_influences *row = motion->influences + firsts[v] * sets;
            box *around = &boxes[influence_joint(row, i)];
            if (i == 0 || influence_weight(row, i) > 0)
                *around = box_include(*around, dvec3_from(positions[firsts[v]]));
        }
    bool added = true;
    for (uint32_t j = 0; added && j < shape->joint_count; j++)
        added = add_box(target, boxes[j], error);
    free(boxes);
    return added;
}

static bool add_target(model *target, const vertex_delta *deltas, const uint32_t *firsts, uint32_t count,
                       myr_error *error)
{
    box around = EMPTY_BOX;
    for (uint32_t v = 0; v < count; v++) {
        vertex_delta delta = deltas[firsts[v]];
        if (!vec3_is_finite(delta.position))
            return FAIL(error, MYR_ERROR_FORMAT, "a morph target moves vertex %u by a number that is not finite",
                        firsts[v]);
        if (!ARRAY_PUSH(target->deltas, delta, error))
            return false;
        around = box_include(around, dvec3_from(delta.position));
    }
    return add_box(target, around, error);
}

bool model_add_deformable(model *target, uint32_t mesh_index, const vertex_motion *motion, myr_error *error)
{
    mesh *bent = &target->meshes.items[mesh_index];
    deformable_mesh shape = {.mesh_index = mesh_index,
                             .influence_sets = motion->influence_sets,
                             .first_influence = (uint32_t)target->influences.count,
                             .target_count = motion->target_count,
                             .first_delta = (uint32_t)target->deltas.count,
                             .first_box = (uint32_t)target->deformation_boxes.count,
                             .frames_per_second = motion->frames_per_second};
    uint32_t *firsts;
    bool added = ALLOCATE(firsts, bent->vertex_count, error) &&
                 number_vertices(bent, motion, firsts, &shape.vertex_count, error) &&
                 add_influences(target, motion, firsts, &shape, error);
    for (size_t t = 0; added && t < motion->target_count; t++)
        added = add_target(target, motion->deltas + t * bent->vertex_count, firsts, shape.vertex_count, error);
    free(firsts);
    return added && ARRAY_PUSH(target->deformables, shape, error);
}
