#include "life/float_text.h"

#include <charconv>

char *print_float(char text[FLOAT_TEXT_BYTES], float value)
{
    return std::to_chars(text, text + FLOAT_TEXT_BYTES, value, std::chars_format::general, 9).ptr;
}
