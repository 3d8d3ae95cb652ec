#include "widgets.h"

#include "settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *format_count(char text[32], double count)
{
    static const char *const units[] = {"", " k", " M", " billion", " trillion"};
    int unit = 0;
    for (; count >= 999.5 && unit < 4; unit++)
        count /= 1000;
    snprintf(text, 32, "%.3g%s", count, units[unit]);
    return text;
}

static int slowest_first(const void *a, const void *b)
{
    double first = ((const myr_pass_time *)a)->milliseconds, second = ((const myr_pass_time *)b)->milliseconds;
    return (first < second) - (first > second);
}

void show_pass_times(const myr_pass_time *passes, uint32_t count)
{
    myr_pass_time sorted[MYR_MAX_PASSES];
    memcpy(sorted, passes, count * sizeof *passes);
    qsort(sorted, count, sizeof *sorted, slowest_first);
    for (uint32_t i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.*f ms", sorted[0].milliseconds < 10 ? 3 : 1, sorted[i].milliseconds);
        ui_bar(sorted[i].name, text, sorted[i].milliseconds / sorted[0].milliseconds);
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

bool edit_choice(const char *label, const char *(*name)(uint32_t index), uint32_t *index)
{
    uint32_t before = *index;
    if (!ui_begin_choice(label, name(before)))
        return false;
    for (uint32_t i = 0; name(i); i++)
        *index = ui_list_item(name(i), i == before ? UI_ACCENT : UI_PLAIN) ? i : *index;
    ui_end_choice();
    return *index != before;
}

bool edit_tone(myr_tonemap *tonemap, float *exposure)
{
    uint32_t curve = *tonemap;
    double stops = *exposure;
    bool changed = edit_choice("Tone curve", tonemap_name, &curve);
    changed |= ui_slider("Exposure", &stops, -8, 8, false, "%+.1f EV");
    *tonemap = (myr_tonemap)curve;
    *exposure = (float)stops;
    return changed;
}
