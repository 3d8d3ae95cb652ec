// Draws one segment of one tile's sprites. Each subgroup works alone on its own pixels: its invocations test a sprite
// each against those, and then all shade the ones that passed.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#include "geometry/screen.glsl"

#include "compute/dispatch.glsl"
#include "particles/segments.glsl"

layout(local_size_x = GROUP_THREADS) in;
layout(constant_id = 0) const uint SPRITES = 0;
layout(constant_id = 1) const bool IS_ORDERED = false;
// Otherwise every tile tries every sprite, and `starts` holds the totals.
layout(constant_id = 2) const bool IS_BINNED = true;
#define WITH(feature) ((SPRITES & (feature)) != 0)

READ_ARRAY(4, uvec2, pairs);
READ_ARRAY(5, uvec2, boxes);
WRITE_ARRAY(8, uvec4, segments);

#define PLANES_BINDING 6
#define SHARES_SPRITES
#include "particles/planes.glsl"
#include "particles/sprite.glsl"

// Its tile and its first pair. False if it has none to draw.
bool find_segment(uint number, out uint tile, out uint first)
{
    uint boundary = (number - parameters.tile_count) * SEGMENT_PAIRS;
    bool is_later = number >= parameters.tile_count;
    if (is_later && boundary >= starts[parameters.tile_count])
        return false;
    tile = is_later ? pairs[boundary].x : number;
    first = starts[tile];
    if (is_later)
        first += (boundary - first + SEGMENT_PAIRS - 1) / SEGMENT_PAIRS * SEGMENT_PAIRS;
    return first < starts[tile + 1] && segment_number(tile, first) == number;
}

// Morton's order keeps the pixels of a subgroup of any size close together.
uvec2 place_in_tile(uint index)
{
    uvec2 bits = uvec2(index, index >> 1) & 0x55;
    bits = (bits | bits >> 1) & 0x33;
    return (bits | bits >> 2) & 15;
}

void main()
{
    uint tile = group_index(), first = 0;
    if (is_spoiled() || (IS_BINNED && !find_segment(group_index(), tile, first)))
        return;
    uint end =
        IS_BINNED ? min(first + SEGMENT_PAIRS, starts[tile + 1]) : min(starts[TOTAL_ITEMS], parameters.sprite_capacity);
    uvec2 pixel = uvec2(tile % parameters.columns, tile / parameters.columns) * TILE_BIN_SIDE +
                  place_in_tile(gl_LocalInvocationIndex);
    uvec2 low = subgroupMin(pixel), high = subgroupMax(pixel);
    bool is_inside = needs_work(pixel);
    float surface = WITH(SPRITES_MEET_SURFACES) && is_inside ? distances[pixel_index(pixel)] : NO_SURFACE;
    float farthest = subgroupMax(surface), rounding = pixel_noise(pixel, 0);
    vec2 point = vec2(picture_place(pixel)) + 0.5;

    sprite_stack stack = sprite_stack(vec3(0), 1, vec2(0));
    u64vec3 quanta = u64vec3(0);
    for (; first < end && subgroupAny(is_inside && stack.uncovered > UNSEEN); first += gl_SubgroupSize) {
        uint pair = first + gl_SubgroupInvocationID,
             item = IS_BINNED ? pairs[min(pair, end - 1)].y : min(pair, end - 1);
        uvec4 box = unpack_box(boxes[item]);
        bool touches = pair < end && all(lessThanEqual(box.xy, high)) && all(greaterThan(box.zw, low));
        sprite own;
        if (touches)
            own = SPRITE_AT(item);
        uvec4 ballot = subgroupBallot(touches && own.distance < farthest);
        for (uint word = 0; word * 32 < gl_SubgroupSize; word++)
            for (uint lanes = ballot[word]; lanes != 0; lanes &= lanes - 1) {
                sprite it = sprite_of_lane(own, (word * 32 + findLSB(lanes)) % gl_SubgroupSize);
                vec2 place;
                float coverage = sprite_coverage(it, point, surface, place);
                vec4 light = vec4(0);
                if (coverage > 0)
                    light = sprite_color(it, place) * sprite_texel(it, place) * coverage;
                float in_air = WITH(SPRITES_IN_AIR) && (it.image & IMAGE_IN_AIR) != 0 ? light.a : 0;
                if (IS_ORDERED)
                    put_behind(stack, sprite_stack(light.rgb, 1 - light.a, vec2(in_air, in_air * it.distance)));
                else
                    quanta += to_quanta(light.rgb, fract(rounding + it.center.x * 64));
            }
    }
    if (IS_ORDERED)
        segments[segment_texel(group_index(), pixel)] = pack_stack(stack);
    else if (is_inside && quanta != u64vec3(0))
        deposit(plane_index(pixel), uvec3(min(quanta, u64vec3(BRIGHTEST * QUANTA))));
}
