// Steps an emitter's particles, draws them, or both. Small additive sprites are drawn here, and the rest are listed.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "light/lights.glsl"

#include "compute/dispatch.glsl"
#include "compute/tile_boxes.glsl"
#include "particles/state.glsl"
#include "sky/sky.glsl"

layout(local_size_x = GROUP_THREADS) in;

READ_ARRAY(3, float, distances);
layout(binding = 8, scalar) restrict buffer Totals
{
    uint64_t pair_total;
    uint sprite_total;
};
WRITE_ARRAY(9, uvec2, boxes);
WRITE_ARRAY(10, uvec2, keys);

#define SHARES_SPRITES
#include "particles/look.glsl"
#include "particles/step.glsl"

#include "particles/illuminate.glsl"
#include "particles/splat.glsl"

// A sorted emitter has a place in the list for each slot, so that sprites at one depth always keep their order.
void list_sprite(sprite it, uvec4 box, uint index, uint id)
{
    bool is_listed = WITH(PARTICLES_SORTED) ? index < parameters.count : box.z > 0;
    uvec4 listers = subgroupBallot(is_listed);
    if (listers == uvec4(0))
        return;
    uvec2 tiles = tiles_under(box);
    uint pairs = subgroupAdd(tiles.x * tiles.y), first = 0;
    if (subgroupElect()) {
        atomicAdd(pair_total, uint64_t(pairs));
        if (!WITH(PARTICLES_SORTED))
            first = atomicAdd(sprite_total, subgroupBallotBitCount(listers));
    }
    uint place = WITH(PARTICLES_SORTED) ? parameters.first_sprite + parameters.count - 1 - index
                                        : subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(listers);
    if (!is_listed || place >= parameters.sprite_capacity)
        return;
    boxes[place] = pack_box(box);
    // Keys below those of all distances put the unsorted ones on top, in an order that does not change.
    if (parameters.has_keys != 0)
        keys[place] =
            uvec2(WITH(PARTICLES_SORTED) ? floatBitsToUint(it.distance) : hash(id ^ emitter.own.seed) >> 4, place);
    if (box.z > 0)
        SPRITE_AT(place) = it;
}

void draw(particle it, uint index)
{
    sprite made;
    vec3 position;
    float radius;
    bool is_alive = rewind(it);
    uvec4 box = make_sprite(it, made, position, radius) && is_alive && !is_spoiled() ? sprite_box(made) : uvec4(0);
    if (WITH(PARTICLES_LIT) && box.z > 0)
        light_sprite(made, position, radius);
    if (WITH(PARTICLES_FOGGED) && box.z > 0)
        made.color.rgb *= clearness_to(position);
    bool is_direct = !WITH(PARTICLES_SORTED) && 2 * max(made.half_size.x, made.half_size.y) <= DIRECT_SIDE;
    list_sprite(made, is_direct ? uvec4(0) : box, index, particle_id(it));
    if (!WITH(PARTICLES_SORTED))
        splat(made, is_direct ? box : uvec4(0), own_share(it, DRAW_ROUNDING));
}

void main()
{
    bool draws = WITH(PARTICLES_DRAW) && (parameters.work & PARTICLES_DRAW) != 0;
    if (CACHED_PIXELS > 0)
        clear_cache();
    if (HOLDS_COARSE_LEVELS && draws)
        load_coarse_levels();
    for (uint round = 0; round < parameters.rounds; round++) {
        uint index = (group_index() * parameters.rounds + round) * GROUP_THREADS + gl_LocalInvocationIndex;
        particle it = particle(vec3(0), NO_PARTICLE, vec3(0), 0);
        if (index < parameters.count) {
            if (WITH(PARTICLES_STEP) && (parameters.work & PARTICLES_STEP) != 0)
                it = step_slot(index, slot_at(index));
            else
                it = load_own_particle(slot_at(index));
        }
        if (draws)
            draw(it, index);
    }
    if (CACHED_PIXELS > 0)
        flush_cache();
}
