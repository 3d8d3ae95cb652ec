// Stepping one slot, by the semi-implicit Euler method.
#include "particles/birth.glsl"
#include "particles/collide.glsl"
#include "particles/forces.glsl"

void fly(inout particle it, float dt, bool is_born, vec3 origin)
{
    vec3 from = it.position, pull = attraction(from);
    if (is_born && emitter.orbit != 0)
        it.velocity +=
            unit(cross(emitter.axes[1], from - origin)) * (emitter.orbit * sqrt(max(dot(pull, origin - from), 0.0)));
    it.velocity += (pull + other_forces(from)) * dt;
    if (emitter.drag > 0)
        it.velocity = mix(emitter.wind, it.velocity, exp(-emitter.drag * dt));
    it.position += it.velocity * dt;
    if (WITH(PARTICLES_COLLIDE))
        collide(it, from);
}

// A particle that dies stays in its slot for that step, for its sub-emitters and for pictures within the step.
particle step_slot(uint index, uint slot)
{
    particle it = particle(vec3(0), NO_PARTICLE, vec3(0), 0);
    if (index < parameters.old_count)
        it = load_own_particle(slot);
    bool needs_store = it.age >= 0 || index >= parameters.old_count;
    if (it.age >= own_lifetime(it) || (WITH(PARTICLES_COLLIDE) && was_killed(emitter.own, it)))
        it.age = NO_PARTICLE;
    it.tag &= ~TAG_FIRST_HIT_NOW;
    it.age += it.age >= 0 ? parameters.steps : 0;

    birth event;
    bool is_born = WITH(PARTICLES_CHILD) ? child_birth(slot, event) : root_birth(index, event);
    if (is_born) {
        it.tag = event.id & TAG_ID;
        it.age = min(floor(event.age * AGE_TICKS), AGE_TICKS - 1) / AGE_TICKS;
        launch(it);
        it.position += event.origin;
        it.velocity += event.velocity * emitter.inherit;
    }
    if (it.age >= 0) {
        uint left = parameters.steps;
        do
            fly(it, emitter.dt * (is_born ? event.age : 1), is_born, event.origin);
        while (--left > 0);
    }
    if (needs_store || is_born) {
        QUAD_AT(parameters.places, slot) = floatBitsToUint(vec4(it.position, it.age));
        QUAD_AT(parameters.motions, slot) = uvec4(floatBitsToUint(it.velocity), it.tag);
    }
    return it;
}
