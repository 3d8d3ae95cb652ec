// Blurs the cells into every level of a map. Each texel sums the whole sphere, so a sun leaves none of the blotches
// that sampling would: blocks near the lobe's peak cell by cell, and the others whole.
#version 460
#include "light/prefilter.glsl"

layout(local_size_x = 64) in;

READ_ARRAY(1, light_cell, cells);

layout(buffer_reference, scalar, buffer_reference_align = 8) restrict writeonly buffer Target
{
    uvec2 texels[];
};

const uint BLOCKS = LIGHT_BLOCKS_ACROSS * LIGHT_BLOCKS_ACROSS;

shared vec3 block_centers[BLOCKS], block_directions[BLOCKS];
shared vec4 block_lights[BLOCKS];

// GGX's distribution at the half vector, times the cosine; 1 at the peak.
float lobe(float cosine, float sharpness)
{
    float spread = 1 + sharpness * max(1 - cosine, 0.0);
    return max(cosine, 0.0) / (spread * spread);
}

vec3 blur(vec3 direction, uint level)
{
    float sharpness = (pow((BLUR_LEVELS - 1.0) / level, 4) - 1) / 2;
    uint side = level_side(parameters.map, level) / LIGHT_BLOCKS_ACROSS;
    // The cosines between which a block gives way to its cells.
    vec2 near = level == 1 ? vec2(0.9, 0.95) : level == 2 ? vec2(0.82, 0.9) : level == 3 ? vec2(0.7, 0.8) : vec2(2, 3);
    float steepness = 1 / (near.y - near.x);
    vec4 sum = vec4(0);
    for (uint block = 0; block < BLOCKS; block++) {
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
    return sum.rgb / sum.a;
}

void main()
{
    for (uint block = gl_LocalInvocationIndex; block < BLOCKS; block += gl_WorkGroupSize.x) {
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
    if (side == 0 || index >= LEVEL_TEXELS(side))
        return;
    vec2 folded = vec2(index % (side + 1), index / (side + 1)) * 2 / side - 1;
    vec3 direction = unfold_direction(folded);
    vec3 light = SOURCE != SOURCE_CELLS && level == 0 ? source_light(direction) : blur(direction, level);
    Target target = Target(parameters.map.texels);
    target.texels[texel] = pack_light(light);
}
