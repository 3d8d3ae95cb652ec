#include "myriad/render.h"
#include "scene/state.h"

#define NUMBERS(member, count) #member, offsetof(myr_effects_desc, member), FIELD_NUMBERS, count

const field effect_numbers[] = {
    {NUMBERS(exposure_range, 2), -64, 64},
    {NUMBERS(adaptation_seconds, 1), 0, 1000},
    {NUMBERS(f_number, 1), 0, 1000},
    {NUMBERS(focus_distance, 1), 0, 1e12},
    {NUMBERS(unit_metres, 1), 0, 1e12},
    {NUMBERS(max_blur, 1), 0, 0.25},
    {NUMBERS(bloom, 1), 0, 1},
    {NUMBERS(bloom_spread, 1), 0, 1},
    {NUMBERS(distortion, 1), -0.25, 1},
    {NUMBERS(chromatic_aberration, 1), 0, 0.1},
    {NUMBERS(vignette, 1), 0, 1},
    {NUMBERS(brightness, 1), -1, 1},
    {NUMBERS(contrast, 1), -1, 1},
    {0},
};

myr_effects_desc myr_effects_default_desc(void)
{
    return (myr_effects_desc){.exposure_range = {-16, 16},
                              .adaptation_seconds = 0.5,
                              .unit_metres = 1,
                              .max_blur = 0.06,
                              .bloom_spread = 0.6};
}

bool effects_check(const myr_effects_desc *effects, myr_error *error)
{
    for (const field *spec = effect_numbers; spec->name; spec++) {
        const double *values = (const double *)((const char *)effects + spec->offset);
        for (uint32_t i = 0; i < spec->length; i++)
            if (!(values[i] >= spec->min && values[i] <= spec->max))
                return FAIL(error, MYR_ERROR_ARGUMENT, "%s is %g; it must be from %g to %g", spec->name, values[i],
                            spec->min, spec->max);
    }
    if (effects->auto_exposure && effects->exposure_range[0] >= effects->exposure_range[1])
        return FAIL(error, MYR_ERROR_ARGUMENT, "exposure_range must rise from its first number to its second");
    if (effects->f_number > 0 && (effects->f_number < 0.01 || effects->unit_metres < 1e-12 || effects->max_blur == 0))
        return FAIL(error, MYR_ERROR_ARGUMENT,
                    "depth of field needs an f_number of 0.01 or more, and unit_metres and max_blur above 0");
    const myr_image *overlay = effects->overlay;
    if (overlay && (!overlay->pixels || MIN(overlay->width, overlay->height) == 0 ||
                    MAX(overlay->width, overlay->height) > MYR_MAX_IMAGE_SIDE))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the overlay must have from 1 to %d pixels a side", MYR_MAX_IMAGE_SIDE);
    return true;
}

void myr_scene_apply_effects(const myr_scene *scene, myr_frame_desc *frame)
{
    const scene_effects *effects = &scene->effects;
    if (!effects->is_given)
        return;
    frame->effects = effects->desc;
    frame->tonemap = (myr_tonemap)effects->tonemap;
    frame->quality = (myr_quality)effects->quality;
    frame->exposure = (float)effects->exposure;
}

void scene_effects_free(scene_effects *effects)
{
    myr_lut_destroy(effects->lut);
    myr_image_free(&effects->overlay);
}
