// Where an emitter's particles are born, and how far they go.
#include "pack/cut.h"
#include "scene/state.h"

enum { MAX_TRIANGLES = 1 << 19 };
enum { FAR_OUT = 64 }; // times a model's size, from its origin

myr_transform emitter_axes(const myr_emitter_desc *desc)
{
    dvec3 axis = dvec3_normalize(dvec3_load(desc->direction));
    const double origin[3] = {0}, pivot[3] = {axis.x == 0 && axis.z == 0 ? 1 : axis.z, 0, -axis.x};
    myr_transform turned = myr_transform_make(origin, (double[]){0, 1, 0}, desc->turn, 1);
    myr_transform tilted = myr_transform_make(origin, pivot, acos(CLAMP(axis.y, -1, 1)) / RADIANS_PER_DEGREE, 1);
    return transform_multiply(&tilted, &turned);
}

dvec3 emitter_position(const scene_emitter *emitter)
{
    const double *extent = emitter->desc.extent;
    myr_transform axes = emitter_axes(&emitter->desc);
    dvec3 origin = emitter->mesh_origin, scaled = {origin.x * extent[0], origin.y * extent[1], origin.z * extent[2]};
    return dvec3_add(dvec3_load(emitter->desc.position), transform_point(&axes, scaled));
}

typedef struct gathering {
    scene_emitter *emitter;
    const pack *source;
    const myr_transform *transform;
} gathering;

static bool has_too_many(const scene_emitter *emitter)
{
    return emitter->triangles.count > MAX_TRIANGLES;
}

static bool gather_cluster(void *context, const cluster *member, myr_error *error)
{
    const gathering *walk = context;
    const uint32_t *words = cluster_corners(member);
    const vec3 *positions = cluster_positions(member);
    bool mirrors = transform_determinant(walk->transform) < 0;
    for (uint32_t i = 0; i < CLUSTER_TRIANGLES(member->counts); i++) {
        emitting_triangle added = {0};
        for (int corner = 0; corner < 3; corner++) {
            dvec3 place = transform_point(walk->transform, dvec3_from(positions[words[i] >> 8 * corner & 255]));
            added.corners[mirrors ? 2 - corner : corner] = vec3_from(dvec3_sub(place, walk->emitter->mesh_origin));
        }
        if (!ARRAY_PUSH(walk->emitter->triangles, added, error))
            return false;
    }
    return !has_too_many(walk->emitter);
}

// `coarseness` is the error as a share of each mesh's size. Having too many triangles stops it, and is no failure.
static bool gather_model(gathering *walk, double coarseness, myr_error *error)
{
    cut_walker walker = {gather_cluster, walk, UINT32_MAX};
    bool goes_on = true;
    walk->emitter->triangles.count = 0;
    for (uint32_t i = 0; goes_on && i < walk->source->placement_count; i++) {
        const placement *placed = &walk->source->placements[i];
        const pack_mesh *tree = &walk->source->meshes[placed->mesh];
        walk->transform = &placed->transform;
        goes_on = tree->triangle_count == 0 ||
                  walk_cut(&walker, walk->source, placed->mesh, coarseness * vec3_length(tree->extent), error);
    }
    cut_walker_free(&walker);
    return goes_on || has_too_many(walk->emitter);
}

static bool share_out_area(scene_emitter *emitter, myr_error *error)
{
    emitting_triangle *first = emitter->triangles.items;
    double area = 0;
    for (size_t i = 0; i < emitter->triangles.count; i++) {
        const vec3 *corners = first[i].corners;
        area += dvec3_length(
            dvec3_cross(dvec3_from(vec3_sub(corners[1], corners[0])), dvec3_from(vec3_sub(corners[2], corners[0]))));
        first[i].share_so_far = (float)area;
    }
    for (size_t i = 0; i < emitter->triangles.count && area > 0; i++)
        first[i].share_so_far /= (float)area;
    return area > 0 || FAIL(error, MYR_ERROR_ARGUMENT, "the emitter's model has no surface");
}

