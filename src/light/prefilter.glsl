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

vec3 source_light(vec3 direction)
{
    uint face = SOURCE == SOURCE_CUBE ? face_towards(direction) : 0;
    vec3 on_face = into_face(face, direction);
    vec2 place = SOURCE == SOURCE_CUBE ? 0.5 + 0.5 * on_face.xy / on_face.z : equirectangular_place(direction);
    place = place * vec2(parameters.source_width, parameters.source_height) - 0.5;
    ivec2 corner = ivec2(floor(place));
    place -= corner;
    return mix(mix(source_texel(face, corner), source_texel(face, corner + ivec2(1, 0)), place.x),
               mix(source_texel(face, corner + ivec2(0, 1)), source_texel(face, corner + 1), place.x), place.y);
}
