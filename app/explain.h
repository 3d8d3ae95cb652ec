// The anatomy of a frame, as one page that needs no other file.
#pragma once

#include "myriad/render.h"

// Makes the folder, and finds before the long work what would stop the page from being written.
bool explain_prepare(const char *folder, const char *input, myr_error *error);

// `frame` is the last that the renderer drew, with `time_passes`. The renderer then draws each of its views.
bool explain_frame(const char *folder, const char *input, const myr_device *device, myr_renderer *renderer,
                   const myr_frame_desc *frame, myr_error *error);
