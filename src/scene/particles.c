// Adding, changing and removing emitters.
#include "scene/state.h"

static void free_emitter(scene_emitter *emitter)
{
    free(emitter->life);
    free(emitter->triangles.items);
    free(emitter->fired.items);
}

void scene_particles_free(scene_particles *particles)
{
    for (size_t i = 0; i < particles->emitters.count; i++)
        free_emitter(&particles->emitters.items[i]);
    free(particles->emitters.items);
}

myr_emitter_desc myr_emitter_default_desc(void)
{
    return (myr_emitter_desc){.steps_per_second = 60,
                              .direction = {0, 1, 0},
                              .extent = {1, 1, 1},
                              .noise_size = 1,
                              .bounce = 0.5,
                              .flipbook = {1, 1},
                              .size = {0.1, 0.1},
                              .aspect = 1,
                              .color = {1, 1, 1},
                              .alpha = 1,
                              .tint = {1, 1, 1},
                              .shadowed = true,
                              .fogged = true,
                              .sorted = true};
}

static int compare_handles(const void *handle, const void *emitter)
{
    uint32_t wanted = ((const myr_emitter *)handle)->id, found = ((const scene_emitter *)emitter)->handle.id;
    return (wanted > found) - (wanted < found);
}

scene_emitter *find_emitter(const scene_particles *particles, myr_emitter handle)
{
    if (particles->emitters.count == 0)
        return NULL;
    return bsearch(&handle, particles->emitters.items, particles->emitters.count, sizeof(scene_emitter),
                   compare_handles);
}

static scene_emitter *need_emitter(const scene_particles *particles, myr_emitter handle, myr_error *error)
{
    scene_emitter *found = find_emitter(particles, handle);
    if (!found)
        error_set(error, MYR_ERROR_ARGUMENT, "the emitter was removed, or is not of this scene");
    return found;
}

static const scene_emitter *root_emitter(const scene_particles *particles, const scene_emitter *emitter)
{
    while (emitter->desc.parent.id)
        emitter = find_emitter(particles, emitter->desc.parent);
    return emitter;
}

double emitter_steps(const scene_emitter *emitter, double seconds)
{
    double steps = (seconds - emitter->added_at + emitter->desc.prewarm) * emitter->desc.steps_per_second;
    return fabs(steps - round(steps)) < 1e-6 ? round(steps) : steps;
}

static double trail_slots(const scene_particles *particles, const scene_emitter *trail, const scene_emitter *parent)
{
    double seconds = trail->window / root_emitter(particles, trail)->desc.steps_per_second;
    double parent_lifetime = parent->desc.lifetime[1];
    return ceil(trail->desc.rate * (isinf(seconds) && parent_lifetime > 0 ? parent_lifetime : seconds)) + 1;
}

static double root_slots(const scene_emitter *root)
{
    const myr_emitter_desc *desc = &root->desc;
    if (desc->life)
        return desc->life->particle_count;
    double seconds = (root->window + 1) / desc->steps_per_second, slots = (double)desc->count;
    if (desc->rate > 0)
        slots += ceil(desc->rate * (desc->stop > 0 ? fmin(seconds, desc->stop - desc->start) : seconds)) + 1;
    for (const myr_burst *burst = desc->bursts; burst < desc->bursts + desc->burst_count; burst++)
        slots += burst->count * (burst->interval > 0 && burst->count ? floor(seconds / burst->interval) + 1 : 1);
    return fmax(slots, 1); // a ring is never without a slot
}

// Windows add up from children to parents, and slots multiply from parents to children.
static void measure_emitters(scene_particles *particles)
{
    scene_emitter *emitters = particles->emitters.items;
    for (size_t i = 0; i < particles->emitters.count; i++)
        emitters[i].window = 0;
    for (size_t i = particles->emitters.count; i-- > 0;) {
        scene_emitter *it = &emitters[i], *parent = find_emitter(particles, it->desc.parent);
        double steps = it->desc.lifetime[1] * root_emitter(particles, it)->desc.steps_per_second;
        // A particle is born within a step, and shown until the end of the one in which it dies.
        it->window += it->desc.lifetime[1] > 0 ? ceil(steps) + 2 : INFINITY;
        if (parent)
            parent->window = fmax(parent->window, it->window);
    }
    for (size_t i = 0; i < particles->emitters.count; i++) {
        scene_emitter *it = &emitters[i], *parent = find_emitter(particles, it->desc.parent);
        it->slots_per_parent = !parent                           ? 1
                               : it->desc.trigger == MYR_ON_LIFE ? trail_slots(particles, it, parent)
                                                                 : (double)it->desc.count;
        it->slots = parent ? it->slots_per_parent * parent->slots : root_slots(it);
    }
}

