#include "myriad/render.h"
#include "scene/ranges.h"
#include "scene/state.h"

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
    if (!check_fields(effect_numbers, effects, error))
        return false;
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
