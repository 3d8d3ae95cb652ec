// Gathers each pixel's sprites into one layer, and lays that over the picture.
#version 460
#include "light/lights.glsl"

#include "particles/segments.glsl"
#include "sky/sky.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint LAYER = 0;
layout(constant_id = 1) const uint SHOW = SHOW_FINAL;
#define IS(flag) ((LAYER & (flag)) != 0)

READ_ARRAY(8, uvec4, segments);
UPDATE_ARRAY(9, uvec2, radiance);
UPDATE_ARRAY(10, uint, layer); // radiance for a still's later samples, or a temporal frame's `unrest`
READ_ARRAY(11, uvec4, totals);
layout(binding = 1, scalar) buffer SpoilableCounters
{
    geometry_counters spoilable;
};

#define PLANES_BINDING 6
#include "particles/planes.glsl"

layout(buffer_reference, buffer_reference_align = 4) restrict buffer LastLight
{
    uint halves;
};

layout(buffer_reference, buffer_reference_align = 16) restrict writeonly buffer Report
{
    uvec4 words;
};

// Tells the host how much room the sprites needed, and spoils the sample if they did not have it.
bool lists_had_room(bool reports)
{
    uvec4 needed = totals[0];
    bool fits = needed[TOTAL_ITEMS] <= parameters.sprite_capacity && needed[TOTAL_PAIRS] <= parameters.pair_capacity &&
                needed[TOTAL_PAIRS + 1] == 0;
    if (reports)
        Report(parameters.report).words = needed;
    if (reports && !fits)
        spoilable.spoiled = 1;
    return fits;
}

vec4 gather(uvec2 pixel, out uint sprite_count)
{
    sprite_stack stack = sprite_stack(IS(LAYER_HAS_PLANES) ? withdraw(plane_index(pixel)) : vec3(0), 1, vec2(0));
    uint tile = pixel.y / TILE_BIN_SIDE * parameters.columns + pixel.x / TILE_BIN_SIDE;
    uint first = IS(LAYER_HAS_BINS) ? starts[tile] : 0, end = IS(LAYER_HAS_BINS) ? starts[tile + 1] : 0;
    sprite_count = end - first;
    for (; IS(LAYER_IS_ORDERED) && first < end && stack.uncovered > UNSEEN; first += SEGMENT_PAIRS)
        put_behind(stack, unpack_stack(segments[segment_texel(segment_number(tile, first), pixel)]));
    if (SKY != 0 && stack.in_air.x > 0)
        stack.light += air_before(pixel, stack.in_air.y / stack.in_air.x).glow * (stack.in_air.x * lights.exposure);
    return vec4(stack.light, 1 - stack.uncovered);
}

bool is_at_edge(uvec2 pixel)
{
    float nearest = NO_SURFACE, farthest = 0;
    for (int i = 0; i < 4; i++) {
        ivec2 other = clamp(ivec2(pixel) + ivec2(i & 1, i >> 1) * 2 - 1, ivec2(0), ivec2(view.width, view.height) - 1);
        nearest = min(nearest, distances[pixel_index(other)]);
        farthest = max(farthest, distances[pixel_index(other)]);
    }
    return farthest > 1.1 * nearest;
}

// Sprites have no motion vectors, so a pixel forgets its past as far as they have changed it since the last frame.
// Along a silhouette they change with every sample, and there the past is what keeps the edge smooth.
float unrest(uvec2 pixel, vec4 own)
{
    uvec2 place = picture_place(pixel);
    LastLight last = LastLight(parameters.last_light + 4 * uint64_t(place.y * view.picture_width + place.x));
    vec2 now = vec2(min(brightest(own.rgb), BRIGHTEST), own.a), before = unpackHalf2x16(last.halves);
    if (now == vec2(0) && before == vec2(0))
        return 0;
    last.halves = packHalf2x16(now);
    float behind = brightest(unpack_radiance(radiance[pixel_index(pixel)]).rgb);
    float change = abs(now.x - before.x - (now.y - before.y) * behind) / (max(now.x, before.x) + behind + 0.01);
    return smoothstep(0.02, 0.2, change) * (is_at_edge(pixel) ? smoothstep(0.5, 0.9, change) : 1);
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel) || !(IS(LAYER_IS_RECALLED) || lists_had_room(pixel == uvec2(0))))
        return;
    uint index = pixel_index(pixel), sprite_count = 0;
    vec4 own = IS(LAYER_IS_RECALLED) ? unpack_radiance(uvec2(layer[2 * index], layer[2 * index + 1]))
                                     : gather(pixel, sprite_count);
    if (IS(LAYER_IS_KEPT)) {
        layer[2 * index] = pack_radiance(own).x;
        layer[2 * index + 1] = pack_radiance(own).y;
    }
    if (IS(LAYER_IS_TRACKED) && all(lessThan(pixel - parameters.kept_first, parameters.kept_size)))
        layer[index] = floatBitsToUint(unrest(pixel, own));
    else if (IS(LAYER_IS_TRACKED))
        layer[index] = 0;
    if (SHOW == SHOW_PARTICLE_TILES)
        own = sprite_count > 0 ? vec4(heat_color(log2(1 + sprite_count) / 12), 1) : vec4(0);
    if (own == vec4(0) && SHOW == SHOW_FINAL)
        return;
    vec4 result = SHOW == SHOW_FINAL ? own + (1 - own.a) * unpack_radiance(radiance[index]) : own;
    // Where there is no background, light needs some coverage to be shown with.
    result.a = max(result.a, min(brightest(result.rgb), 1.0));
    radiance[index] = pack_radiance(result);
}