bool gather_emitting_triangles(const myr_scene *scene, scene_emitter *emitter, myr_error *error)
{
    if (!scene_check_model(scene, emitter->desc.model, error))
        return false;
    emitter->shape_bounds = info_bounds(&scene->models.items[emitter->desc.model.id - 1].info);
    if (scene->count_only)
        return true;
    dvec3 middle = box_center(emitter->shape_bounds);
    if (!emitter->desc.parent.id && dvec3_length(middle) > FAR_OUT * box_diagonal(emitter->shape_bounds))
        emitter->mesh_origin = middle;
    gathering walk = {emitter, scene->packs.items[emitter->desc.model.id - 1]};
    bool ok = gather_model(&walk, 0, error);
    for (int shift = 12; ok && shift >= 0 && has_too_many(emitter); shift -= 2)
        ok = gather_model(&walk, ldexp(1, -shift), error);
    if (ok && has_too_many(emitter))
        return FAIL(error, MYR_ERROR_LIMIT,
                    "the emitter's model has over %d triangles at its coarsest; give it a hierarchy", MAX_TRIANGLES);
    return ok && share_out_area(emitter, error);
}

// Around the flights from the origin under gravity and drag. Particles that live for ever are followed for a second.
static box flight_bounds(const myr_emitter_desc *desc, const myr_transform *axes)
{
    enum { MOMENTS = 32 };
    bool any_way = desc->shape == MYR_EMIT_SPHERE || desc->shape == MYR_EMIT_MESH;
    double spread = (any_way ? 180 : desc->spread) * RADIANS_PER_DEGREE, side = sin(fmin(spread, M_PI / 2));
    double fast = desc->speed[1], dt = (desc->lifetime[1] > 0 ? desc->lifetime[1] : 1) / MOMENTS;
    box launch = {{-side * fast, fmin(cos(spread) * fast, cos(spread) * desc->speed[0]), -side * fast},
                  {side * fast, fast, side * fast}};
    launch = transform_box(axes, launch);
    box reach = {0};
    for (int end = 0; end < 2; end++) {
        dvec3 place = {0}, velocity = end ? launch.max : launch.min, wind = dvec3_load(desc->wind);
        for (int moment = 0; moment < MOMENTS; moment++) {
            velocity = dvec3_add(velocity, dvec3_scale(dvec3_load(desc->gravity), dt));
            velocity = dvec3_add(wind, dvec3_scale(dvec3_sub(velocity, wind), exp(-desc->drag * dt)));
            reach = box_include(reach, place = dvec3_add(place, dvec3_scale(velocity, dt)));
        }
    }
    return box_widen(reach, desc->size_in_pixels ? 0 : desc->size[1]);
}

static box emitter_bounds(const scene_particles *particles, const scene_emitter *emitter)
{
    const myr_emitter_desc *desc = &emitter->desc;
    const scene_emitter *parent = find_emitter(particles, desc->parent);
    dvec3 position = dvec3_load(desc->position);
    box places = parent ? emitter_bounds(particles, parent) : (box){position, position};
    for (uint32_t i = 0; i < desc->path_count; i++)
        places = box_include(places, dvec3_add(position, dvec3_load(desc->path[i] + 1)));
    myr_transform axes = emitter_axes(desc);
    myr_transform sized = transform_compose((dvec3){0}, (double[]){0, 0, 0, 1}, dvec3_load(desc->extent));
    sized = transform_multiply(&axes, &sized);
    if (desc->shape != MYR_EMIT_POINT || desc->life)
        places = box_sum(places, transform_box(&sized, emitter->shape_bounds));
    box all = box_sum(places, flight_bounds(desc, &axes));
    for (const myr_collider *floor = desc->colliders; floor < desc->colliders + desc->collider_count; floor++)
        if (floor->radius == 0 && floor->normal[0] == 0 && floor->normal[1] > 0 && floor->normal[2] == 0)
            all.min.y = CLAMP(floor->position[1], all.min.y, all.max.y);
    return all;
}

box particle_bounds(const scene_particles *particles)
{
    box bounds = EMPTY_BOX;
    for (size_t i = 0; i < particles->emitters.count; i++)
        bounds = box_union(bounds, emitter_bounds(particles, &particles->emitters.items[i]));
    return bounds;
}
