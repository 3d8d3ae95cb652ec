#include "import/dxf_text.h"

#include "import/text.h"

enum { NOT_A_CODE = -1, ENTITY_CODE = 0, LAST_CODE = 1071, MAX_LINES_AHEAD = 256 };

static int64_t code_in(text line)
{
    int64_t code;
    return next_integer(&line, &code) && !skip_blanks(&line) && code >= 0 && code <= LAST_CODE ? code : NOT_A_CODE;
}

// Other codes take a number or an entity's type, which cannot be empty.
static bool takes_string(int64_t code)
{
    static const int16_t ranges[][2] = {{1, 9},     {100, 109}, {300, 369}, {390, 399},
                                        {410, 419}, {430, 439}, {470, 481}, {999, 1009}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

// Whether the next line that is not blank can be a code. Follows every reading up to a line that can only be a value.
static bool can_start_pair(line_reader lines)
{
    bool after_code = false, after_value = true;
    int64_t previous = NOT_A_CODE;
    text line;
    for (size_t i = 0, number = lines.number; i < MAX_LINES_AHEAD && next_line(&lines, &line); i++) {
        int64_t code = code_in(line);
        if (code == NOT_A_CODE)
            return after_code;
        bool after_empty = after_code && takes_string(previous) && lines.number > number + 1;
        bool is_value = after_code && previous != ENTITY_CODE;
        after_code = after_value || after_empty;
        after_value = is_value;
        previous = code;
        number = lines.number;
    }
    return after_code || after_value;
}

// `lines` has just given the code, which came `spacing` lines after the value before it. Where both readings hold, a
// string is empty if more blank lines follow its code than precede it: always in a clean file, and rightly in one that
// is double-spaced.
static bool has_empty_value(line_reader lines, int64_t code, size_t spacing)
{
    line_reader ahead = lines;
    text next;
    if (!next_line(&ahead, &next) || ahead.number == lines.number + 1)
        return false;
    bool looks_empty = takes_string(code) && ahead.number - lines.number > spacing;
    return can_start_pair(lines) && (looks_empty || !can_start_pair(ahead));
}

size_t dxf_tidy_text(bytes file, uint8_t *tidy)
{
    size_t size = 0, number = 0;
    bool is_code = true;
    line_reader lines = lines_of(file, false);
    for (text line; next_line(&lines, &line); number = lines.number) {
        while (is_blank(line.end[-1]))
            line.end--;
        memcpy(tidy + size, line.at, line.end - line.at);
        size += line.end - line.at;
        tidy[size++] = '\n';
        if (is_code && has_empty_value(lines, code_in(line), lines.number - number))
            tidy[size++] = '\n';
        else
            is_code = !is_code;
    }
    return size;
}
