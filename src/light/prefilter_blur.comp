// Blurs the cells into every level of a map. Each texel sums the whole sphere, so a sun leaves none of the blotches
// that sampling would: blocks near the lobe's peak cell by cell, and the others whole.
#version 460
#include "light/prefilter.glsl"

// A map has too few texels to keep a GPU busy, so several invocations share each sum.
const uint SHARES = 8;
layout(local_size_x = BLUR_GROUP_TEXELS, local_size_y = SHARES) in;

READ_ARRAY(1, light_cell, cells);

layout(buffer_reference, scalar, buffer_reference_align = 8) restrict writeonly buffer Target
{
    uvec2 texels[];
};

const uint BLOCKS = LIGHT_BLOCKS_ACROSS * LIGHT_BLOCKS_ACROSS;

shared vec3 block_centers[BLOCKS], block_directions[BLOCKS];
shared vec4 block_lights[BLOCKS], sums[SHARES][BLUR_GROUP_TEXELS];

// GGX's distribution at the half vector, times the cosine; 1 at the peak.
float lobe(float cosine, float sharpness)
{
    float spread = 1 + sharpness * max(1 - cosine, 0.0);
    return max(cosine, 0.0) / (spread * spread);
}

// This invocation's share of the weighted light, and of the weights.
vec4 blur(vec3 direction, uint level)
{
    float sharpness = (pow((BLUR_LEVELS - 1.0) / level, 4) - 1) / 2;
    uint side = level_side(parameters.map, level) / LIGHT_BLOCKS_ACROSS;
    // The cosines between which a block gives way to its cells.
    vec2 near = level == 1 ? vec2(0.9, 0.95) : level == 2 ? vec2(0.82, 0.9) : level == 3 ? vec2(0.7, 0.8) : vec2(2, 3);
    float steepness = 1 / (near.y - near.x);
    vec4 sum = vec4(0);
    for (uint turn = 0; turn < BLOCKS / SHARES; turn++) {
        uint block = min(turn * SHARES + gl_LocalInvocationID.y, BLOCKS - 1);
        float split = clamp((dot(direction, block_centers[block]) - near.x) * steepness, 0.0, 1.0);
        sum += block_lights[block] * (lobe(dot(direction, block_directions[block]), sharpness) * (1 - split));
        if (split > 0)
            for (uint i = 0; i < side * side; i += 4) [[unroll]]
                for (uint j = 0; j < 4; j++) {
                    light_cell cell = cells[block * LIGHT_BLOCK_CELLS + CELLS_BEFORE(side) + i + j];
                    sum +=
                        vec4(cell.energy, cell.solid_angle) * (lobe(dot(direction, cell.direction), sharpness) * split);
                }
    }
    return sum;
}

void main()
{
    for (uint block = gl_LocalInvocationIndex; block < BLOCKS; block += BLUR_GROUP_TEXELS * SHARES) {
        light_cell whole = cells[block * LIGHT_BLOCK_CELLS];
        block_centers[block] = unfold_direction(
            (vec2(block % LIGHT_BLOCKS_ACROSS, block / LIGHT_BLOCKS_ACROSS) + 0.5) * 2 / LIGHT_BLOCKS_ACROSS - 1);
        block_directions[block] = whole.direction;
        block_lights[block] = vec4(whole.energy, whole.solid_angle);
    }
    barrier();
    uint level = BLUR_LEVELS - 1, texel = gl_GlobalInvocationID.x;
    while (level > 0 && texel >= level_start(parameters.map, level - 1))
        level--;
    uint side = level_side(parameters.map, level), index = texel - level_start(parameters.map, level);
    bool exists = side > 0 && index < LEVEL_TEXELS(side), is_sharp = SOURCE != SOURCE_CELLS && level == 0;
    vec3 direction = unfold_direction(vec2(index % (side + 1), index / (side + 1)) * 2 / max(side, 1) - 1);
    if (exists && !is_sharp)
        sums[gl_LocalInvocationID.y][gl_LocalInvocationID.x] = blur(direction, level);
    barrier();
    if (!exists || gl_LocalInvocationID.y > 0)
        return;
    vec4 sum = vec4(0);
    if (is_sharp)
        sum = vec4(source_light(direction), 1);
    else [[unroll]]
        for (uint share = 0; share < SHARES; share++)
            sum += sums[share][gl_LocalInvocationID.x];
    Target target = Target(parameters.map.texels);
    target.texels[texel] = pack_light(sum.rgb / sum.a);
}
