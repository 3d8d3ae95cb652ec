#include "pack/hints.h"

#include "import/deformable.h"

#include <xxhash.h>

static vec4 random_direction(uint32_t number)
{
    uint32_t seed = XXH32(&number, sizeof number, 0);
    double parts[4], squared = 1e-12;
    for (int i = 0; i < 4; i++) {
        parts[i] = random_unit(&seed) - 0.5;
        squared += parts[i] * parts[i];
    }
    double scale = 1 / sqrt(squared);
    return (vec4){(float)(parts[0] * scale), (float)(parts[1] * scale), (float)(parts[2] * scale),
                  (float)(parts[3] * scale)};
}

static void add_scaled(vec4 *sum, vec4 term, float factor)
{
    *sum =
        (vec4){sum->x + term.x * factor, sum->y + term.y * factor, sum->z + term.z * factor, sum->w + term.w * factor};
}

// A product of quaternions, which keeps the length of `v` whatever its direction.
static vec4 turn_by(vec4 q, vec3 v)
{
    return (vec4){q.w * v.x + q.y * v.z - q.z * v.y, q.w * v.y + q.z * v.x - q.x * v.z,
                  q.w * v.z + q.x * v.y - q.y * v.x, -q.x * v.x - q.y * v.y - q.z * v.z};
}

static void add_joints(const animation *motion, const deformable_mesh *shape, motion_hint *hints)
{
    size_t sets = shape->influence_sets;
    for (size_t v = 0; sets > 0 && v < shape->vertex_count; v++) {
        const vertex_influences *row = motion->influences + shape->first_influence + v * sets;
        hints[v].route = XXH32(row, sets * sizeof *row, 0);
        for (uint32_t i = 0; i < 4 * sets; i++)
            if (influence_weight(row, i) > 0)
                add_scaled(&hints[v].joints, random_direction(influence_joint(row, i)), influence_weight(row, i));
    }
}

static void add_morphs(const animation *motion, const deformable_mesh *shape, motion_hint *hints)
{
    // Targets may add up, but frames come one at a time: twice their root mean square stands for the largest.
    float share = shape->frames_per_second > 0 ? MIN(2 / sqrtf((float)shape->target_count), 1) : 1;
    for (uint32_t t = 0; t < shape->target_count; t++) {
        const vertex_delta *deltas = motion->deltas + shape->first_delta + (size_t)t * shape->vertex_count;
        vec4 direction = random_direction(t);
        for (size_t v = 0; v < shape->vertex_count; v++) {
            hints[v].route = XXH32(&deltas[v].position, sizeof(vec3), hints[v].route);
            add_scaled(&hints[v].morphs, turn_by(direction, deltas[v].position), share);
        }
    }
}

bool hints_create(const model *source, uint32_t mesh_index, motion_hint **hints, myr_error *error)
{
    animation motion = model_animation(source);
    const deformable_mesh *shape = find_deformable(&motion, mesh_index);
    *hints = NULL;
    if (!shape)
        return true;
    if (!ALLOCATE(*hints, shape->vertex_count, error))
        return false;
    add_joints(&motion, shape, *hints);
    add_morphs(&motion, shape, *hints);
    return true;
}
