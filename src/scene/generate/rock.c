// A boulder: a ball cut by random planes, then weathered.
#include "scene/generate/noise.h"
#include "scene/generate/shapes.h"

enum { FACETS = 22 };

typedef struct rock {
    const recipe *plan;
    mesh *target;
    dvec3 facets[FACETS]; // normal over distance
    dvec3 stretch;
} rock;

static void shape_vertex(const void *context, mesh *target, uint32_t vertex, dvec3 on_cube)
{
    const rock *stone = context;
    dvec3 angles = dvec3_scale(on_cube, M_PI / 4);
    dvec3 direction = dvec3_normalize((dvec3){tan(angles.x), tan(angles.y), tan(angles.z)});
    double powers = 0; // a 32-norm is a maximum with rounded edges
    for (int i = 0; i < FACETS; i++) {
        double reach = MAX(dvec3_dot(direction, stone->facets[i]), 0.0);
        for (int squaring = 0; squaring < 5; squaring++)
            reach *= reach;
        powers += reach;
    }
    dvec3 point = dvec3_scale(direction, pow(powers + 1, -1.0 / 32));
    uint32_t seed = stone->plan->seed * 64;
    double bumps = fractal_noise(seed, dvec3_scale(point, 2.5), 7, 0.56);
    double crack = smoothstep(0.07, 0, fabs(fractal_noise(seed + 16, dvec3_scale(point, 1.3), 4, 0.45)));
    point = dvec3_scale(point, (1 + 0.05 * bumps - 0.018 * crack) * stone->plan->size / 2);
    target->positions[vertex] = vec3_from(multiply(point, stone->stretch));
    // Kept here until the vertex is painted.
    target->colors[vertex] = (uint32_t)(1000 * (1 + 0.22 * bumps) * (1 - 0.55 * crack));
}

enum { VERTICES_PER_JOB = 4096 };

static bool paint_vertices(void *context, size_t job, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const rock *stone = context;
    mesh *target = stone->target;
    uint32_t seed = stone->plan->seed * 64 + 32;
    for (size_t i = job * VERTICES_PER_JOB; i < MIN((job + 1) * VERTICES_PER_JOB, (size_t)target->vertex_count); i++) {
        dvec3 point = dvec3_scale(dvec3_from(target->positions[i]), 2 / stone->plan->size);
        double patches = fractal_noise(seed, dvec3_scale(point, 3), 5, 0.7);
        dvec3 color = dvec3_load(stone->plan->color);
        color = mix(color, (dvec3){color.x * 1.15, color.y * 0.9, color.z * 0.65}, smoothstep(0, -1, patches));
        double moss = smoothstep(0.9, 1.2, target->normals[i].y + 0.45 * patches);
        color = mix(color, (dvec3){0.13, 0.18, 0.035}, 0.85 * moss);
        double shade = target->colors[i] / 1000.0 * (0.5 + 0.5 * smoothstep(-0.45, 0.3, point.y));
        target->colors[i] = encode_color(dvec3_scale(color, shade));
    }
    return true;
}

bool generate_rock(const recipe *plan, uint32_t threads, mesh *target, myr_error *error)
{
    rock stone = {.plan = plan, .target = target};
    uint32_t state = random_stream(plan->seed, 0);
    for (int i = 0; i < FACETS; i++) {
        dvec3 normal = random_direction(&state);
        stone.facets[i] = dvec3_scale(normal, 1 / random_between(&state, 0.62, 0.9));
    }
    stone.stretch.x = 1.1;
    stone.stretch.y = random_between(&state, 0.65, 0.9);
    stone.stretch.z = random_between(&state, 0.8, 1.05);
    return mesh_from_cube(target, plan->triangles, shape_vertex, &stone, threads, error) &&
           parallel_for(threads, DIVIDE_UP(target->vertex_count, VERTICES_PER_JOB), paint_vertices, &stone, error);
}
