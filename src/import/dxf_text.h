// A DXF file is pairs of lines: a group code, then its value. So a blank line is either an empty value or nothing.
#pragma once

#include "base/file.h"

// Copies the text with no blank lines but its empty values. `tidy` has room for one byte more. Returns the size.
size_t dxf_tidy_text(bytes file, uint8_t *tidy);
