// KHR_lights_punctual.
#include "import/gltf.h"

static bool read_light(const dom_value *json, model_lamp *lamp, myr_error *error)
{
    static const char *const names[LAMP_SHAPE_COUNT] = {"point", "spot", "directional"};
    while (lamp->shape < LAMP_SHAPE_COUNT && !gltf_text_is(json, "type", names[lamp->shape]))
        lamp->shape++;
    if (lamp->shape == LAMP_SHAPE_COUNT)
        return MALFORMED(error, "type must be point, spot or directional");
    const dom_value *spot = dom_get(json, "spot");
    double color[3] = {1, 1, 1};
    float inner = 0, outer = (float)M_PI_4;
    lamp->intensity = 1;
    if (!gltf_get_numbers(json, "color", 3, color, error) ||
        !gltf_get_float(json, "intensity", &lamp->intensity, error) ||
        !gltf_get_float(json, "range", &lamp->range, error) || !gltf_get_float(spot, "innerConeAngle", &inner, error) ||
        !gltf_get_float(spot, "outerConeAngle", &outer, error))
        return false;
    lamp->color = vec3_max(vec3_from(dvec3_load(color)), (vec3){0});
    lamp->intensity = MAX(lamp->intensity, 0);
    lamp->range = MAX(lamp->range, 0);
    lamp->outer_angle = CLAMP(outer, 0, (float)M_PI_2);
    lamp->inner_angle = CLAMP(inner, 0, lamp->outer_angle);
    return true;
}

bool gltf_place_light(gltf *document, const dom_value *node, myr_transform world, attachment hold, myr_error *error)
{
    uint32_t index;
    if (!gltf_get_index(gltf_extension(node, "KHR_lights_punctual"), "light", document->lights.count, &index, error))
        return false;
    if (index == NO_INDEX)
        return true;
    model_lamp lamp = {.transform = world, .held = hold.transform, .node = hold.node};
    if (!read_light(gltf_item(document->lights, index), &lamp, error))
        return FAIL_IN(error, "lights[%u]", index);
    return ARRAY_PUSH(document->result->lamps, lamp, error);
}
