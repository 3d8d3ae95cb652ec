// Keeping the running emitters in step with the scene's.
#include "particles/emitters.h"

#include "geometry/depth_views.h"

static void stop_emitter(running_emitter *run, myr_device *device)
{
    gpu_buffer *buffers[] = {run->slots[PLACES], run->slots[MOTIONS], run->values, run->triangles, run->collision_maps};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_destroy(device, buffers[i]);
    myr_life_destroy(run->life);
    free(run->plan.cohorts.items);
}

void emitters_free(emitter_set *set, myr_device *device)
{
    for (size_t i = 0; i < set->running.count; i++)
        stop_emitter(&set->running.items[i], device);
    free(set->running.items);
    *set = (emitter_set){0};
}

// Emitters keep their order, and new ones come last.
static bool match_scene(emitter_set *set, myr_device *device, const scene_particles *particles, myr_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->running.count; i++)
        if (kept < particles->emitters.count && particles->emitters.items[kept].handle.id == set->running.items[i].id)
            memmove(&set->running.items[kept++], &set->running.items[i], sizeof(running_emitter));
        else
            stop_emitter(&set->running.items[i], device);
    set->running.count = kept;
    if (!ARRAY_RESERVE(set->running, particles->emitters.count, error))
        return false;
    set->hides = false;
    for (size_t i = 0; i < particles->emitters.count; i++) {
        const scene_emitter *source = &particles->emitters.items[i];
        const scene_emitter *parent = find_emitter(particles, source->desc.parent);
        running_emitter *run = &set->running.items[i];
        if (i >= kept)
            set->running.items[set->running.count++] = (running_emitter){source->handle.id, .plan.step = -1};
        run->source = source;
        run->parent = parent ? &set->running.items[parent - particles->emitters.items] : NULL;
        run->root = parent ? run->parent->root : run;
        run->anchor = parent ? run->root->anchor : source->anchor;
        if (!run->multiple)
            run->multiple = parent ? (uint32_t)fmin(run->parent->multiple * source->slots_per_parent, UINT32_MAX) : 1;
        set->hides |= source->desc.blend != MYR_BLEND_ADDITIVE;
    }
    return true;
}

static bool check_memory(const emitter_set *set, myr_device *device, const scene_particles *particles, myr_error *error)
{
    enum { BYTES_TO_SORT = SPRITE_BYTES + 64 };
    const myr_device_info *info = myr_device_get_info(device);
    double count = particle_slots(particles), sorted = 0;
    for (const running_emitter *run = set->running.items; run < set->running.items + set->running.count; run++)
        sorted += run->features & PARTICLES_SORTED ? run->source->slots : 0;
    double size = count * BYTES_PER_PARTICLE + sorted * BYTES_TO_SORT;
    if (size > (double)info->memory)
        return FAIL(error, MYR_ERROR_MEMORY, "%.0f particles would need %.0f MiB, and %s has %.0f MiB", count,
                    ceil(size / (1 << 20)), info->name, (double)(info->memory >> 20));
    uint64_t most_sorted = gpu_get_traits(device)->max_bound_bytes / sizeof(uvec2);
    return sorted <= (double)most_sorted ||
           FAIL(error, MYR_ERROR_LIMIT, "%.0f sorted particles would need %.0f MiB; %s sorts at most %llu", sorted,
                ceil(size / (1 << 20)), info->name, (unsigned long long)most_sorted);
}

static bool upload_triangles(running_emitter *run, frame_context *context, myr_error *error)
{
    uint64_t size = run->source->triangles.count * sizeof(emitting_triangle);
    if (run->triangles || size == 0)
        return true;
    if (!gpu_buffer_reserve(context->device, &run->triangles, size, GPU_MEMORY_DEVICE, "an emitter's mesh", error))
        return false;
    gpu_write(context->commands, run->triangles, 0, run->source->triangles.items, size);
    return true;
}

