// The emitters' widgets, and their part of a saved view.
#include "viewer.h"

#include <stdio.h>

#define EMITTER(member) FIELD(myr_emitter_desc, member)

enum { BURST = 1000 };

// Emitters differ in scale by far, so these are edited as factors on what they were.
static const control factor_controls[] = {
    {EMITTER(rate), "Births"},
    {EMITTER(lifetime), "Lifetime", CONTROL_PAIR},
    {EMITTER(speed), "Speed", CONTROL_PAIR},
    {EMITTER(gravity), "Gravity", CONTROL_VECTOR},
    {EMITTER(noise), "Turbulence"},
    {EMITTER(size), "Size", CONTROL_PAIR},
    {0},
};

enum { FIXED_IN_SUB_EMITTERS = 2 }; // the first of those

static const control plain_controls[] = {
    {EMITTER(spread), "Spread", CONTROL_NUMBER, 0, 180, "%.0f°"},
    {EMITTER(drag), "Drag", CONTROL_NUMBER, 0, 10},
    {EMITTER(color), "Colour", CONTROL_COLOR},
    {EMITTER(alpha), "Opacity", CONTROL_NUMBER, 0, 1},
    {EMITTER(lit), "Lit", CONTROL_FLAG},
    {0},
};

static bool get_emitter(const viewer *app, uint32_t index, myr_emitter_desc *desc)
{
    myr_error error;
    return myr_scene_get_emitter(app->open.scene, myr_scene_emitter_at(app->open.scene, index), desc, &error);
}

// Emitters are added depth first. `index` counts down to the wanted one.
static json_t *find_entry(const json_t *list, uint32_t *index)
{
    json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        found = (*index)-- == 0 ? entry : find_entry(json_object_get(entry, "sub_emitters"), index);
    }
    return found;
}

static json_t *entry_of(const json_t *document, uint32_t index)
{
    return find_entry(json_object_get(document, "particles"), &index);
}

static const char *emitter_name(const viewer *app, uint32_t index, char name[40])
{
    const char *description = json_string_value(json_object_get(entry_of(app->open.document, index), "description"));
    snprintf(name, 40, "%u  %.24s", index + 1, description ? description : "");
    return name;
}

static void choose_emitter(viewer *app)
{
    char name[40];
    emitter_edits *edits = &app->emitters;
    if (!myr_scene_emitter_at(app->open.scene, 1).id ||
        !ui_begin_choice("Emitter", emitter_name(app, edits->chosen, name)))
        return;
    for (uint32_t i = 0; myr_scene_emitter_at(app->open.scene, i).id; i++)
        if (ui_list_item(emitter_name(app, i, name), i == edits->chosen ? UI_ACCENT : UI_PLAIN))
            edits->chosen = i;
    ui_end_choice();
}

void edit_particles(viewer *app)
{
    emitter_edits *edits = &app->emitters;
    myr_emitter_desc desc, first = myr_emitter_default_desc();
    myr_error error;
    ui_heading("Particles", NULL);
    choose_emitter(app);
    if (!get_emitter(app, edits->chosen, &desc)) {
        ui_text(UI_DIM, "The scene has no emitters.");
        return;
    }
    controls_read(factor_controls, entry_of(app->open.document, edits->chosen), &first);
    myr_emitter emitter = myr_scene_emitter_at(app->open.scene, edits->chosen);
    bool changed = controls_edit_factors(factor_controls + (desc.parent.id ? FIXED_IN_SUB_EMITTERS : 0), &desc, &first);
    changed |= controls_edit(plain_controls, &desc, &app->info);
    if (changed && chrome_check(&app->frame, myr_scene_set_emitter(app->open.scene, emitter, &desc, &error), &error)) {
        edits->is_edited[edits->chosen] = edits->owes_replay = true;
        pacing_disturb(&app->pace);
    }
    if (!desc.parent.id && !desc.life && ui_button("Fire a burst", false))
        app->time.plays |=
            chrome_check(&app->frame, myr_scene_fire_burst(app->open.scene, emitter, BURST, &error), &error);
}

bool write_particles(const viewer *app, json_t *document)
{
    const myr_emitter_desc usual = myr_emitter_default_desc();
    for (uint32_t i = 0; i < MYR_MAX_EMITTERS; i++) {
        myr_emitter_desc desc;
        if (app->emitters.is_edited[i] &&
            !(get_emitter(app, i, &desc) && controls_write(factor_controls, &desc, &usual, entry_of(document, i)) &&
              controls_write(plain_controls, &desc, &usual, entry_of(document, i))))
            return false;
    }
    return true;
}
