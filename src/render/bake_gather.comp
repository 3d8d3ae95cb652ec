// Sums the rays of each node into its harmonics.
#version 460
#include "render/bake.glsl"

const uint SLICES = BAKE_GROUP_SIZE / GATHERED_NODES;

// The terms of the light, and then those of the rays alone.
shared vec4 partial_sums[2 * HARMONIC_TERMS][BAKE_GROUP_SIZE];

vec4 mean_term(uint term)
{
    vec4 sum = vec4(0);
    for (uint slice = 0; slice < SLICES; slice++)
        sum += partial_sums[term][slice * GATHERED_NODES + gl_LocalInvocationIndex % GATHERED_NODES];
    return sum / lights.ray_count;
}

void main()
{
    uint lane = gl_LocalInvocationIndex, slice = lane / GATHERED_NODES;
    uint node = lights.first + gl_WorkGroupID.x * GATHERED_NODES + lane % GATHERED_NODES;
    vec4 sums[HARMONIC_TERMS], albedo = vec4(0);
    harmonics skews;
    [[unroll]] for (uint term = 0; term < HARMONIC_TERMS; term++)
        sums[term] = vec4(skews[term] = 0);
    if (node < lights.end && !is_dead(node))
        for (uint next = slice; next < lights.ray_count; next += SLICES) {
            uint ray = min(next, lights.ray_count - 1), item = ray * lights.node_count + node;
            vec4 light = unpack_glow(glows[item]).light;
            harmonics basis = harmonic_basis(rays[ray].direction);
            [[unroll]] for (uint term = 0; term < HARMONIC_TERMS; term++) {
                sums[term] += light * basis[term];
                skews[term] += basis[term];
            }
            if (has_flag(BAKE_GUESSES) && surfels[item].feeder != FED_BY_SKY)
                albedo.rgb += unpack_color(surfels[item].albedo, 8);
        }
    [[unroll]] for (uint term = 0; term < HARMONIC_TERMS; term++) {
        partial_sums[term][lane] = term == 1 && has_flag(BAKE_GUESSES) ? albedo : sums[term];
        partial_sums[HARMONIC_TERMS + term][lane] = vec4(term > 0 ? skews[term] : 0);
    }
    barrier();
    if (node >= lights.end)
        return;
    WordPairs solved = WordPairs(lights.arrays[lights.volume].solved);
    for (uint term = slice; term < HARMONIC_TERMS; term += SLICES) {
        // The rays are not spread quite evenly, but even light must come out even.
        vec4 value = (mean_term(term) - mean_term(0) * mean_term(HARMONIC_TERMS + term)) * IRRADIANCE_FACTORS[term];
        // The sum of all bounces, were every surface lit as this node is. A few passes from here stand for very many.
        if (has_flag(BAKE_GUESSES))
            value = term == 0 ? value / max(1 - mean_term(1), 1.0 / lights.ray_count) : vec4(0);
        solved.items[node * RECORD_PAIRS + term] = pack_term(value);
    }
}
