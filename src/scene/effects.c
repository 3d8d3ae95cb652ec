#include "myriad/render.h"
#include "scene/state.h"

myr_effects_desc myr_effects_default_desc(void)
{
    return (myr_effects_desc){.exposure_range = {-16, 16},
                              .adaptation_seconds = 0.5,
                              .unit_metres = 1,
                              .max_blur = 0.06,
                              .bloom_spread = 0.6};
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
