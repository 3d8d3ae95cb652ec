// For programs that edit scene files.
#pragma once

#include "myriad/core.h"

// The file as plain JSON, laid over any files that it extends. Its keys are not checked. Release it with free().
MYR_API char *myr_scene_file_text(const char *path, myr_error *error);
