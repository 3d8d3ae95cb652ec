// Gathering a window's events into its `input`.
#pragma once

#include "window.h"

enum { SETTLING_FRAMES = 3 };

void input_listen(window *view);
// Forgets what has been handled.
void input_reset(window *view);
void input_forget_keys(window *view);
