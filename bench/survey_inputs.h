// The files that the surveyed commands read. Each is written when a command first names it.
#pragma once

#include "command.h"

typedef struct survey_inputs {
    scratch_folder folder;
    double scale; // of the usual sizes
} survey_inputs;

// Copies `text` with the scale applied: ~N is a count, and ^N the side of a square.
void survey_scale_text(const survey_inputs *inputs, const char *text, char *scaled, size_t size);

// Puts the input in the folder, with those that it refers to, unless it is there.
bool survey_provide(const survey_inputs *inputs, const char *name, myr_error *error);

// Removes the inputs, and leaves the commands' caches.
void survey_rescale(survey_inputs *inputs, double scale);