double particle_slots(const scene_particles *particles)
{
    double sum = 0;
    for (size_t i = 0; i < particles->emitters.count; i++)
        sum += particles->emitters.items[i].slots;
    return sum;
}

bool check_particle_count(double count, myr_error *error)
{
    if (isinf(count))
        return FAIL(error, MYR_ERROR_LIMIT,
                    "particles that are born without end need a lifetime, as do their children");
    return count <= MYR_MAX_PARTICLES ||
           FAIL(error, MYR_ERROR_LIMIT, "%.0f particles would need %.0f MiB; an emitter holds at most %d", count,
                ceil(count * BYTES_PER_PARTICLE / (1 << 20)), MYR_MAX_PARTICLES);
}

// With `extra` more particles of its root.
static bool check_family(const scene_particles *particles, const scene_emitter *member, double extra, myr_error *error)
{
    const scene_emitter *root = root_emitter(particles, member);
    for (const scene_emitter *other = root; other < particles->emitters.items + particles->emitters.count; other++)
        if (root_emitter(particles, other) == root &&
            !check_particle_count(other->slots + (extra > 0 ? other->slots / root->slots * extra : 0), error))
            return false;
    return true;
}

static bool check_parent(const scene_particles *particles, myr_emitter handle, myr_error *error)
{
    enum { MAX_GENERATIONS = 4 };
    for (int generations = 1; handle.id; generations++) {
        const scene_emitter *parent = need_emitter(particles, handle, error);
        if (!parent)
            return FAIL_IN(error, "parent");
        if (parent->life)
            return FAIL(error, MYR_ERROR_ARGUMENT, "Particle Life can have no sub-emitters");
        if (generations == MAX_GENERATIONS)
            return FAIL(error, MYR_ERROR_LIMIT, "sub-emitters nest at most %d deep", MAX_GENERATIONS - 1);
        handle = parent->desc.parent;
    }
    return true;
}

static bool describe(scene_particles *particles, scene_emitter *emitter, const myr_emitter_desc *desc, myr_error *error)
{
    emitter->desc = *desc;
    emitter->desc.life = emitter->life;
    measure_emitters(particles);
    return check_family(particles, emitter, 0, error);
}

static bool take_texture(myr_scene *scene, scene_emitter *emitter, myr_error *error)
{
    emitter->texture = emitter->desc.texture;
    return emitter->texture.id ? check_texture(scene, emitter->texture, "sprite", error)
                               : sprite_texture(scene, emitter->desc.sprite, &emitter->texture, error);
}

static void drop_last_emitter(scene_particles *particles)
{
    free_emitter(&particles->emitters.items[--particles->emitters.count]);
    particles->last_id--;
    measure_emitters(particles);
}

myr_emitter list_emitter(scene_particles *particles, const myr_emitter_desc *desc, myr_error *error)
{
    if (particles->emitters.count == MYR_MAX_EMITTERS) {
        error_set(error, MYR_ERROR_LIMIT, "a scene holds at most %d emitters", MYR_MAX_EMITTERS);
        return (myr_emitter){0};
    }
    scene_emitter fresh = {.handle = {particles->last_id + 1}, .shape_bounds = {{-1, -1, -1}, {1, 1, 1}}};
    if (!check_emitter(desc, error) || !check_parent(particles, desc->parent, error) ||
        !ARRAY_PUSH(particles->emitters, fresh, error))
        return (myr_emitter){0};
    particles->last_id++;
    scene_emitter *added = &particles->emitters.items[particles->emitters.count - 1];
    if (desc->life && ALLOCATE(added->life, 1, error))
        memcpy(added->life, desc->life, sizeof *added->life); // with its padding, for same_world
    if ((!desc->life || added->life) && describe(particles, added, desc, error))
        return added->handle;
    drop_last_emitter(particles);
    return (myr_emitter){0};
}

myr_emitter myr_scene_add_emitter(myr_scene *scene, const myr_emitter_desc *desc, myr_error *error)
{
    scene_emitter *added = find_emitter(&scene->particles, list_emitter(&scene->particles, desc, error));
    if (!added)
        return (myr_emitter){0};
    added->added_at = scene->seconds;
    if (take_texture(scene, added, error) &&
        (desc->shape != MYR_EMIT_MESH || gather_emitting_triangles(scene, added, error))) {
        added->anchor = emitter_position(added);
        return added->handle;
    }
    drop_last_emitter(&scene->particles);
    return (myr_emitter){0};
}

