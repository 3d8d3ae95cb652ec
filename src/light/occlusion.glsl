// The half-size target of ambient occlusion.
#include "geometry/screen.glsl"
#include "light/occlusion_layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(occlusion_parameters);

const float STEEPEST_SLOPE = 256;

struct occlusion_texel {
    float distance;
    vec2 slope; // of its surface: pixel widths of distance for each pixel across and down
    float openness;
};

uvec2 pack_texel(occlusion_texel texel)
{
    vec2 roots = sign(texel.slope) * sqrt(abs(texel.slope) / STEEPEST_SLOPE);
    return uvec2(floatBitsToUint(texel.distance),
                 packSnorm4x8(vec4(roots, 0, 0)) | packUnorm2x16(vec2(0, texel.openness)));
}

occlusion_texel unpack_texel(uvec2 words)
{
    vec2 roots = unpackSnorm4x8(words.y).xy;
    return occlusion_texel(uintBitsToFloat(words.x), roots * abs(roots) * STEEPEST_SLOPE, unpackUnorm2x16(words.y).y);
}

ivec2 texel_counts()
{
    return ivec2(view.width, view.height) + 1 >> 1;
}

// Of the nearest one that exists.
uint texel_index(ivec2 texel)
{
    texel = clamp(texel, ivec2(0), texel_counts() - 1);
    return texel.y * texel_counts().x + texel.x;
}

uvec2 texel_pixel(uvec2 texel)
{
    return min(2 * texel + parameters.corner, uvec2(view.width, view.height) - 1);
}

// Near 1 for a point that lies on the texel's surface `offset` pixels away, and never quite 0.
float likeness(occlusion_texel texel, vec2 offset, float distance)
{
    float rise = dot(texel.slope, offset);
    float error = ((distance - texel.distance) / pixel_size(min(distance, texel.distance)) - rise) / (8 + abs(rise));
    error = min(abs(error), 1e3);
    return 1 / (1 + error * error * error * error);
}
