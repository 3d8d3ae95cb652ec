// What the readers of PLY, STL and OBJ share: each of these files becomes one mesh, placed once.
#pragma once

#include "import/reader.h"
#include "import/text.h"

// Adds an empty mesh and its placement, and the default material as number 0.
bool single_mesh_start(model *target, mesh **result, myr_error *error);

// The first positions of a file, from which its origin is chosen.
enum { ORIGIN_SAMPLES = 63 };
typedef struct origin_samples {
    dvec3 positions[ORIGIN_SAMPLES];
    size_t count;
} origin_samples;

// Counts the position just written after the samples, unless it is zero or NaN, as scanners write for a miss.
static inline void keep_origin_sample(origin_samples *samples)
{
    dvec3 added = samples->positions[samples->count];
    samples->count += dvec3_dot(added, added) != 0 && dvec3_is_finite(added);
}

// A round point near the samples, on the axes where they are far from zero for their spread; zero on the others.
dvec3 choose_origin(const origin_samples *samples);

// The same for the positions on the lines that begin with `keyword`.
dvec3 choose_text_origin(line_reader lines, const char *keyword);

// `channels` are red, green, blue and alpha, and `full` is the value that means 1.
static inline uint32_t pack_color(const double channels[4], double full)
{
    uint32_t color = 0;
    for (int i = 0; i < 4; i++) {
        double level = channels[i] * (255 / full) + 0.5;
        color |= (level > 0 ? (uint32_t)MIN(level, 255) : 0) << 8 * i;
    }
    return color;
}

// Colours written as decimals run to 1, unless one of them shows that they run to 255.
static inline bool is_byte_color(const double channels[3])
{
    return channels[0] > 2 || channels[1] > 2 || channels[2] > 2;
}

// Gives the material a base colour picture, and a white base colour if the picture can be read.
bool material_set_picture(struct references *others, material *surface, const char *referrer, const char *name,
                          myr_error *error);

// Lets vertex colours show as they are. Where every material in use has a picture, scanning programs write colours
// that repeat it and would darken it, so they are dropped.
void single_mesh_settle_colors(model *target);