static bool same_world(const myr_life_rules *a, const myr_life_rules *b)
{
    return a && b ? memcmp((const char *)a, (const char *)b, sizeof *a) == 0 : a == b;
}

static const char *fixed_part_changed(const myr_emitter_desc *old, const myr_emitter_desc *desc)
{
    if (old->prewarm != desc->prewarm || old->steps_per_second != desc->steps_per_second)
        return "an emitter's clock";
    if (old->count != desc->count)
        return "an emitter's count";
    if (old->model.id != desc->model.id || (old->shape == MYR_EMIT_MESH) != (desc->shape == MYR_EMIT_MESH))
        return "an emitter's model";
    if (old->parent.id != desc->parent.id || old->trigger != desc->trigger)
        return "an emitter's parent or trigger";
    if (!same_world(old->life, desc->life))
        return "an emitter's world of Particle Life";
    if (old->parent.id && (old->rate != desc->rate || old->lifetime[1] != desc->lifetime[1]))
        return "a sub-emitter's rate or lifetime";
    return NULL;
}

bool myr_scene_set_emitter(myr_scene *scene, myr_emitter emitter, const myr_emitter_desc *desc, myr_error *error)
{
    scene_emitter *found = need_emitter(&scene->particles, emitter, error);
    if (!found || !check_emitter(desc, error))
        return false;
    const char *fixed = fixed_part_changed(&found->desc, desc);
    if (fixed)
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s cannot change; add another emitter", fixed);
    scene_emitter before = *found;
    if (describe(&scene->particles, found, desc, error) && take_texture(scene, found, error))
        return true;
    *found = before;
    measure_emitters(&scene->particles);
    return false;
}

bool myr_scene_get_emitter(const myr_scene *scene, myr_emitter emitter, myr_emitter_desc *desc, myr_error *error)
{
    const scene_emitter *found = need_emitter(&scene->particles, emitter, error);
    if (found)
        *desc = found->desc;
    return found != NULL;
}

bool myr_scene_remove_emitter(myr_scene *scene, myr_emitter emitter, myr_error *error)
{
    if (!need_emitter(&scene->particles, emitter, error))
        return false;
    scene_particles *particles = &scene->particles;
    size_t count = particles->emitters.count;
    particles->emitters.count = 0;
    for (scene_emitter *other = particles->emitters.items; count > 0; other++, count--)
        if (other->handle.id == emitter.id || (other->desc.parent.id && !find_emitter(particles, other->desc.parent)))
            free_emitter(other);
        else
            memmove(&particles->emitters.items[particles->emitters.count++], other, sizeof *other);
    measure_emitters(particles);
    return true;
}

myr_emitter myr_scene_emitter_at(const myr_scene *scene, uint32_t index)
{
    return index < scene->particles.emitters.count ? scene->particles.emitters.items[index].handle : (myr_emitter){0};
}

// At most so many of its fired particles hold slots at that step.
static double fired_and_alive(const scene_emitter *emitter, int64_t step)
{
    const fired_burst *fired = emitter->fired.items;
    double sum = 0;
    for (size_t i = emitter->fired.count; i-- > 0 && (double)(step - fired[i].step) < emitter->window;)
        sum += fired[i].step <= step ? fired[i].count : 0;
    return sum;
}

bool myr_scene_fire_burst(myr_scene *scene, myr_emitter emitter, uint32_t count, myr_error *error)
{
    scene_emitter *found = need_emitter(&scene->particles, emitter, error);
    if (!found)
        return false;
    if (found->desc.parent.id || found->life)
        return FAIL(error, MYR_ERROR_ARGUMENT, "sub-emitters and Particle Life fire no bursts");
    fired_burst burst = {(int64_t)CLAMP(ceil(emitter_steps(found, scene->seconds)), -1, 1e18) + 1, count};
    if (!check_family(&scene->particles, found, fired_and_alive(found, burst.step) + count, error))
        return false;
    // After going back in time, a burst replaces those that were to come.
    for (; found->fired.count && found->fired.items[found->fired.count - 1].step > burst.step; found->fired.count--)
        found->rewrites++;
    return ARRAY_PUSH(found->fired, burst, error);
}
