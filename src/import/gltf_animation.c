// Animation channels that move nodes or change their morph weights.
#include "import/gltf_accessor.h"

#include <stdio.h>

static const char *const property_names[] = {"translation", "rotation", "scale", "weights"};

static bool read_keys(model *result, const accessor *times, const accessor *values, animation_track *track,
                      myr_error *error)
{
    if (times->count == 0 ||
        values->count != (double)times->count * values_per_key(track) * MAX(track->weight_count, 1))
        return MALFORMED(error, "its sampler has %u times and %u values", times->count, values->count);
    size_t needed = result->key_numbers.count + times->count + (size_t)values->count * values->components;
    if (needed >= NO_INDEX)
        return FAIL(error, MYR_ERROR_LIMIT, "the animations hold more than 2^32 numbers");
    if (!ARRAY_RESERVE(result->key_numbers, needed, error))
        return false;
    track->key_count = times->count;
    track->first_number = (uint32_t)result->key_numbers.count;
    float *number = result->key_numbers.items + result->key_numbers.count, latest = -INFINITY;
    for (size_t i = 0; i < times->count; i++) {
        *number = accessor_float(times, i, 0);
        if (!isfinite(*number) || *number < latest)
            return MALFORMED(error, "its sampler's times do not rise");
        latest = *number++;
    }
    for (size_t i = 0; i < (size_t)values->count * values->components; i++)
        if (!isfinite(*number++ = accessor_float(values, i / values->components, i % values->components)))
            return MALFORMED(error, "its sampler has a value that is not finite");
    result->key_numbers.count = needed;
    animation_clip *clip = &result->clips.items[track->clip];
    clip->seconds = MAX(clip->seconds, latest);
    return true;
}

static bool read_track(gltf *document, const dom_value *sampler, animation_track track, myr_error *error)
{
    track.interpolation = gltf_text_is(sampler, "interpolation", "STEP")          ? INTERPOLATE_STEP
                          : gltf_text_is(sampler, "interpolation", "CUBICSPLINE") ? INTERPOLATE_CUBIC
                                                                                  : INTERPOLATE_LINEAR;
    uint32_t size = track.property == TRACK_WEIGHTS ? 1 : property_size(track.property);
    accessor times = {0}, values = {0};
    bool read = accessor_open(document, sampler, "input", (accessor_shape){1, 1, 0}, &times, error) &&
                accessor_open(document, sampler, "output", (accessor_shape){size, size, 0}, &values, error) &&
                read_keys(document->result, &times, &values, &track, error) &&
                ARRAY_PUSH(document->result->tracks, track, error);
    free(times.owned);
    free(values.owned);
    return read;
}

static bool read_channel(gltf *document, const dom_value *channel, gltf_list samplers, uint32_t clip, myr_error *error)
{
    const dom_value *target = dom_get(channel, "target");
    animation_track track = {.clip = clip};
    uint32_t sampler;
    if (!gltf_get_index(target, "node", document->nodes.count, &track.node, error) ||
        !gltf_need_index(channel, "sampler", samplers.count, &sampler, error))
        return false;
    while (track.property < COUNT_OF(property_names) && !gltf_text_is(target, "path", property_names[track.property]))
        track.property++;
    const dom_value *node = gltf_item(document->nodes, track.node);
    uint32_t mesh_index;
    if (!gltf_get_index(node, "mesh", document->meshes.count, &mesh_index, error))
        return false;
    if (track.property == TRACK_WEIGHTS)
        track.weight_count = gltf_target_count(gltf_item(document->meshes, mesh_index));
    // The specification forbids moving a node that has a matrix, and viewers ignore it.
    if (!node || track.property == COUNT_OF(property_names) ||
        (track.property == TRACK_WEIGHTS ? track.weight_count == 0 : dom_get(node, "matrix") != NULL))
        return model_add_warning(document->result, error, "only the movement of nodes and morph weights are animated");
    return read_track(document, gltf_item(samplers, sampler), track, error);
}

// `driven` has a bit for each property of each node.
static void decide_whether_it_plays(model *result, size_t first_track, uint8_t *driven)
{
    bool plays = true;
    for (size_t i = first_track; i < result->tracks.count; i++)
        plays &= !(driven[result->tracks.items[i].node] >> result->tracks.items[i].property & 1);
    for (size_t i = first_track; plays && i < result->tracks.count; i++)
        driven[result->tracks.items[i].node] |= (uint8_t)(1U << result->tracks.items[i].property);
    result->clips.items[result->clips.count - 1].plays = plays;
}

static bool read_clip(gltf *document, const dom_value *json, uint8_t *driven, myr_error *error)
{
    model *result = document->result;
    gltf_list channels, samplers;
    animation_clip clip = {0};
    snprintf(clip.name, sizeof clip.name, "%s", gltf_name(json));
    size_t first_track = result->tracks.count;
    if (!gltf_get_list(json, "channels", &channels, error) || !gltf_get_list(json, "samplers", &samplers, error) ||
        !ARRAY_PUSH(result->clips, clip, error))
        return false;
    for (uint32_t i = 0; i < channels.count; i++)
        if (!read_channel(document, gltf_item(channels, i), samplers, (uint32_t)result->clips.count - 1, error))
            return FAIL_IN(error, "channels[%u]", i);
    decide_whether_it_plays(result, first_track, driven);
    return true;
}

bool gltf_read_animations(gltf *document, myr_error *error)
{
    gltf_list clips;
    uint8_t *driven;
    if (!gltf_get_list(document->root, "animations", &clips, error))
        return false;
    bool read = ALLOCATE(driven, document->nodes.count, error);
    for (uint32_t i = 0; read && i < clips.count; i++)
        read = read_clip(document, gltf_item(clips, i), driven, error) || FAIL_IN(error, "animations[%u]", i);
    free(driven);
    return read;
}
