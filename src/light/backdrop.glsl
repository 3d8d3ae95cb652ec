// What stands behind a scene that has no environment or sky. It is already in the display's range.
#ifndef MYRIAD_LIGHT_BACKDROP_GLSL
#define MYRIAD_LIGHT_BACKDROP_GLSL
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "base/color.glsl"
#include "light/studio_layout.h"

layout(buffer_reference, buffer_reference_align = 4) restrict readonly buffer BackdropTexels
{
    uint texels[];
};

// `place` is 0 at the picture's centre and 1 at its right and bottom edges.
vec3 bare_backdrop(vec2 place)
{
    vec2 from_glow = (place - vec2(0, 0.15)) * vec2(0.75, 0.65);
    return mix(vec3(0.030, 0.033, 0.042), vec3(0.125, 0.133, 0.155), exp(-1.3 * dot(from_glow, from_glow)));
}

// `painted` is the address of the backdrop with the floor on it, or 0 if there is no floor.
vec3 studio_backdrop(uint64_t painted, vec2 place)
{
    if (painted == 0)
        return bare_backdrop(place);
    const vec2 last = vec2(BACKDROP_WIDTH, BACKDROP_HEIGHT) - 1.001;
    vec2 texel = clamp(place / 2 + 0.5, 0.0, 1.0) * last, between = fract(texel);
    uint at = uint(texel.y) * BACKDROP_WIDTH + uint(texel.x);
    BackdropTexels map = BackdropTexels(painted);
    return mix(mix(unpack_shared_exponent(map.texels[at]), unpack_shared_exponent(map.texels[at + 1]), between.x),
               mix(unpack_shared_exponent(map.texels[at + BACKDROP_WIDTH]),
                   unpack_shared_exponent(map.texels[at + BACKDROP_WIDTH + 1]), between.x),
               between.y);
}

#endif
