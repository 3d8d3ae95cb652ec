// A particle's state, and where it is at the moment of the picture. Include gpu/buffers.glsl and base/maths.glsl first.
#extension GL_EXT_buffer_reference : require
#include "life/layout.h"
#include "particles/layout.h"

layout(constant_id = 0) const uint PARTICLES = 0;
#define WITH(feature) ((PARTICLES & (feature)) != 0)

PARAMETERS(particle_pass);
layout(binding = 2, scalar) restrict readonly buffer Emitter
{
    emitter_values emitter;
};

layout(buffer_reference, buffer_reference_align = 16) restrict buffer Quad
{
    uvec4 words;
};

layout(buffer_reference, buffer_reference_align = 4) restrict readonly buffer Word
{
    uint bits;
};

#define QUAD_AT(address, index) Quad((address) + uint64_t(index) * 16).words
#define WORD_AT(address, index) Word((address) + uint64_t(index) * 4).bits

struct particle {
    vec3 position;
    float age;
    vec3 velocity;
    uint tag;
};

particle load_particle(uint64_t places, uint64_t motions, uint slot)
{
    vec4 place = uintBitsToFloat(QUAD_AT(places, slot));
    uvec4 motion = QUAD_AT(motions, slot);
    return particle(place.xyz, place.w, uintBitsToFloat(motion.xyz), motion.w);
}

// Particle Life keeps its motion in `motions` and its tags in `places`.
particle load_life_particle(uint slot)
{
    bool is_deep = emitter.shape != 0;
    vec4 plane = uintBitsToFloat(QUAD_AT(parameters.motions, is_deep ? 2 * slot : slot));
    vec4 depth = is_deep ? uintBitsToFloat(QUAD_AT(parameters.motions, is_deep ? 2 * slot + 1 : slot)) : vec4(0);
    mat3 axes = mat3(emitter.axes[0], emitter.axes[1], emitter.axes[2]);
    return particle(parameters.to + axes * (vec3(plane.xy, depth.x) * emitter.extent), parameters.first_age,
                    axes * (vec3(plane.zw, depth.y) * emitter.extent) * emitter.inherit,
                    WORD_AT(parameters.places, slot));
}

particle load_own_particle(uint slot)
{
    return WITH(PARTICLES_LIFE) ? load_life_particle(slot) : load_particle(parameters.places, parameters.motions, slot);
}

uint particle_id(particle it)
{
    return WITH(PARTICLES_LIFE) ? it.tag >> LIFE_SPECIES_BITS : it.tag & TAG_ID;
}

uint slot_at(uint index)
{
    uint slot = parameters.first + index;
    return slot < parameters.capacity ? slot : slot - parameters.capacity;
}

// What a particle draws at random stays the same, so it is worked out from its id and not stored.
const uint DRAW_LIFETIME = 0, DRAW_SIZE = 1, DRAW_TINT = 2, DRAW_ROTATION = 3, DRAW_SPIN = 4, DRAW_FRAME = 5,
           DRAW_SPEED = 6, DRAW_PLACE = 7, DRAW_HEADING = 10, DRAW_ROUNDING = 12;

float random_share(uint seed, uint id, uint draw)
{
    return float(hash(hash(id ^ seed) + draw * 0x9e3779b9u) >> 8) / (1 << 24);
}

float own_share(particle it, uint draw)
{
    return random_share(emitter.own.seed, particle_id(it), draw);
}

// Exact where the range's ends are equal, and the same in every kernel.
float within_range(vec2 range, float share)
{
    precise float value = range.x + (range.y - range.x) * share;
    return value;
}

float lifetime_of(particle_lifetimes rule, particle it)
{
    return within_range(rule.steps, random_share(rule.seed, it.tag & TAG_ID, DRAW_LIFETIME));
}

float own_lifetime(particle it)
{
    return WITH(PARTICLES_MORTAL) ? lifetime_of(emitter.own, it) : FOR_EVER;
}

bool was_killed(particle_lifetimes rule, particle it)
{
    return rule.dies_on_collision != 0 && (it.tag & TAG_HAS_HIT) != 0;
}

// How far a point is outside a collider, and which way.
float clearance(stored_collider collider, vec3 point, out vec3 normal)
{
    vec3 apart = point - collider.position;
    normal = collider.radius > 0 && apart != vec3(0) ? unit(apart) : collider.normal;
    return dot(apart, normal) - collider.radius;
}

// Takes it back to the picture's moment, along the straight line of its last step. False if it is not alive then.
bool rewind(inout particle it)
{
    it.age -= emitter.lag;
    it.position -= it.velocity * (emitter.lag * emitter.dt);
    vec3 normal;
    for (uint i = 0; WITH(PARTICLES_COLLIDE) && emitter.lag > 0 && i < emitter.collider_count; i++) {
        float gap = clearance(emitter.colliders[i], it.position, normal);
        it.position -= normal * min(2 * gap, 0.0);
    }
    return it.age >= 0 && it.age < own_lifetime(it) && !(WITH(PARTICLES_COLLIDE) && was_killed(emitter.own, it));
}
