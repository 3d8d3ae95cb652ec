#include "effects.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define NOT_CHOSEN UINT32_MAX

static const double usual_f_number = 2.8;

const char *quality_name(uint32_t index)
{
    return (const char *[]){
        [MYR_QUALITY_HIGH] = "high", [MYR_QUALITY_MEDIUM] = "medium", [MYR_QUALITY_LOW] = "low", NULL}[index];
}

// A number, or 0 for the word that follows the bar in the option's value, as in "N|off".
static bool parse_number_or_word(const option *spec, const char *text, void *field, myr_error *error)
{
    const char *word = strchr(spec->value, '|') + 1;
    *(double *)field = 0;
    return strcasecmp(text, word) == 0 || parse_number(spec, text, field, error) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "expected %s or a number from %g to %g", word, spec->min, spec->max);
}

#define SETTING(field) .offset = offsetof(effect_settings, field)

const option effect_options[] = {
    {"--quality", "NAME", "Work spent on shadows, air and blur", parse_choice, SETTING(quality),
     .choice = quality_name},
    {"--resolution-scale", "SHARE", "Draw a sequence smaller, and scale it up over time", parse_number,
     SETTING(resolution_scale), .min = 0.25, .max = 1},
    {"--no-effects", NULL, "Ignore the scene file's effects", parse_switch, SETTING(ignores_scene)},
    {"--auto-exposure", NULL, "Expose by the picture's histogram; --exposure adds to that", parse_switch,
     SETTING(given.auto_exposure)},
    {"--f-number", "N|off", "Depth of field, as with a full-frame camera", parse_number_or_word,
     SETTING(given.f_number), .min = 0.01, .max = 1000},
    {"--focus", "DISTANCE|auto", "What is sharp (default: what is in the middle)", parse_number_or_word,
     SETTING(given.focus_distance), .min = 1e-12, .max = 1e12},
    {"--unit", "METRES", "The length of the scene's unit, for the lens and --sky (default 1)", parse_number,
     SETTING(given.unit_metres), .min = 1e-12, .max = 1e12},
    {"--max-blur", "SHARE", "The widest blur, as a share of the height (default 0.06)", parse_number,
     SETTING(given.max_blur), .min = 0.001, .max = 0.25},
    {"--bloom", "SHARE", "Light that scatters into a glow; try 0.05", parse_number, SETTING(given.bloom), .max = 1},
    {"--bloom-spread", "N", "From 0 for a tight glow to 1 for a veil (default 0.6)", parse_number,
     SETTING(given.bloom_spread), .max = 1},
    {"--distortion", "N", "Barrel, or below 0 pincushion; try 0.1", parse_number, SETTING(given.distortion),
     .min = -0.25, .max = 1},
    {"--chromatic-aberration", "N", "Colour fringes; try 0.003", parse_number, SETTING(given.chromatic_aberration),
     .max = 0.1},
    {"--vignette", "SHARE", "Light that the corners lose", parse_number, SETTING(given.vignette), .max = 1},
    {"--brightness", "N", "From -1 to 1", parse_number, SETTING(given.brightness), .min = -1, .max = 1},
    {"--contrast", "N", "From -1 to 1", parse_number, SETTING(given.contrast), .min = -1, .max = 1},
    {"--lut", "FILE", "Grade by a .cube file, or a strip such as a 256x16 PNG", parse_text, SETTING(lut_path)},
    {"--dither", NULL, "Hide bands in smooth gradients", parse_switch, SETTING(given.dither)},
    {"--overlay", "PICTURE", "Lay it over the result", parse_text, SETTING(overlay_path)},
    {0},
};

static bool sets_effect_number(const option *spec)
{
    return spec->offset < sizeof(myr_effects_desc) && spec->parse != parse_switch;
}

effect_settings no_effect_settings(picture_settings *picture)
{
    effect_settings settings = {.quality = NOT_CHOSEN};
    for (const option *spec = effect_options; spec->name; spec++)
        if (sets_effect_number(spec))
            *(double *)((char *)&settings.given + spec->offset) = NAN;
    picture->tonemap = NOT_CHOSEN;
    picture->exposure = NAN;
    return settings;
}

bool load_effect_files(effect_settings *settings, myr_error *error)
{
    return (!settings->lut_path || (settings->lut = myr_lut_read(settings->lut_path, error))) &&
           (!settings->overlay_path || myr_image_read(settings->overlay_path, &settings->overlay, error));
}

void free_effect_files(effect_settings *settings)
{
    myr_lut_destroy(settings->lut);
    myr_image_free(&settings->overlay);
}

static void override_effects(const effect_settings *settings, myr_effects_desc *effects)
{
    if (!isnan(settings->given.focus_distance) && effects->f_number == 0)
        effects->f_number = usual_f_number;
    for (const option *spec = effect_options; spec->name; spec++) {
        const char *given = (const char *)&settings->given + spec->offset;
        if (sets_effect_number(spec) && !isnan(*(const double *)given))
            *(double *)((char *)effects + spec->offset) = *(const double *)given;
    }
    effects->auto_exposure |= settings->given.auto_exposure;
    effects->dither |= settings->given.dither;
    effects->lut = settings->lut ? settings->lut : effects->lut;
    effects->overlay = settings->overlay_path ? &settings->overlay : effects->overlay;
    effects->overlay_revision = 1;
}

void apply_effect_settings(const effect_settings *settings, const picture_settings *picture, const myr_scene *scene,
                           myr_frame_desc *frame)
{
    // With no tone curve, the picture is a measurement.
    if (!settings->ignores_scene && picture->tonemap != MYR_TONEMAP_NONE)
        myr_scene_apply_effects(scene, frame);
    if (picture->tonemap != NOT_CHOSEN)
        frame->tonemap = (myr_tonemap)picture->tonemap;
    if (settings->quality != NOT_CHOSEN)
        frame->quality = (myr_quality)settings->quality;
    if (!isnan(picture->exposure)) {
        frame->exposure = (float)picture->exposure;
        frame->effects.auto_exposure = false;
    }
    frame->resolution_scale = (float)settings->resolution_scale;
    override_effects(settings, &frame->effects);
}
