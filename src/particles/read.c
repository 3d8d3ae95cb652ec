// Reading an emitter's particles back.
#include "compute/layout.h"
#include "particles/emitters.h"
#include "shaders.h"

enum { SLOTS_AT_ONCE = 1 << 20 };

// As `particle` in state.glsl, with the age in seconds.
typedef struct seen_particle {
    vec3 position;
    float age;
    vec3 velocity;
    uint32_t id;
} seen_particle;

static bool fetch_slots(const running_emitter *run, frame_context *context, gpu_buffer *seen, uint32_t first,
                        uint32_t count, myr_error *error)
{
    particle_pass piece = run->pass;
    piece.first_sprite = first;
    piece.count = count;
    gpu_run(context->commands,
            &(gpu_launch){.kernel = {&shader_particle_read_comp,
                                     NULL,
                                     {run->features & (PARTICLES_MORTAL | PARTICLES_COLLIDE | PARTICLES_LIFE)}},
                          .bindings = {[1] = seen, run->values},
                          PARAMETERS(piece),
                          .groups = {DIVIDE_UP(count, GROUP_THREADS), 1, 1}});
    bool ok = gpu_submit(context->commands, error) && gpu_wait(context->commands, error);
    gpu_begin(context->commands);
    return ok;
}

bool emitters_read(const emitter_set *set, frame_context *context, myr_emitter handle, myr_particle *particles,
                   uint64_t capacity, uint64_t *count, myr_error *error)
{
    const running_emitter *run = NULL;
    for (size_t i = 0; i < set->running.count; i++)
        run = set->running.items[i].id == handle.id ? &set->running.items[i] : run;
    *count = 0;
    if (!run)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the renderer's last lit frame did not have the emitter");
    gpu_buffer *buffer = gpu_buffer_create(context->device, MIN(run->pass.count, SLOTS_AT_ONCE) * sizeof(seen_particle),
                                           GPU_MEMORY_HOST, "reading particles", error);
    bool ok = buffer != NULL;
    for (uint32_t first = 0; ok && first < run->pass.count; first += SLOTS_AT_ONCE) {
        uint32_t size = MIN(run->pass.count - first, SLOTS_AT_ONCE);
        ok = fetch_slots(run, context, buffer, first, size, error);
        for (const seen_particle *it = buffer->mapped; ok && size > 0; it++, size--) {
            if (it->age < 0 || (*count)++ >= capacity)
                continue;
            *particles = (myr_particle){.velocity = {it->velocity.x, it->velocity.y, it->velocity.z}, it->age, it->id};
            dvec3_store(particles++->position, dvec3_add(run->anchor, dvec3_from(it->position)));
        }
    }
    gpu_buffer_destroy(context->device, buffer);
    return ok;
}
