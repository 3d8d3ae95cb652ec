// Running a reader that cannot be trusted with a damaged file.
#pragma once

#include "import/reader.h"

// Runs `reader` in a child process, whose memory and processor time are capped by the size of the files that it reads.
// A crash there is an error here. Only meshes, placements, materials, images, dependencies and warnings come back. The
// reader gets one thread and no observer, and may be run more than once.
bool read_isolated(reader_function *reader, const reader_input *input, model *result, myr_error *error);