// Depth from the six sides of a cube, and not the camera's, so that particles behave the same from every viewpoint.
static bool draw_collision_maps(running_emitter *run, frame_context *context, const drawable_scene *scene,
                                bool interactive, myr_error *error)
{
    enum { SIDES = 6, TEXELS = COLLISION_MAP_SIDE * COLLISION_MAP_SIDE };
    dvec3 center = emitter_position(run->root->source);
    double reach = run->source->desc.scene_collision;
    if (!(run->features & PARTICLES_SCENE_DEPTH) ||
        (run->maps_revision == scene->revision && run->maps_reach == reach &&
         dvec3_length(dvec3_sub(center, run->maps_center)) == 0))
        return true;
    depth_view views[SIDES];
    for (int side = 0; side < SIDES; side++) {
        views[side] = (depth_view){.camera.ortho_height = 2 * reach,
                                   .far = 2 * reach,
                                   .offset = (uint64_t)side * TEXELS,
                                   .side = COLLISION_MAP_SIDE,
                                   .lod_error = 0.25F};
        myr_camera *camera = &views[side].camera;
        dvec3_store(camera->target, center);
        dvec3_store(camera->eye, center);
        camera->eye[side / 2] += side % 2 ? reach : -reach;
        camera->up[(side / 2 + 1) % 3] = 1;
    }
    bool coarse;
    if (!gpu_buffer_reserve(context->device, &run->collision_maps, sizeof(float) * SIDES * TEXELS, GPU_MEMORY_DEVICE,
                            "what particles collide with", error) ||
        !draw_depth_views(context, run->collision_maps, views, SIDES, interactive, &coarse, error))
        return false;
    run->maps_center = center;
    run->maps_reach = reach;
    run->maps_revision = coarse ? 0 : scene->revision;
    return true;
}

// Particle Life cannot step backwards, so going back in time starts it again.
static bool start_life(running_emitter *run, myr_device *device, double seconds, myr_error *error)
{
    if (!run->source->life ||
        (run->life && (double)run->plan.step <= fmax(ceil(emitter_steps(run->source, seconds)), 0)))
        return true;
    myr_life_destroy(run->life);
    run->plan.step = 0;
    return (run->life = myr_life_create(device, run->source->life, NULL, error)) != NULL;
}

static bool prepare_emitter(running_emitter *run, frame_context *context, const drawable_scene *scene,
                            const myr_frame_desc *desc, particle_setting setting, myr_error *error)
{
    const uint32_t beyond_hardware = PARTICLES_SORTED | PARTICLES_LIT | PARTICLES_FOGGED | SPRITES_FLIP;
    double steps = emitter_steps(run->root->source, scene->seconds);
    run->lag = ceil(steps) - steps;
    run->uses_hardware = desc->raster == MYR_RASTER_HARDWARE && !(run->features & beyond_hardware);
    if (run->uses_hardware)
        run->features &= ~PARTICLES_STEP;
    return start_life(run, context->device, scene->seconds, error) && upload_triangles(run, context, error) &&
           draw_collision_maps(run, context, scene, desc->interactive, error) &&
           upload_emitter(run, context, scene, desc, setting, error);
}

bool emitters_update(emitter_set *set, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                     particle_setting setting, myr_error *error)
{
    // The steps that a failed frame had counted may never have run.
    if (set->has_unfinished_steps)
        emitters_free(set, context->device);
    if (!match_scene(set, context->device, scene->particles, error))
        return false;
    running_emitter *first = set->running.items, *end = first + set->running.count;
    for (running_emitter *run = first; run < end; run++)
        run->features = emitter_features(set, run, scene, setting);
    if (!check_memory(set, context->device, scene->particles, error))
        return false;
    set->has_unfinished_steps = true;
    for (running_emitter *run = first; run < end; run++)
        if (!prepare_emitter(run, context, scene, desc, setting, error))
            return false;
    for (running_emitter *run = first; run < end; run++)
        if (!run->parent && !advance_family(set, run, context, scene, error))
            return false;
    return true;
}

bool emitters_step(emitter_set *set, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                   myr_error *error)
{
    // The air decides which kernel steps an emitter, and another might round otherwise.
    particle_setting setting = {.has_air = scene->sky->has_sky || scene->sky->has_fog};
    if (!emitters_update(set, context, scene, desc, setting, error))
        return false;
    context->frame.stage = PARTICLE_STAGE;
    for (running_emitter *run = set->running.items; run < set->running.items + set->running.count; run++) {
        if (run->pass.count > 0 && run->pass.work & PARTICLES_STEP) {
            graph_pass pass = emitter_pass(run, context, PARTICLES_STEP);
            graph_add(&context->frame, &pass);
        }
        run->pass.work = 0;
    }
    if (!run_declared_passes(context, error))
        return false;
    set->has_unfinished_steps = false;
    return true;
}

double emitters_memory_of_scene(const drawable_scene *scene)
{
    const scene_particles *particles = scene->particles;
    double seconds = 0;
    for (size_t i = 0; scene->cell_count > 0 && i < particles->emitters.count; i++) {
        const scene_emitter *source = &particles->emitters.items[i], *root = source;
        while (root->desc.parent.id)
            root = find_emitter(particles, root->desc.parent);
        if (source->desc.scene_collision > 0 && !source->life)
            seconds = fmax(seconds, (root->window + 2) / root->desc.steps_per_second);
    }
    return seconds;
}
