// Gathers the light of one block of directions into its pyramid of cells.
#version 460
#include "light/prefilter.glsl"

layout(local_size_x = LIGHT_BLOCK_SIDE, local_size_y = LIGHT_BLOCK_SIDE) in;

UPDATE_ARRAY(1, light_cell, cells);

shared light_cell block[LIGHT_BLOCK_CELLS];

void merge(inout light_cell sum, light_cell part)
{
    float before = luminance(sum.energy) + 1e-20 * sum.solid_angle;
    float added = luminance(part.energy) + 1e-20 * part.solid_angle;
    sum.direction = mix(sum.direction, part.direction, added / max(before + added, 1e-36));
    sum.solid_angle += part.solid_angle;
    sum.energy += part.energy;
}

light_cell gather_cell()
{
    light_cell sum = light_cell(vec3(0), 0, vec3(0), 0);
    uint samples = parameters.samples;
    float step = 2.0 / (LIGHT_BLOCKS_ACROSS * LIGHT_BLOCK_SIDE * samples);
    for (uint i = 0; i < samples * samples; i++) {
        vec3 direction =
            unfold_direction((gl_GlobalInvocationID.xy * samples + uvec2(i % samples, i / samples) + 0.5) * step - 1);
        float stretch = dot(abs(direction), vec3(1)), solid_angle = step * step * stretch * stretch * stretch;
        merge(sum, light_cell(direction, solid_angle, source_light(direction) * solid_angle, 0));
    }
    return sum;
}

void main()
{
    uint first = (gl_WorkGroupID.y * LIGHT_BLOCKS_ACROSS + gl_WorkGroupID.x) * LIGHT_BLOCK_CELLS;
    uvec2 at = gl_LocalInvocationID.xy;
    uint finest = CELLS_BEFORE(LIGHT_BLOCK_SIDE) + gl_LocalInvocationIndex;
    block[finest] = SOURCE == SOURCE_CELLS ? cells[first + finest] : gather_cell();
    for (uint side = LIGHT_BLOCK_SIDE / 2; side > 0; side /= 2) {
        barrier();
        if (max(at.x, at.y) < side) {
            light_cell sum = light_cell(vec3(0), 0, vec3(0), 0);
            for (uint i = 0; i < 4; i++)
                merge(sum, block[CELLS_BEFORE(2 * side) + (2 * at.y + i / 2) * 2 * side + 2 * at.x + i % 2]);
            block[CELLS_BEFORE(side) + at.y * side + at.x] = sum;
        }
    }
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < LIGHT_BLOCK_CELLS; i += LIGHT_BLOCK_SIDE * LIGHT_BLOCK_SIDE)
        cells[first + i] = light_cell(unit(block[i].direction), block[i].solid_angle, block[i].energy, 0);
}
