// Widgets for the values of Myriad that both windows show.
#pragma once

#include "ui.h"

// As in 950, 12.3 k or 1.23 M.
const char *format_count(char text[32], double count);
void show_pass_times(const myr_pass_time *passes, uint32_t count);
void show_bytes(const char *label, uint64_t bytes);

// For colours that are kept linear.
bool edit_color(const char *label, double linear[3]);
uint32_t color_to_paint(const double linear[3]);

// `name` gives NULL past the last choice.
bool edit_choice(const char *label, const char *(*name)(uint32_t index), uint32_t *index);
bool edit_tone(myr_tonemap *tonemap, float *exposure);
