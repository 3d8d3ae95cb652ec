#include "frames.h"

#include <stdio.h>
#include <string.h>

static bool skip(const char **text, char letter)
{
    bool found = **text == letter;
    *text += found;
    return found;
}

// Reads N, A-B or A-BxSTEP, and the comma after it.
static bool read_range(frame_list *frames)
{
    const char **text = &frames->rest;
    if (!read_digits(text, MAX_FRAME_NUMBER, &frames->next))
        return false;
    frames->last = frames->next;
    frames->step = 1;
    if (skip(text, '-') && (!read_digits(text, MAX_FRAME_NUMBER, &frames->last) ||
                            (skip(text, 'x') && !read_digits(text, MAX_FRAME_NUMBER, &frames->step))))
        return false;
    return frames->last >= frames->next && frames->step > 0 && (skip(text, ',') ? **text != '\0' : **text == '\0');
}

bool parse_frames(const option *spec, const char *text, void *field, myr_error *error)
{
    (void)spec;
    frame_list check = *(frame_list *)field = (frame_list){.rest = text};
    do {
        if (!read_range(&check))
            return FAIL(error, MYR_ERROR_ARGUMENT,
                        "expected N, A-B, A-BxSTEP or a comma list of them, rising, up to %d", MAX_FRAME_NUMBER);
    } while (*check.rest);
    return true;
}

frame_list first_frames(uint32_t count)
{
    return (frame_list){.rest = "", .last = count - 1, .step = 1};
}

bool next_frame(frame_list *frames, uint32_t *frame)
{
    if ((frames->step == 0 || frames->next > frames->last) && !read_range(frames))
        return false;
    *frame = frames->next;
    frames->next += frames->step;
    return true;
}

uint64_t count_frames(frame_list frames)
{
    uint64_t count = 0;
    for (uint32_t frame; next_frame(&frames, &frame);)
        count++;
    return count;
}

static const char *find_number(const char *pattern)
{
    const char *last = NULL;
    for (const char *run = basename(pattern); (run = strstr(run, "##")); run += strspn(run, "#"))
        last = run;
    return last;
}

bool is_numbered(const char *pattern)
{
    return find_number(pattern) != NULL;
}

void frame_path(char path[PATH_MAX], const char *pattern, uint32_t frame)
{
    const char *run = find_number(pattern);
    if (!run) {
        snprintf(path, PATH_MAX, "%s", pattern);
        return;
    }
    int width = (int)strspn(run, "#");
    snprintf(path, PATH_MAX, "%.*s%0*u%s", (int)(run - pattern), pattern, width, frame, run + width);
}
