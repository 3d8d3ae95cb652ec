#include "widgets.h"

#include <math.h>
#include <stdio.h>

const char *format_count(char text[32], double count)
{
    static const char *const units[] = {"", " k", " M", " billion", " trillion"};
    int unit = 0;
    for (; count >= 999.5 && unit < 4; unit++)
        count /= 1000;
    snprintf(text, 32, "%.3g%s", count, units[unit]);
    return text;
}

void show_pass_times(const myr_pass_time *passes, uint32_t count)
{
    double longest = 0;
    for (uint32_t i = 0; i < count; i++)
        longest = fmax(longest, passes[i].milliseconds);
    for (uint32_t i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.*f ms", longest < 10 ? 3 : 1, passes[i].milliseconds);
        ui_bar(passes[i].name, text, passes[i].milliseconds / longest);
    }
}

void show_bytes(const char *label, uint64_t bytes)
{
    char text[32];
    snprintf(text, sizeof text, "%.1f MiB", (double)bytes / (1 << 20));
    ui_pair(label, text);
}

// A plain power is close enough for a swatch.
#define GAMMA 2.2

bool edit_color(const char *label, double linear[3])
{
    // A colour brighter than white keeps its brightness.
    double peak = fmax(fmax(linear[0], linear[1]), fmax(linear[2], 1));
    float shown[3];
    for (int i = 0; i < 3; i++)
        shown[i] = (float)pow(linear[i] / peak, 1 / GAMMA);
    if (!ui_color(label, shown))
        return false;
    for (int i = 0; i < 3; i++)
        linear[i] = pow(shown[i], GAMMA) * peak;
    return true;
}

uint32_t color_to_paint(const double linear[3])
{
    uint32_t color = 255;
    for (int i = 0; i < 3; i++)
        color |= (uint32_t)lround(255 * pow(fmin(fmax(linear[i], 0), 1), 1 / GAMMA)) << (24 - 8 * i);
    return color;
}

const char *const tonemap_names[] = {"neutral", "aces", "reinhard", "none", NULL};

bool edit_choice(const char *label, const char *const *names, uint32_t *index)
{
    uint32_t before = *index;
    if (!ui_begin_choice(label, names[before]))
        return false;
    for (uint32_t i = 0; names[i]; i++)
        *index = ui_list_item(names[i], i == before ? UI_ACCENT : UI_PLAIN) ? i : *index;
    ui_end_choice();
    return *index != before;
}

bool edit_tone(myr_tonemap *tonemap, float *exposure)
{
    uint32_t curve = *tonemap;
    double stops = *exposure;
    bool changed = edit_choice("Tone curve", tonemap_names, &curve);
    changed |= ui_slider("Exposure", &stops, -8, 8, false, "%+.1f EV");
    *tonemap = (myr_tonemap)curve;
    *exposure = (float)stops;
    return changed;
}
