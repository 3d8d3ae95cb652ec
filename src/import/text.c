#include "import/text.h"

#include "base/input.h"

#include <float.h>
#include <stdio.h>

enum { EXACT_POWERS = 22, MAX_DIGITS = 19 };

// No number that lies halfway between two doubles has more digits.
enum { DECISIVE_DIGITS = 768 };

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

static inline const char *scan_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t value = *digits;
    for (; at < end && (unsigned char)(*at - '0') < 10; at++)
        value = 10 * value + (unsigned char)(*at - '0');
    *digits = value;
    return at;
}

// A fraction has most of a number's digits, so they are taken four at a time, the first in the lowest byte.
static inline const char *scan_fraction(const char *at, const char *end, uint64_t *digits)
{
    for (uint32_t four; end - at >= 4; at += 4) {
        memcpy(&four, at, sizeof four);
        four ^= 0x30303030;
        if ((four | (four + 0x06060606)) & 0xf0f0f0f0)
            break;
        uint32_t pairs = (10 * four + (four >> 8)) & 0x00ff00ff;
        *digits = 10000 * *digits + (pairs * (100 << 16 | 1) >> 16);
    }
    return scan_digits(at, end, digits);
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

// The C library is exact but slow. It is given no decimal point, which would depend on the locale.
static double round_by_all_digits(text number, int64_t exponent)
{
    char plain[DECISIVE_DIGITS + 32] = "0";
    size_t length = 1;
    bool has_more = false;
    for (const char *at = number.at; at < number.end; at++) {
        if (*at == '.' || (*at == '0' && length == 1))
            continue;
        if (length <= DECISIVE_DIGITS) {
            plain[length++] = *at;
        } else {
            has_more |= *at != '0';
            exponent++;
        }
    }
    snprintf(plain + length, sizeof plain - length, "%de%lld", has_more, (long long)exponent - 1);
    return strtod(plain, NULL);
}

static const double powers_of_ten[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// For a number whose digits or power of ten no double holds. A wider estimate decides all but those near a tie.
static double round_long_number(text number, int64_t digit_count, uint64_t digits, int64_t exponent)
{
    int64_t dropped = digit_count > MAX_DIGITS ? keep_leading_digits(number.at, number.end, &digits) : 0;
    int64_t places = llabs(exponent + dropped), first = MIN(places, EXACT_POWERS);
    if (places - first <= EXACT_POWERS) {
        long double power = (long double)powers_of_ten[first] * powers_of_ten[places - first];
        long double estimate = exponent + dropped < 0 ? (long double)digits / power : (long double)digits * power;
        long double doubt = estimate * (2 * LDBL_EPSILON + (dropped ? 1e-18L : 0));
        if ((double)(estimate - doubt) == (double)(estimate + doubt))
            return (double)estimate;
    }
    return round_by_all_digits(number, exponent);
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
        at = scan_fraction(fraction, end, &digits);
        exponent = fraction - at;
        digit_count -= exponent;
    }
    text number = {first, at};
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
    // With both operands exact there is only one rounding (Clinger, "How to read floating point numbers accurately").
    bool is_short = digit_count <= MAX_DIGITS && digits <= 1ULL << DBL_MANT_DIG && llabs(exponent) <= EXACT_POWERS;
    double magnitude = !is_short      ? round_long_number(number, digit_count, digits, exponent)
                       : exponent < 0 ? (double)digits / powers_of_ten[-exponent]
                                      : (double)digits * powers_of_ten[exponent];
    *value = copysign(magnitude, *line->at == '-' ? -1 : 1);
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
