// The command line's values. The input goes to every kind of parser.
#include "frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The program and the library each have their own.
#undef FAIL
#undef PRINTF_LIKE
#include "targets.h"

enum { MAX_LISTED_FRAMES = 100, MAX_VALUE = 16384 };

static const char *choice_name(uint32_t index)
{
    return index == 0 ? "aces" : index == 1 ? "agx" : NULL;
}

static bool try_frames(const char *text, myr_error *error)
{
    frame_list frames;
    if (!parse_frames(&(option){.value = "LIST"}, text, &frames, error))
        return false;
    uint32_t listed = 0;
    for (uint32_t frame; listed < MAX_LISTED_FRAMES && next_frame(&frames, &frame); listed++)
        REQUIRE(frame <= MAX_FRAME_NUMBER);
    REQUIRE(listed > 0);
    return true;
}

static bool try_values(const char *text, myr_error *error)
{
    const option spec = {.value = "VALUE", .min = 1, .max = MAX_VALUE, .choice = choice_name};
    double number;
    uint32_t count, choice, size[2];
    optional_vector vector;
    char path[PATH_MAX];
    bool is_number = parse_number(&spec, text, &number, error), is_count = parse_count(&spec, text, &count, error);
    bool is_size = parse_size(&spec, text, size, error), is_vector = parse_vector(&spec, text, &vector, error);
    bool is_choice = parse_choice(&spec, text, &choice, error);
    REQUIRE(!is_number || (number >= 1 && number <= MAX_VALUE));
    REQUIRE(!is_count || (is_number && count == number));
    REQUIRE(!is_size || (size[0] - 1 < MAX_VALUE && size[1] - 1 < MAX_VALUE));
    REQUIRE(!is_vector || (isfinite(vector.xyz[0]) && isfinite(vector.xyz[1]) && isfinite(vector.xyz[2])));
    REQUIRE(!is_choice || choice_name(choice));
    frame_path(path, text, MAX_FRAME_NUMBER);
    REQUIRE(is_numbered(text) || strncmp(path, text, PATH_MAX - 1) == 0);
    myr_nearest_name(text, (const char *const[]){"--frames", "--size", "-o", NULL});
    return try_frames(text, error) || is_number || is_size || is_vector || is_choice || is_numbered(text);
}

bool fuzz_options(const char *path, bytes input, myr_error *error)
{
    (void)path;
    char *text = fuzz_text(input);
    bool ok = try_values(text, error);
    free(text);
    return ok;
}
