// Running a reader that cannot be trusted with a damaged file.
#pragma once

#include "import/reader.h"

// Runs `reader` in a child process, whose memory is capped by the file's allowance and whose processor time by the
// file's size. A crash there is an error here. Only meshes, placements, materials, images, dependencies and warnings
// come back. The reader gets one thread and no observer.
bool read_isolated(reader_function *reader, const reader_input *input, model *result, myr_error *error);
