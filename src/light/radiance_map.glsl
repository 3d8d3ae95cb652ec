// Reading the maps of prefilter_layout.h.
#ifndef MYRIAD_LIGHT_RADIANCE_MAP_GLSL
#define MYRIAD_LIGHT_RADIANCE_MAP_GLSL
#include "geometry/view.glsl"

#include "light/prefilter_layout.h"

ARRAY_AT_ADDRESS(PackedLight, uvec2, 8);

// The top 21 bits of each float but its sign. Unlike half floats they need no scale, by day or by night.
uvec2 pack_light(vec3 light)
{
    uvec3 bits = (floatBitsToUint(clamp(light, 0.0, 1e30)) << 1) + 1024 >> 11;
    return uvec2(bits.r << 11 | bits.b >> 10, bits.g << 11 | bits.b & 1023);
}

vec3 unpack_light(uvec2 words)
{
    return uintBitsToFloat(uvec3(words >> 11, (words.x & 2047) << 10 | words.y & 1023) << 10);
}

uint level_side(radiance_map map, uint level)
{
    return level == 0 ? map.sharp_side : max(map.detail >> level - 1, COARSE_LEVEL_SIDE);
}

uint level_start(radiance_map map, uint level)
{
    return (BLUR_LEVELS - 1 - max(level, 2)) * LEVEL_TEXELS(COARSE_LEVEL_SIDE) +
           (level < 2 ? LEVEL_TEXELS(map.detail / 2) : 0) + (level < 1 ? LEVEL_TEXELS(map.detail) : 0);
}

// Squares are split along the octahedron's edges, so nothing is interpolated across a fold.
vec3 sample_level(radiance_map map, uint level, vec2 folded)
{
    uint side = level_side(map, level), reach = side / 2;
    vec2 place = abs(folded) * reach;
    uvec2 corner = min(uvec2(place), reach - 1);
    ivec2 outward = mix(ivec2(1), ivec2(-1), lessThan(folded, vec2(0))) * ivec2(1, side + 1);
    int first =
        int(level_start(map, level) + reach * (side + 2)) + outward.x * int(corner.x) + outward.y * int(corner.y);
    vec2 within = place - corner;
    bool is_outer = within.x + within.y > 1;
    within = is_outer ? 1 - within.yx : within;
    PackedLight texels = PackedLight(map.texels);
    return unpack_light(texels.items[is_outer ? first + outward.x + outward.y : first]) * (1 - within.x - within.y) +
           unpack_light(texels.items[first + outward.x]) * within.x +
           unpack_light(texels.items[first + outward.y]) * within.y;
}

// Levels that the map lacks count as black.
vec3 sample_roughness(radiance_map map, vec3 direction, float roughness)
{
    vec2 folded = fold_direction(direction);
    float blur = roughness * (BLUR_LEVELS - 1);
    uint level = min(uint(blur), BLUR_LEVELS - 2);
    vec3 light = sample_level(map, level + 1, folded) * (blur - level);
    if (level > 0 || map.sharp_side > 0)
        light += sample_level(map, level, folded) * (level + 1 - blur);
    return light;
}

// Face 2 a + s of a cube looks along axis a, backwards if s is 1. Its top is towards the next axis.
uint face_towards(vec3 direction)
{
    vec3 size = abs(direction);
    return size.x >= max(size.y, size.z) ? uint(direction.x < 0)
           : size.y >= size.z            ? 2 + uint(direction.y < 0)
                                         : 4 + uint(direction.z < 0);
}

// To the right, down and forward axes of a face.
vec3 into_face(uint face, vec3 direction)
{
    direction = face < 2 ? direction.zyx : face < 4 ? direction.xzy : direction.yxz;
    return direction * ((face & 1) != 0 ? vec3(-1) : vec3(1, -1, 1));
}

// From 0 to 1 across an equirectangular map.
vec2 equirectangular_place(vec3 direction)
{
    float around = abs(direction.x) + abs(direction.z) > 0 ? atan(direction.z, direction.x) / (2 * PI) : 0;
    return vec2(0.5 + around, atan(length(direction.xz), direction.y) / PI);
}

#endif
