#include "import/text.h"

#include "base/input.h"

enum { EXACT_POWERS = 22, MAX_DIGITS = 19 };

line_reader lines_of(bytes file, bool continues)
{
    file = without_byte_order_mark(file);
    text all = {(const char *)file.data, (const char *)file.data + file.size};
    size_t start = MIN((size_t)(all.end - all.at), (size_t)4096);
    bool returns_only = !memchr(all.at, '\n', start) && start > 0 && memchr(all.at, '\r', start - 1);
    return (line_reader){all, 0, returns_only ? '\r' : '\n', continues};
}

line_reader lines_take(line_reader *lines, size_t size)
{
    line_reader piece = *lines;
    piece.number = 0;
    const char *at = lines->rest.at + MIN(size, (size_t)(lines->rest.end - lines->rest.at));
    while (at < lines->rest.end) {
        const char *newline = memchr(at, lines->newline, lines->rest.end - at);
        at = newline ? newline + 1 : lines->rest.end;
        if (newline && !(lines->continues && ends_in_backslash(piece.rest.at, newline)))
            break;
    }
    piece.rest.end = lines->rest.at = at;
    return piece;
}

text trimmed(text span)
{
    skip_blanks(&span);
    while (span.end > span.at && is_blank(span.end[-1]))
        span.end--;
    if (span.end - span.at >= 2 && span.at[0] == '"' && span.end[-1] == '"')
        return (text){span.at + 1, span.end - 1};
    return span;
}

void text_copy(char *copy, size_t size, text span)
{
    size_t length = MIN((size_t)(span.end - span.at), size - 1);
    memcpy(copy, span.at, length);
    copy[length] = '\0';
}

// As C libraries print them: "inf", "-nan(ind)", "1.#QNAN".
static bool next_non_finite(text *line, double *value)
{
    text rest = *line, word = next_word(&rest);
    word.at += word.at < word.end && (*word.at == '-' || *word.at == '+');
    text start = {word.at, word.at + MIN(word.end - word.at, 3)};
    if (word_is(word, "inf") || word_is(word, "infinity"))
        *value = *line->at == '-' ? -INFINITY : INFINITY;
    else if (word_is(start, "1.#") || (word_is(start, "nan") && (start.end == word.end || *start.end == '(')))
        *value = NAN;
    else
        return false;
    *line = rest;
    return true;
}

static double scale_by_power_of_ten(double value, int64_t exponent)
{
    static const double powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    exponent = CLAMP(exponent, -400, 400);
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS)
        value /= powers[EXACT_POWERS];
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS)
        value *= powers[EXACT_POWERS];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

static inline const char *scan_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t value = *digits;
    for (; at < end && (unsigned char)(*at - '0') < 10; at++)
        value = 10 * value + (unsigned char)(*at - '0');
    *digits = value;
    return at;
}

// For more digits than fit: keeps the leading ones, and returns how many were dropped.
static int64_t keep_leading_digits(const char *at, const char *end, uint64_t *digits)
{
    int64_t dropped = 0;
    for (*digits = 0; at < end; at++) {
        if (*at != '.' && *digits < 1000000000000000000U)
            *digits = 10 * *digits + (unsigned char)(*at - '0');
        else
            dropped += *at != '.';
    }
    return dropped;
}

bool next_number(text *line, double *value)
{
    if (!skip_blanks(line))
        return false;
    const char *end = line->end, *first = line->at + (*line->at == '-' || *line->at == '+');
    uint64_t digits = 0;
    int64_t exponent = 0;
    const char *at = scan_digits(first, end, &digits);
    int64_t digit_count = at - first;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, &digits);
        exponent = fraction - at;
        digit_count -= exponent;
    }
    if (digit_count > MAX_DIGITS)
        exponent += keep_leading_digits(first, at, &digits);
    if (at < end && (*at | 0x20) == 'e') {
        text rest = {at + 1, end};
        int64_t written;
        if (!scan_integer(&rest, &written))
            return false;
        exponent += written;
        at = rest.at;
    }
    if (digit_count == 0 || (at < end && !is_blank(*at) && *at != '\\'))
        return next_non_finite(line, value);
    *value = copysign(scale_by_power_of_ten((double)digits, exponent), *line->at == '-' ? -1 : 1);
    line->at = at;
    return true;
}

void report_bad_number(text line, myr_error *error)
{
    text word = next_word(&line);
    if (word.at == word.end)
        error_set(error, MYR_ERROR_FORMAT, "a number is missing");
    else
        error_set(error, MYR_ERROR_FORMAT, "\"%.*s\" is not a number%s", QUOTE(word),
                  memchr(word.at, ',', word.end - word.at) ? ": use decimal points, and spaces between numbers" : "");
}

bool expect_position(text *line, dvec3 *position, myr_error *error)
{
    return expect_number(line, &position->x, error) && expect_number(line, &position->y, error) &&
           expect_number(line, &position->z, error) &&
           (dvec3_is_finite(*position) || FAIL(error, MYR_ERROR_FORMAT, "the position is not a finite number"));
}
