// Square textures made from a seed, each with a normal map.
#pragma once

#include "base/maths.h"
#include "myriad/image.h"

typedef enum pattern {
    PATTERN_STONE,
    PATTERN_CLIFF,
    PATTERN_GRASS,
    PATTERN_DIRT,
    PATTERN_RIPPLES,
    PATTERN_STAIN, // from here on they do not tile
    PATTERN_STREAKS,
    PATTERN_RUNES,
    PATTERN_EMBLEM,
    PATTERN_COUNT
} pattern;

// By pattern, then NULL.
extern const char *const pattern_names[PATTERN_COUNT + 1];

enum { MIN_GENERATED_SIDE = 16, MAX_GENERATED_SIDE = 4096 };

// Has no padding, as its bytes are a cache key.
typedef struct texture_recipe {
    uint32_t pattern, seed;
    uint32_t side, reserved;
    double color[3], accent[3]; // linear
} texture_recipe;

texture_recipe default_texture_recipe(pattern kind);

typedef struct texel {
    dvec3 color;
    double clearness; // 1 less its opacity
    double height;    // as a share of the texture's side
} texel;

// `u` runs to the right and `v` down, from 0 to 1.
texel paint_pattern(const texture_recipe *plan, double u, double v);

// One picture, twice as tall as it is wide: the colours above the normal map.
bool generate_texture(const texture_recipe *plan, uint32_t threads, myr_image *both, myr_error *error);

// The same from the cache, making it if need be.
bool cached_texture(const texture_recipe *plan, const myr_load_desc *desc, myr_image *both, myr_error *error);
