// JSON that tests write with single quotes for double ones.
#pragma once

#include "base/error.h"

void double_quotes(char *text);

// As scratch_text.
PRINTF_LIKE(2) const char *scratch_json(const char *name, const char *format, ...);
