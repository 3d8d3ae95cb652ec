// "effects".
#include "scene/file/scene_file.h"
#include "scene/ranges.h"

static const char *const tonemap_names[] = {"neutral", "aces", "reinhard", "none", NULL};
static const char *const quality_names[] = {"high", "medium", "low", NULL};

#define EFFECTS(member) offsetof(scene_effects, member)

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

bool read_effects(scene_file *file, json_t *object, myr_error *error)
{
    scene_effects *effects = &file->scene->effects;
    *effects = (scene_effects){myr_effects_default_desc(), .is_given = true};
    char path[PATH_MAX];
    if (!read_object(object, effects_kind, effects, error))
        return false;
    if (effects->lut_path &&
        !(find_named_file(file, effects->lut_path, path, error) && (effects->lut = myr_lut_read(path, error))))
        return FAIL_IN(error, "lut");
    if (effects->overlay_path &&
        !(find_named_file(file, effects->overlay_path, path, error) && myr_image_read(path, &effects->overlay, error)))
        return FAIL_IN(error, "overlay");
    effects->desc.lut = effects->lut;
    effects->desc.overlay = effects->overlay_path ? &effects->overlay : NULL;
    effects->desc.overlay_revision = 1;
    effects->lut_path = effects->overlay_path = NULL;
    return effects_check(&effects->desc, error);
}
