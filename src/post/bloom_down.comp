// Makes the next level of the bloom's chain.
#version 460
#include "post/planes.glsl"

layout(constant_id = 0) const bool READS_DETAILS = false;

PARAMETERS(bloom_parameters);

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (!holds(parameters.target, texel))
        return;
    vec4 sum = vec4(0);
    for (int y = -1; y < 3; y++) {
        for (int x = -1; x < 3; x++) {
            ivec2 from = 2 * texel + ivec2(x, y);
            float gain = READS_DETAILS ? details_at(parameters.source, from).gain : 1;
            sum += light_at(parameters.source.light, from) * (tent_weight(ivec2(x, y)) * gain);
        }
    }
    PAIR_AT(parameters.target, texel) = pack_radiance(sum);
}
