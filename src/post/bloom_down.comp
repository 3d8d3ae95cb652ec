// Makes the next level of the bloom's chain.
#version 460
#include "post/planes.glsl"

PARAMETERS(bloom_parameters);

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (!holds(parameters.target, texel))
        return;
    vec3 sum = vec3(0);
    for (int y = -1; y < 3; y++)
        for (int x = -1; x < 3; x++)
            sum += light_at(parameters.source, 2 * texel + ivec2(x, y)).rgb * tent_weight(ivec2(x, y));
    PAIR_AT(parameters.target, texel) = pack_radiance(vec4(sum, 0));
}
