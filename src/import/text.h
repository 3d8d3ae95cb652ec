// Reading text formats: lines, words and numbers, with no terminator and no locale.
#pragma once

#include "base/file.h"
#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

// What is left of a file, a line or a word. Reading moves `at`.
typedef struct text {
    const char *at, *end;
} text;

// For "%.*s": at most 40 characters.
#define QUOTE(span) (int)MIN((span).end - (span).at, 40), (span).at

typedef struct line_reader {
    text rest;
    size_t number;  // of the last line read, from 1
    char newline;   // a carriage return in files that have no line feeds
    bool continues; // whether a backslash at the end of a line joins the next to it
} line_reader;

// Skips a byte-order mark.
line_reader lines_of(bytes file, bool continues);

// Takes about `size` bytes of whole lines from the front. The piece counts its lines from 0.
line_reader lines_take(line_reader *lines, size_t size);

// Whether the line that runs from `begin` to `end` has a backslash as its last character.
static inline bool ends_in_backslash(const char *begin, const char *end)
{
    while (end > begin && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return end > begin && end[-1] == '\\';
}

static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

// Skips blanks, and a backslash that stands alone. False if nothing is left.
static inline bool skip_blanks(text *line)
{
    const char *at = line->at;
    while (at < line->end && (is_blank(*at) || (*at == '\\' && (at + 1 == line->end || is_blank(at[1])))))
        at++;
    line->at = at;
    return at < line->end;
}

// Gives the next line that is not blank, from its first word.
static inline bool next_line(line_reader *lines, text *line)
{
    while (lines->rest.at < lines->rest.end) {
        line->at = lines->rest.at;
        // A comment may well end in a Windows folder.
        bool continues = lines->continues && *line->at != '#';
        const char *begin;
        do {
            begin = lines->rest.at;
            const char *newline = memchr(begin, lines->newline, lines->rest.end - begin);
            line->end = newline ? newline : lines->rest.end;
            lines->rest.at = line->end + (newline != NULL);
            lines->number++;
        } while (continues && ends_in_backslash(begin, line->end) && lines->rest.at < lines->rest.end);
        if (skip_blanks(line))
            return true;
    }
    return false;
}

// Empty at the end of the line.
static inline text next_word(text *line)
{
    skip_blanks(line);
    text word = {line->at, line->at};
    while (word.end < line->end && !is_blank(*word.end))
        word.end++;
    line->at = word.end;
    return word;
}

// In any letter case. `name` is in lower case.
static inline bool word_is(text word, const char *name)
{
    size_t length = strlen(name);
    if ((size_t)(word.end - word.at) != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((word.at[i] >= 'A' && word.at[i] <= 'Z' ? word.at[i] + ('a' - 'A') : word.at[i]) != name[i])
            return false;
    return true;
}

// Without blanks or a pair of quotation marks around it.
text trimmed(text span);

// Copies as much as fits, with a terminator.
void text_copy(char *copy, size_t size, text span);

// Reads up to 18 digits and a sign right at `line->at`, whatever follows them.
static inline bool scan_integer(text *line, int64_t *value)
{
    const char *at = line->at;
    bool negative = at < line->end && *at == '-';
    at += at < line->end && (negative || *at == '+');
    const char *first = at;
    uint64_t magnitude = 0;
    for (; at < line->end && (unsigned char)(*at - '0') < 10; at++)
        magnitude = 10 * magnitude + (unsigned char)(*at - '0');
    if (at == first || at - first > 18)
        return false;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    line->at = at;
    return true;
}

// Reads the next word if it is an integer.
static inline bool next_integer(text *line, int64_t *value)
{
    text rest = *line;
    while (rest.at < rest.end && is_blank(*rest.at))
        rest.at++;
    if (!scan_integer(&rest, value) || (rest.at < rest.end && !is_blank(*rest.at)))
        return false;
    *line = rest;
    return true;
}

// Reads the next word if it is a decimal number, an infinity or a NaN. The result is the nearest double.
bool next_number(text *line, double *value);

// Sets the error for a line at which next_number has failed.
void report_bad_number(text line, myr_error *error);

static inline bool expect_number(text *line, double *value, myr_error *error)
{
    return next_number(line, value) || (report_bad_number(*line, error), false);
}

// Three numbers that must be finite.
bool expect_position(text *line, dvec3 *position, myr_error *error);
