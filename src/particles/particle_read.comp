// Writes a run of slots as they are at the picture's moment, for the host to read.
#version 460
#include "base/maths.glsl"
#include "compute/dispatch.glsl"
#include "gpu/buffers.glsl"

#include "particles/state.glsl"

layout(local_size_x = GROUP_THREADS) in;

WRITE_ARRAY(1, particle, seen);

void main()
{
    uint index = thread_index();
    if (index >= parameters.count)
        return;
    particle it = load_own_particle(slot_at(parameters.first_sprite + index));
    bool is_alive = rewind(it);
    seen[index] = particle(it.position, is_alive ? it.age * emitter.dt : NO_PARTICLE, it.velocity, particle_id(it));
}
