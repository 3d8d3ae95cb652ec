// The effects' widgets, and their part of a saved view.
#include "navigation.h"
#include "paths.h"
#include "viewer.h"

#define EFFECT(member) FIELD(myr_effects_desc, member)
#define USUAL_F_NUMBER 2.8

static const control exposure_controls[] = {
    {EFFECT(auto_exposure), "Automatic exposure", CONTROL_FLAG},
    {EFFECT(exposure_range), .kind = CONTROL_PAIR},
    {EFFECT(adaptation_seconds)},
    {0},
};

static const control focus_controls[] = {
    {EFFECT(f_number), "Aperture", CONTROL_FACTOR, 0.05, 32, "f/%.2g"},
    {EFFECT(unit_metres), "Metres in a unit", CONTROL_FACTOR, 1e-4, 100, "%.3g"},
    {EFFECT(max_blur), "Widest blur", CONTROL_NUMBER, 0.005, 0.25, "%.3f"},
    {EFFECT(focus_distance)},
    {0},
};

static const control lens_controls[] = {
    {EFFECT(bloom), "Bloom", CONTROL_NUMBER, 0, 0.5},
    {EFFECT(bloom_spread), "Bloom spread", CONTROL_NUMBER, 0, 1},
    {EFFECT(vignette), "Vignette", CONTROL_NUMBER, 0, 1},
    {EFFECT(distortion), "Distortion", CONTROL_NUMBER, -0.25, 1},
    {EFFECT(chromatic_aberration), "Colour fringes", CONTROL_NUMBER, 0, 0.03, "%.3f"},
    {0},
};

static const control grade_controls[] = {
    {EFFECT(brightness), "Brightness", CONTROL_NUMBER, -0.5, 0.5},
    {EFFECT(contrast), "Contrast", CONTROL_NUMBER, -1, 1},
    {EFFECT(dither), "Dither", CONTROL_FLAG},
    {0},
};

static bool edit_focus(myr_frame_desc *desc, const myr_info *scene)
{
    myr_effects_desc *effects = &desc->effects;
    bool is_on = effects->f_number > 0, is_automatic = effects->focus_distance == 0;
    bool changed = ui_heading("Depth of field", &is_on);
    if (changed)
        effects->f_number = is_on ? USUAL_F_NUMBER : 0;
    if (!is_on)
        return changed;
    changed |= controls_edit(focus_controls, effects, scene);
    if (ui_switch("Focus on the middle", &is_automatic)) {
        effects->focus_distance = is_automatic ? 0 : camera_distance(&desc->camera);
        changed = true;
    }
    double size = scene_size(scene);
    return (!is_automatic && ui_slider("Focus", &effects->focus_distance, size / 1000, size * 10, true, "%.4g")) ||
           changed;
}

bool edit_effects(myr_frame_desc *desc, const myr_info *scene)
{
    uint32_t quality = desc->quality;
    ui_heading("Exposure", NULL);
    bool changed = edit_tone(&desc->tonemap, &desc->exposure);
    changed |= controls_edit(exposure_controls, &desc->effects, scene);
    changed |= edit_focus(desc, scene);
    ui_heading("Lens", NULL);
    changed |= controls_edit(lens_controls, &desc->effects, scene);
    ui_heading("Grade", NULL);
    changed |= controls_edit(grade_controls, &desc->effects, scene);
    ui_heading("Shadows, air and blur", NULL);
    changed |= edit_choice("Quality", quality_name, &quality);
    desc->quality = (myr_quality)quality;
    return changed;
}

static bool write_file_key(json_t *object, const char *key, bool is_used, const char *given, const char *path)
{
    if (!is_used)
        json_object_del(object, key);
    return !given || json_object_set_new(object, key, path_to_json(path, given)) == 0;
}

bool write_effects(const viewer *app, json_t *document, const char *path)
{
    const myr_frame_desc *desc = &app->desc;
    const myr_effects_desc usual = myr_effects_default_desc(), *effects = &desc->effects;
    json_t *object = json_pack("{ss ss sf}", "tonemap", tonemap_name(desc->tonemap), "quality",
                               quality_name(desc->quality), "exposure", (double)desc->exposure);
    const control *const tables[] = {exposure_controls, focus_controls, lens_controls, grade_controls};
    json_object_update_missing(object, json_object_get(document, "effects"));
    bool ok = json_object_set_new(document, "effects", object) == 0;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        ok = ok && controls_write(tables[i], effects, &usual, object);
    return ok && write_file_key(object, "lut", effects->lut, app->settings.effects.lut_path, path) &&
           write_file_key(object, "overlay", effects->overlay, app->settings.effects.overlay_path, path);
}
