// Averages the distant light over the patch that each ray stands for, so that a sun in a map is neither missed nor
// counted twice.
#version 460
#include "render/bake.glsl"

READ_ARRAY(1, light_cell, cells);

void main()
{
    uint ray;
    if (!take_item(ray))
        return;
    vec3 direction = turn_back(lights.ambient.turn, rays[ray].direction);
    float narrowness = 1 / (1 - cos(max(1.5 * ray_angle(), 0.25)));
    vec4 sum = vec4(0);
    for (uint block = 0; block < LIGHT_BLOCKS_ACROSS * LIGHT_BLOCKS_ACROSS; block++) [[unroll]]
        for (uint i = 0; i < 4; i++) {
            light_cell cell = cells[block * LIGHT_BLOCK_CELLS + CELLS_BEFORE(2) + i];
            float weight = max(1 - (1 - dot(direction, cell.direction)) * narrowness, 0.0);
            sum += vec4(cell.energy, cell.solid_angle) * (weight * weight);
        }
    rays[ray].sky = sum.rgb / sum.a * lights.ambient.intensity;
}
