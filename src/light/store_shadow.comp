// Keeps the depths of a tile of a shadow map.
#version 460
#include "geometry/view.glsl"

#include "light/shadow_layout.h"

layout(local_size_x = 64) in;

layout(push_constant, scalar) uniform Parameters
{
    shadow_parameters parameters;
};

layout(binding = 1) restrict readonly buffer Visibility
{
    uvec2 visibility[];
};

layout(binding = 2) restrict writeonly buffer Maps
{
    float maps[];
};

void main()
{
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (texel.x >= view.width)
        return;
    uint key = visibility[texel.y * view.width + texel.x].y;
    maps[(parameters.cascade * SHADOW_SIDE + view.top + texel.y) * SHADOW_SIDE + view.left + texel.x] =
        key > BACKDROP_THROUGH_GLASS ? fma(key_depth(key), parameters.texels_per_depth, parameters.texels_at_depth_zero)
                                     : NO_CASTER;
}
