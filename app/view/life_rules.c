// Replacing, saving and sharing the rules.
#include "life_window.h"
#include "outputs.h"
#include "paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void life_remember(life_window *app)
{
    rules_history *earlier = &app->earlier;
    if (!earlier->entries && !(earlier->entries = calloc(MOST_UNDONE, sizeof *earlier->entries)))
        return;
    earlier->entries[earlier->next] = app->rules;
    earlier->next = (earlier->next + 1) % MOST_UNDONE;
    earlier->count += earlier->count < MOST_UNDONE;
}

void life_undo(life_window *app)
{
    rules_history *earlier = &app->earlier;
    if (earlier->count == 0) {
        chrome_notice(&app->frame, "There are no earlier rules");
        return;
    }
    earlier->count--;
    earlier->next = (earlier->next + MOST_UNDONE - 1) % MOST_UNDONE;
    app->rules = earlier->entries[earlier->next];
    app->restarts = true;
}

void life_randomise(life_window *app)
{
    life_remember(app);
    app->rules.seed = app->rules.seed * 747796405U + (uint32_t)fmod(now_seconds() * 1e9, UINT32_MAX);
    myr_life_generate_species(&app->rules);
    app->restarts = true;
}

static void restart_with(life_window *app, const myr_life_rules *rules)
{
    life_remember(app);
    app->rules = *rules;
    app->restarts = true;
}

// The number of particles and their world stay, as they were chosen to suit the device.
void life_use_preset(life_window *app, const char *name)
{
    myr_error error;
    myr_life_rules preset;
    if (!chrome_check(&app->frame, myr_life_preset(name, &preset, &error), &error))
        return;
    preset.particle_count = app->rules.particle_count;
    memcpy(preset.size, app->rules.size, sizeof preset.size);
    restart_with(app, &preset);
}

void life_load(life_window *app, const char *source)
{
    myr_error error;
    myr_life_rules loaded;
    bool is_file = rules_path(&(system_settings){.source = source}) != NULL;
    if (!chrome_check(&app->frame, (is_file ? myr_life_read_rules : myr_life_parse_link)(source, &loaded, &error),
                      &error))
        return;
    restart_with(app, &loaded);
    app->frame.problem[0] = '\0';
    chrome_notice(&app->frame, "Loaded %s", is_file ? file_name(source) : "the link");
}

void life_save(life_window *app, const char *path)
{
    myr_error error;
    char name[PATH_MAX];
    unused_name(name, "life", "", ".json");
    path = path ? path : name;
    if (chrome_check(&app->frame, check_output(path, NULL, &error) && myr_life_write_rules(&app->rules, path, &error),
                     &error))
        chrome_notice(&app->frame, "Saved %s", path);
}

void life_copy_link(life_window *app)
{
    myr_error error;
    char link[MYR_LIFE_MAX_LINK];
    if (!myr_life_species_are_generated(&app->rules)) {
        chrome_notice(&app->frame, "A link holds only a seed: save these species as a file");
    } else if (chrome_check(&app->frame, myr_life_format_link(&app->rules, link, &error), &error)) {
        glfwSetClipboardString(NULL, link);
        chrome_notice(&app->frame, "Copied the link");
    }
}
