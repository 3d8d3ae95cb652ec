// A torus knot in the XY plane, carved like a twisted rope.
#include "scene/generate/shapes.h"

enum { STRANDS = 7, TWISTS = 9, BEADS = 150 };

typedef struct knot {
    const recipe *plan;
    mesh *target;
    uint32_t rings, around;
    double laps, lobes;
} knot;

// On the torus of radii 1 and `reach`.
static dvec3 path_point(const knot *rope, double angle, double reach)
{
    double radius = 1 + reach * cos(rope->lobes * angle);
    return (dvec3){radius * sin(rope->laps * angle), radius * cos(rope->laps * angle),
                   reach * sin(rope->lobes * angle)};
}

static bool make_ring(void *context, size_t ring, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const knot *rope = context;
    const double reach = 0.46, thickness = 0.27 - 0.012 * (rope->laps + rope->lobes);
    double along = 2 * M_PI * (double)ring / rope->rings;
    dvec3 center = path_point(rope, along, reach);
    dvec3 outward = dvec3_normalize(dvec3_sub(center, path_point(rope, along, 0)));
    dvec3 tangent = dvec3_sub(path_point(rope, along + 1e-4, reach), center);
    dvec3 sideways = dvec3_normalize(dvec3_cross(tangent, outward));
    uint32_t first = (uint32_t)ring * rope->around, next = (uint32_t)(ring + 1) % rope->rings * rope->around;
    for (uint32_t i = 0; i < rope->around; i++) {
        double angle = 2 * M_PI * i / rope->around, phase = STRANDS * (angle + TWISTS * along);
        double strand = sqrt(0.52 + 0.48 * cos(phase));
        double radius = thickness * (0.74 + strand * (0.26 + 0.014 * sin(BEADS * along - 6 * angle)));
        dvec3 point = advance(advance(center, outward, radius * cos(angle)), sideways, radius * sin(angle));
        rope->target->positions[first + i] =
            vec3_from(dvec3_scale(point, rope->plan->size / 2 / (1 + reach + thickness)));
        dvec3 color =
            mix(dvec3_load(rope->plan->color), (dvec3){0.85, 0.78, 0.62}, smoothstep(0.88, 0.92, cos(phase / STRANDS)));
        rope->target->colors[first + i] = encode_color(dvec3_scale(color, 0.15 + 0.85 * strand));
        uint32_t beside = (i + 1) % rope->around;
        mesh_set_quad(rope->target, first + i, first + i, first + beside, next + beside, next + i);
    }
    return true;
}

bool generate_knot(const recipe *plan, uint32_t threads, mesh *target, myr_error *error)
{
    static const double windings[][2] = {{2, 3}, {2, 5}, {3, 4}, {3, 5}};
    const double *winding = windings[plan->seed % COUNT_OF(windings)];
    knot rope = {.plan = plan, .target = target, .laps = winding[0], .lobes = winding[1]};
    rope.around = (uint32_t)lround(sqrt(plan->triangles / 16.0));
    rope.rings = plan->triangles / 2 / rope.around;
    if (!mesh_allocate(target, rope.rings * rope.around, 2 * rope.rings * rope.around, error) ||
        !parallel_for(threads, rope.rings, make_ring, &rope, error))
        return false;
    mesh_smooth_normals(target);
    return true;
}
