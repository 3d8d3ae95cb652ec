// The joints, weights and morph deltas of a primitive that is kept deformable.
#include "import/gltf_vertices.h"

// Two gigabytes.
enum { MAX_DELTAS = 1 << 27 };

typedef struct weighted_joint {
    uint32_t joint;
    float weight;
} weighted_joint;

// Heaviest first, so that equal vertices get equal rows in whatever order they name their joints.
static void insert_joint(weighted_joint *sorted, uint32_t count, weighted_joint added)
{
    for (; count > 0; count--) {
        weighted_joint before = sorted[count - 1];
        if (before.weight > added.weight || (before.weight == added.weight && before.joint < added.joint))
            break;
        sorted[count] = before;
    }
    sorted[count] = added;
}

static bool read_influences(const vertex_source *source, uint32_t vertex, vertex_influences *row, myr_error *error)
{
    weighted_joint sorted[4 * MAX_INFLUENCE_SETS];
    uint32_t count = 0;
    double total = 0;
    for (size_t i = 0; i < 4 * source->motion->influence_sets && source->joints[i / 4].data; i++) {
        float weight = accessor_float(&source->weights[i / 4], vertex, i % 4);
        float joint = accessor_float(&source->joints[i / 4], vertex, i % 4);
        if (!isfinite(weight))
            return MALFORMED(error, "WEIGHTS_%zu of vertex %u is not finite", i / 4, vertex);
        if (weight <= 0)
            continue;
        if (!(joint >= 0 && joint <= UINT16_MAX))
            return MALFORMED(error, "JOINTS_%zu of vertex %u is out of range", i / 4, vertex);
        insert_joint(sorted, count++, (weighted_joint){(uint32_t)joint, weight});
        total += weight;
    }
    // The heaviest takes up the rounding, so that the sum is exact.
    for (uint32_t i = count, left = UINT16_MAX; i-- > 0;) {
        uint32_t weight = i == 0 ? left : (uint32_t)lrint(sorted[i].weight / total * UINT16_MAX);
        row[i / 4].joints[i / 2 % 2] |= (weight ? sorted[i].joint : 0) << i % 2 * 16;
        row[i / 4].weights[i / 2 % 2] |= weight << i % 2 * 16;
        left -= weight;
    }
    row->weights[0] |= count == 0 ? UINT16_MAX : 0;
    return true;
}

static vec3 delta_of(const accessor *deltas, uint32_t vertex)
{
    // Adding zero turns -0 into 0, which would otherwise part equal vertices.
    return deltas->data ? vec3_add(accessor_vec3(deltas, vertex), (vec3){0}) : (vec3){0};
}

bool vertex_source_read_motion(const vertex_source *source, const uint32_t *selection, uint32_t first,
                               uint32_t vertex_count, myr_error *error)
{
    vertex_motion *motion = source->motion;
    size_t sets = motion->influence_sets, targets = motion->target_count;
    if (sets == 0 && targets == 0)
        return true;
    if (targets > MAX_MORPH_TARGETS)
        return FAIL(error, MYR_ERROR_LIMIT, "it has %zu morph targets, and the limit is %u", targets,
                    MAX_MORPH_TARGETS);
    if (targets * vertex_count > MAX_DELTAS)
        return FAIL(error, MYR_ERROR_LIMIT,
                    "it has %zu morph targets of %u vertices, and the limit of their product is %u", targets,
                    vertex_count, MAX_DELTAS);
    if (!ALLOCATE(motion->influences, sets * vertex_count, error) ||
        !ALLOCATE(motion->deltas, targets * vertex_count, error))
        return false;
    motion->row_count = vertex_count;
    for (uint32_t row = 0; row < vertex_count; row++) {
        uint32_t vertex = selection ? selection[row] : first + row;
        if (sets > 0 && !read_influences(source, vertex, motion->influences + row * sets, error))
            return false;
        for (size_t t = 0; t < targets; t++) {
            const morph_target *target = &source->targets.items[t];
            motion->deltas[t * vertex_count + row] =
                make_vertex_delta(delta_of(&target->positions, vertex), delta_of(&target->normals, vertex));
        }
    }
    return true;
}
