// Replaces a level of the bloom's chain with a weighted sum of itself and coarser ones.
#version 460
#include "post/planes.glsl"

PARAMETERS(bloom_parameters);

vec4 cubic_spline_weights(float f)
{
    float g = 1 - f;
    return vec4(g * g * g, f * f * (3 * f - 6) + 4, g * g * (3 * g - 6) + 4, f * f * f) / 6;
}

// Smooth enough to hide the texels of a level that is many times coarser.
vec4 smooth_light(plane level, vec2 place)
{
    ivec2 first = ivec2(floor(place - 0.5));
    vec4 across = cubic_spline_weights(place.x - 0.5 - first.x), down = cubic_spline_weights(place.y - 0.5 - first.y);
    vec4 sum = vec4(0);
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            sum += light_at(level, first + ivec2(x, y) - 1) * (across[x] * down[y]);
    return sum;
}

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    plane level = parameters.target;
    if (!holds(level, texel))
        return;
    vec4 sum = light_at(level, texel) * parameters.weights[0];
    vec2 place = vec2(texel) + 0.5;
    for (uint i = 1; i < parameters.level_count; i++) {
        level = next_level(level);
        place /= 2;
        if (parameters.weights[i] > 0)
            sum += smooth_light(level, place) * parameters.weights[i];
    }
    PAIR_AT(parameters.target, texel) = pack_radiance(sum);
}
