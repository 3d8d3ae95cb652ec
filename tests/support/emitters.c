#include "support/emitters.h"

#include "support/test.h"

myr_emitter stage_emit(stage *set, const myr_emitter_desc *desc)
{
    myr_error error;
    myr_emitter added = myr_scene_add_emitter(set->scene, desc, &error);
    assert_ok(added.id);
    return added;
}

void stage_draw_at(stage *set, double seconds)
{
    myr_error error;
    assert_ok(myr_scene_set_time(set->scene, seconds, &error));
    stage_draw(set);
}

uint64_t count_alive(stage *set, myr_emitter emitter)
{
    myr_error error;
    uint64_t count;
    assert_ok(myr_renderer_read_particles(set->renderer, emitter, NULL, 0, &count, &error));
    return count;
}

census take_census(stage *set, myr_emitter emitter)
{
    myr_error error;
    census all = {.count = count_alive(set, emitter)};
    assert_ok(ALLOCATE(all.particles, all.count, &error) &&
              myr_renderer_read_particles(set->renderer, emitter, all.particles, all.count, &all.count, &error));
    return all;
}

const myr_particle *particle_with_id(census all, uint32_t id)
{
    for (uint64_t i = 0; i < all.count; i++)
        if (all.particles[i].id == id)
            return &all.particles[i];
    return NULL;
}
