#include "post/meter.h"

#include "shaders.h"

enum { BINS_PER_STOP = 4, BIN_COUNT = 48 * BINS_PER_STOP, FOCUS_POINTS = FOCUS_METER_SIDE * FOCUS_METER_SIDE };

// Deep shadows and highlights say little about what the picture is of.
static const double ignored_darkest = 0.4, ignored_brightest = 0.05, middle_grey = 0.18;

bool meter_hold(post_buffers *buffers, myr_device *device, const myr_effects_desc *effects, myr_error *error)
{
    return post_hold(buffers, device, POST_METER, needs_meter(effects) ? METER_WORDS * sizeof(uint32_t) : 0, error);
}

void declare_meter(const post_buffers *buffers, const screen *on)
{
    if (!buffers->held[POST_METER] || on->request->sample_index > 0)
        return;
    pixel_area kept = area_of(on->request->kept);
    on->frame->stage = "meter";
    graph_add(on->frame, &(graph_pass){"meter",
                                       .uses = {SCREEN_USES(on), READS(on->radiance ? on->radiance : on->shown),
                                                READS(on->distances), WRITES(buffers->resources[POST_METER])},
                                       PARAMETERS(kept), .kernel.shader = &shader_meter_comp,
                                       .groups = {DIVIDE_UP(METER_WORDS, 64)}});
}

// The mean of the histogram's middle, in stops. False if nothing is lit.
static bool mean_luminance(const uint32_t *readings, double *stops)
{
    uint32_t counts[BIN_COUNT] = {0}, sums[BIN_COUNT] = {0}, total = 0;
    for (uint32_t i = 0; i < METER_COLUMNS * METER_ROWS; i++) {
        uint32_t bin = MIN(readings[i] / (METER_STEPS_PER_STOP / BINS_PER_STOP), BIN_COUNT - 1U), lit = readings[i] > 0;
        counts[bin] += lit;
        sums[bin] += readings[i];
        total += lit;
    }
    double first = total * ignored_darkest, last = total * (1 - ignored_brightest), below = 0, sum = 0;
    for (int bin = 0; bin < BIN_COUNT; below += counts[bin++])
        if (counts[bin])
            sum += MAX(MIN(below + counts[bin], last) - MAX(below, first), 0) * sums[bin] / counts[bin];
    *stops = total ? sum / (last - first) / METER_STEPS_PER_STOP + METER_DARKEST_STOP : 0;
    return total > 0;
}

// 0 if no surface is there.
static double median_distance(const uint32_t *readings)
{
    float distances[FOCUS_POINTS];
    memcpy(distances, readings, sizeof distances);
    qsort(distances, FOCUS_POINTS, sizeof *distances, compare_floats);
    size_t count = 0;
    while (count < FOCUS_POINTS && distances[count] < NO_SURFACE)
        count++;
    return count ? distances[count / 2] : 0;
}

void meter_read(meter *state, const post_buffers *buffers, const myr_frame_desc *desc)
{
    const myr_effects_desc *effects = &desc->effects;
    const uint32_t *readings = buffers->held[POST_METER]->mapped;
    double luminance = 0;
    state->saw_light = effects->auto_exposure && mean_luminance(readings, &luminance);
    if (state->saw_light)
        state->wanted_stops = desc->exposure + log2(middle_grey) - luminance;
    double distance = focuses_itself(effects) ? median_distance(readings + (size_t)METER_COLUMNS * METER_ROWS) : 0;
    state->saw_surface = distance > 0;
    if (state->saw_surface)
        state->wanted_distance = distance;
    else if (!state->has_distance)
        state->wanted_distance = dvec3_length(dvec3_sub(dvec3_load(desc->camera.target), dvec3_load(desc->camera.eye)));
    state->has_light = effects->auto_exposure;
    state->has_distance = focuses_itself(effects);
}

void meter_adapt(meter *state, const myr_effects_desc *effects, double seconds)
{
    double left = seconds > 0 && effects->adaptation_seconds > 0 ? exp(-seconds / effects->adaptation_seconds) : 0;
    double stops = CLAMP(state->wanted_stops, effects->exposure_range[0], effects->exposure_range[1]);
    state->stops = stops + (state->stops - stops) * left;
    // A lens moves evenly in the inverse of the distance.
    if (state->has_distance)
        state->distance =
            left > 0 ? 1 / (left / state->distance + (1 - left) / state->wanted_distance) : state->wanted_distance;
}
