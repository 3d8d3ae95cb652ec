#include "light/prefilter.h"

#include "shaders.h"

enum { CELLS_ACROSS = LIGHT_BLOCKS_ACROSS * LIGHT_BLOCK_SIDE, FEWEST_ROWS = 256 };

uint64_t radiance_map_bytes(radiance_map map)
{
    return ((BLUR_LEVELS - 3) * LEVEL_TEXELS(COARSE_LEVEL_SIDE) + LEVEL_TEXELS(map.detail / 2) +
            LEVEL_TEXELS(map.detail) + LEVEL_TEXELS((uint64_t)map.sharp_side)) *
           sizeof(uvec2);
}

static uint32_t cell_along(float along, float below)
{
    float folded = along + copysignf(below, along);
    return (uint32_t)MIN((folded + 1) * (CELLS_ACROSS * 0.5F), CELLS_ACROSS - 1);
}

static light_cell *cell_towards(light_cell *cells, vec3 direction)
{
    direction = vec3_scale(direction, 1 / (fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z)));
    uint32_t x = cell_along(direction.x, MAX(-direction.z, 0)), y = cell_along(direction.y, MAX(-direction.z, 0));
    return &cells[(y / LIGHT_BLOCK_SIDE * LIGHT_BLOCKS_ACROSS + x / LIGHT_BLOCK_SIDE) * LIGHT_BLOCK_CELLS +
                  CELLS_BEFORE(LIGHT_BLOCK_SIDE) + y % LIGHT_BLOCK_SIDE * LIGHT_BLOCK_SIDE + x % LIGHT_BLOCK_SIDE];
}

// Each pixel is counted once, so a sun of one pixel keeps its energy. A small map's pixels are cut into pieces.
void bin_environment(const hdr_image *source, light_cell *cells)
{
    uint32_t across = DIVIDE_UP(2 * FEWEST_ROWS, source->width), down = DIVIDE_UP(FEWEST_ROWS, source->height);
    uint32_t columns = source->width * across, rows = source->height * down;
    double step = 2 * M_PI / columns, step_cosine = cos(step), step_sine = sin(step);
    for (uint32_t row = 0; row < rows; row++) {
        double polar = M_PI * (row + 0.5) / rows, ring = sin(polar), x = -ring * cos(step / 2),
               z = -ring * sin(step / 2);
        float solid_angle = (float)(ring * step * M_PI / rows), y = (float)cos(polar);
        const vec3 *pixels = source->pixels + (size_t)(row / down) * source->width;
        for (uint32_t column = 0; column < columns; column++) {
            vec3 direction = {(float)x, y, (float)z}, energy = vec3_scale(pixels[column / across], solid_angle);
            light_cell *cell = cell_towards(cells, direction);
            cell->direction = vec3_add(cell->direction, vec3_scale(direction, energy.x + energy.y + energy.z + 1e-20F));
            cell->solid_angle += solid_angle;
            cell->energy = vec3_add(cell->energy, energy);
            double turned = x * step_cosine - z * step_sine;
            z = z * step_cosine + x * step_sine;
            x = turned;
        }
    }
    for (uint32_t i = 0; i < LIGHT_CELLS; i++)
        cells[i].direction = vec3_from(dvec3_normalize(dvec3_from(cells[i].direction)));
}

void declare_prefilter(graph *frame, prefilter_job job)
{
    // About a sample for each texel of the source.
    uint32_t source_side = job.parameters.source_height * (job.kind == SOURCE_CUBE ? 3 : 2);
    job.parameters.samples = DIVIDE_UP(source_side, CELLS_ACROSS);
    graph_add(frame,
              &(graph_pass){"prefilter", .uses = {[1] = WRITES(job.cells), READS(job.source)},
                            PARAMETERS(job.parameters), .kernel = {&shader_prefilter_cells_comp, NULL, {job.kind}},
                            .groups = {LIGHT_BLOCKS_ACROSS, LIGHT_BLOCKS_ACROSS}});
    uint32_t texels = (uint32_t)(radiance_map_bytes(job.parameters.map) / sizeof(uvec2));
    graph_add(frame,
              &(graph_pass){"prefilter", .uses = {[1] = READS(job.cells), READS(job.source), WRITES(job.map)},
                            PARAMETERS(job.parameters), .kernel = {&shader_prefilter_blur_comp, NULL, {job.kind}},
                            .groups = {DIVIDE_UP(texels, BLUR_GROUP_TEXELS)}});
}
