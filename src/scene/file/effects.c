// "effects".
#include "myriad/render.h"
#include "scene/file/scene_file.h"

static const char *const tonemap_names[] = {"neutral", "aces", "reinhard", "none", NULL};
static const char *const quality_names[] = {"high", "medium", "low", NULL};

#define EFFECTS(member) offsetof(scene_effects, member)

#define NUMBERS(member, count) #member, EFFECTS(desc.member), FIELD_NUMBERS, count

static const field effect_numbers[] = {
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

static const field effects_fields[] = {
    {"tonemap", EFFECTS(tonemap), FIELD_CHOICE, .choices = tonemap_names},
    {"quality", EFFECTS(quality), FIELD_CHOICE, .choices = quality_names},
    {"exposure", EFFECTS(exposure), FIELD_NUMBERS, 1, -64, 64},
    {"auto_exposure", EFFECTS(desc.auto_exposure), .type = FIELD_FLAG},
    {"dither", EFFECTS(desc.dither), .type = FIELD_FLAG},
    {"lut", EFFECTS(lut_path), .type = FIELD_TEXT},
    {"overlay", EFFECTS(overlay_path), .type = FIELD_TEXT},
    {0},
};

const object_kind effects_kind = {effects_fields, effect_numbers};

bool effects_check(const myr_effects_desc *effects, myr_error *error)
{
    if (!check_fields(effect_numbers, &(scene_effects){*effects}, error))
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

bool read_effects(scene_file *file, json_t *object, myr_error *error)
{
    scene_effects *effects = &file->scene->effects;
    *effects = (scene_effects){myr_effects_default_desc(), .is_given = true};
    char path[PATH_MAX];
    if (!read_object(object, effects_kind, effects, error))
        return false;
    if (effects->lut_path &&
        !(path_beside(path, file->path, effects->lut_path, error) && (effects->lut = myr_lut_read(path, error))))
        return FAIL_IN(error, "lut");
    if (effects->overlay_path && !(path_beside(path, file->path, effects->overlay_path, error) &&
                                   myr_image_read(path, &effects->overlay, error)))
        return FAIL_IN(error, "overlay");
    effects->desc.lut = effects->lut;
    effects->desc.overlay = effects->overlay_path ? &effects->overlay : NULL;
    effects->desc.overlay_revision = 1;
    effects->lut_path = effects->overlay_path = NULL;
    return effects_check(&effects->desc, error);
}
