#include "post/bloom.h"

#include "shaders.h"

enum { BLOOM_LEVELS = 7, NOMINAL_HEIGHT = 1080, FINE_LEVELS = 2 };

// A large picture has more levels before the seven, so that its glow covers the same share of it.
static uint32_t level_count(uint32_t height)
{
    long extra = lround(log2((double)height / NOMINAL_HEIGHT));
    return BLOOM_LEVELS + (uint32_t)CLAMP(extra, 0, MAX_SUMMED_LEVELS - BLOOM_LEVELS);
}

uint64_t bloom_bytes(uint32_t width, uint32_t height)
{
    return chain_bytes(plane_halved((plane){0, width, height}, 0), level_count(height));
}

// They add up to 1, so no light is made or lost.
static void weigh_levels(float *weights, uint32_t count, double spread)
{
    double ratio = 0.4 + 0.8 * spread, total = 0;
    for (int i = 0; i < BLOOM_LEVELS; i++)
        total += pow(ratio, i);
    for (uint32_t i = 0; i < BLOOM_LEVELS; i++)
        weights[count - BLOOM_LEVELS + i] = (float)(pow(ratio, i) / total);
}

static void declare_sum(graph *frame, graph_resource chain, plane finest, const float *weights, uint32_t count)
{
    bloom_parameters parameters = {.target = finest, .level_count = count};
    memcpy(parameters.weights, weights, count * sizeof *weights);
    graph_add(frame, &(graph_pass){"bloom, sum", .uses = {[1] = WRITES(chain)}, PARAMETERS(parameters),
                                   .kernel.shader = &shader_bloom_sum_comp, POST_GROUPS(finest)});
}

void declare_bloom(const post_buffers *buffers, graph *frame, const held_picture *source, double spread)
{
    graph_resource chain = buffers->resources[POST_BLOOM];
    plane first = plane_halved(source->planes.light, post_address(buffers, POST_BLOOM));
    uint32_t count = level_count(source->planes.light.height);
    frame->stage = "bloom";
    bloom_parameters parameters = {source->planes.light, first};
    parameters.source.address = source->planes.details; // which begin with the true light
    for (uint32_t level = 0; level < count; level++) {
        graph_add(frame, &(graph_pass){"bloom, down", .uses = {[1] = WRITES(chain), READS(source->details)},
                                       PARAMETERS(parameters), .kernel.shader = &shader_bloom_down_comp,
                                       POST_GROUPS(parameters.target)});
        parameters.source = parameters.target;
        parameters.target = plane_level(parameters.target, 1);
    }
    // Two passes cost less than one for each level, and the first does most of the work on few texels.
    float weights[MAX_SUMMED_LEVELS] = {0};
    weigh_levels(weights, count, spread);
    uint32_t middle = count - BLOOM_LEVELS + FINE_LEVELS;
    declare_sum(frame, chain, plane_level(first, middle), weights + middle, count - middle);
    weights[middle] = 1;
    declare_sum(frame, chain, first, weights, middle + 1);
}
