#include "support/json_text.h"

#include "support/test.h"

#include <stdio.h>
#include <string.h>

void double_quotes(char *text)
{
    while ((text = strchr(text, '\'')))
        *text = '"';
}

const char *scratch_json(const char *name, const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert_true(length >= 0 && length < (int)sizeof text);
    double_quotes(text);
    return scratch_text(name, text);
}
