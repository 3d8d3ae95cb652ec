// Adding small sprites straight to the planes.
#define PLANES_BINDING 6
#include "particles/coarse.glsl"
#include "particles/planes.glsl"

// With 4, a quad of invocations draws each of its sprites together, a block of the planes at a time.
layout(constant_id = 1) const uint TEAM = 1;
// Above 0, a group whose particles clump sums the pixels that it meets first in shared memory. Those are the ones that
// all groups would otherwise queue for.
layout(constant_id = 2) const uint CACHED_PIXELS = 0;

layout(constant_id = 3) const bool HOLDS_COARSE_LEVELS = false;

shared uint cached_indices[CACHED_PIXELS + 1], cached_quanta[3][CACHED_PIXELS + 1];

void clear_cache()
{
    for (uint entry = gl_LocalInvocationIndex; entry < CACHED_PIXELS; entry += GROUP_THREADS) {
        cached_indices[entry] = NO_INDEX;
        cached_quanta[0][entry] = cached_quanta[1][entry] = cached_quanta[2][entry] = 0;
    }
    barrier();
}

void flush_cache()
{
    barrier();
    for (uint entry = gl_LocalInvocationIndex; entry < CACHED_PIXELS; entry += GROUP_THREADS)
        if (cached_indices[entry] != NO_INDEX)
            deposit(cached_indices[entry],
                    uvec3(cached_quanta[0][entry], cached_quanta[1][entry], cached_quanta[2][entry]));
}

bool add_to_cache(uint index, uvec3 quanta)
{
    // All of the group's particles together must stay within what one deposit takes.
    if ((quanta.r | quanta.g | quanta.b) * float(parameters.rounds) >= 1u << 23)
        return false;
    uint entry = ((index / 4 * 0x9e3779b9u >> 16) * 4 + index % 4) % max(CACHED_PIXELS, 1);
    uint holder = cached_indices[entry];
    if (holder == NO_INDEX)
        holder = atomicCompSwap(cached_indices[entry], NO_INDEX, index);
    if (holder != NO_INDEX && holder != index)
        return false;
    atomicAdd(cached_quanta[0][entry], quanta.r);
    atomicAdd(cached_quanta[1][entry], quanta.g);
    atomicAdd(cached_quanta[2][entry], quanta.b);
    return true;
}

void splat_pixel(sprite it, uvec2 pixel, float rounding, bool is_crowded)
{
    float surface = WITH(SPRITES_MEET_SURFACES) ? distances[pixel_index(pixel)] : NO_SURFACE;
    vec2 place;
    float coverage = sprite_coverage(it, vec2(picture_place(pixel)) + 0.5, surface, place);
    if (coverage <= 0)
        return;
    vec3 texel;
    if (HOLDS_COARSE_LEVELS && fineness_of(it) <= 2)
        texel = filter_coarse_levels(fineness_of(it), place / 2 + 0.5);
    else
        texel = sprite_texel(it, place).rgb;
    uvec3 quanta = to_quanta(sprite_color(it, place).rgb * texel * coverage, rounding);
    uint index = plane_index(pixel);
    if (quanta != uvec3(0) && !(is_crowded && add_to_cache(index, quanta)))
        deposit(index, quanta);
}

// Particles are in no order on the screen, so neighbours that share a small part of it are a sign that many do.
bool seems_crowded(uvec4 box)
{
    uint cell = pack_box(box >> 4).x;
    return subgroupBallotBitCount(subgroupBallot(subgroupShuffleXor(cell, 1) == cell && box.z > 0)) > 2;
}

// Every invocation takes part; `own_box` is empty if it has nothing to draw.
void splat(sprite own, uvec4 own_box, float own_rounding)
{
    const uint SIDE = TEAM == 4 ? 2 : 1;
    bool is_crowded = CACHED_PIXELS > 0 && seems_crowded(own_box);
    for (uint member = 0; member < TEAM; member++) {
        uint lane = gl_SubgroupInvocationID & ~(TEAM - 1) | member;
        sprite it = TEAM > 1 ? sprite_of_lane(own, lane) : own;
        uvec4 box = TEAM > 1 ? unpack_box(subgroupShuffle(pack_box(own_box), lane)) : own_box;
        float rounding = TEAM > 1 ? subgroupShuffle(own_rounding, lane) : own_rounding;
        // The first pixel of the box that has this invocation's place in a block.
        uvec2 place = uvec2(gl_SubgroupInvocationID, gl_SubgroupInvocationID >> 1) & SIDE - 1;
        uvec2 first = (box.xy & ~(SIDE - 1)) + place;
        for (uvec2 pixel = first; pixel.y < box.w;) {
            if (pixel.x < box.z && all(greaterThanEqual(pixel, box.xy)))
                splat_pixel(it, pixel, rounding, is_crowded);
            pixel = pixel.x - place.x + SIDE < box.z ? uvec2(pixel.x + SIDE, pixel.y) : uvec2(first.x, pixel.y + SIDE);
        }
    }
}
