// What the two passes of the prefilter have in common: the light that they start from.
#include "base/color.glsl"
#include "gpu/buffers.glsl"
#include "light/radiance_map.glsl"

layout(constant_id = 0) const uint SOURCE = SOURCE_CELLS;

PARAMETERS(prefilter_parameters);

ARRAY_AT_ADDRESS(FloatTexels, vec4, 16);

vec3 source_texel(uint face, ivec2 texel)
{
    ivec2 size = ivec2(parameters.source_width, parameters.source_height);
    if (SOURCE == SOURCE_EQUIRECTANGULAR)
        texel.x = (texel.x + size.x) % size.x;
    texel = clamp(texel, ivec2(0), size - 1);
    uint index = (face * size.y + texel.y) * size.x + texel.x;
    return SOURCE == SOURCE_CUBE ? unpack_light(PackedLight(parameters.source).items[index])
                                 : FloatTexels(parameters.source).items[index].rgb;
}

// Face 2 a + s looks along axis a, backwards if s is 1. Its top is towards the next axis.
vec2 cube_place(vec3 direction, out uint face)
{
    vec3 size = abs(direction);
    uint axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    direction = axis == 0 ? direction : axis == 1 ? direction.yzx : direction.zxy;
    face = 2 * axis + uint(direction.x < 0);
    return 0.5 + 0.5 * vec2(direction.z / direction.x, -direction.y / abs(direction.x));
}

vec3 source_light(vec3 direction)
{
    uint face = 0;
    vec2 place = SOURCE == SOURCE_CUBE ? cube_place(direction, face) : equirectangular_place(direction);
    place = place * vec2(parameters.source_width, parameters.source_height) - 0.5;
    ivec2 corner = ivec2(floor(place));
    place -= corner;
    return mix(mix(source_texel(face, corner), source_texel(face, corner + ivec2(1, 0)), place.x),
               mix(source_texel(face, corner + ivec2(0, 1)), source_texel(face, corner + 1), place.x), place.y);
}
