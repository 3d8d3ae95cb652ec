// A tile's list is cut into segments, so that no group has much to do however the sprites crowd.
#include "compute/tile_boxes.glsl"
#include "particles/layout.h"

PARAMETERS(layer_parameters);
READ_ARRAY(2, uint, starts);
READ_ARRAY(3, float, distances);

// The first segments are numbered like their tiles, and the later ones by where they start among all the pairs.
uint segment_number(uint tile, uint first_pair)
{
    return first_pair == starts[tile] ? tile : parameters.tile_count + first_pair / SEGMENT_PAIRS;
}

uint segment_texel(uint segment, uvec2 pixel)
{
    return (segment * TILE_BIN_SIDE + pixel.y % TILE_BIN_SIDE) * TILE_BIN_SIDE + pixel.x % TILE_BIN_SIDE;
}

// What some sprites do to a pixel, from near to far.
struct sprite_stack {
    vec3 light;
    float uncovered;
    vec2 in_air; // the share that sprites in the air cover, and that times their distance
};

const float UNSEEN = 1.0 / 4096; // the share of light from which farther sprites no longer count

void put_behind(inout sprite_stack near, sprite_stack far)
{
    near.light += far.light * near.uncovered;
    near.in_air += far.in_air * near.uncovered;
    near.uncovered *= far.uncovered;
}

uvec4 pack_stack(sprite_stack it)
{
    return uvec4(pack_radiance(vec4(it.light, it.uncovered)), floatBitsToUint(it.in_air));
}

sprite_stack unpack_stack(uvec4 words)
{
    vec4 light = unpack_radiance(words.xy);
    return sprite_stack(light.rgb, light.a, uintBitsToFloat(words.zw));
}
