// Models made from a seed. The result depends on the recipe alone, not on the number of threads.
#pragma once

#include "pack/pack.h"

typedef enum shape {
    SHAPE_ROCK,
    SHAPE_TERRAIN,
    SHAPE_KNOT,
    SHAPE_TREE,
    SHAPE_CONIFER,
    SHAPE_MOUNTAIN,
    SHAPE_PLANE,
    SHAPE_OAK,
    SHAPE_GRASS,
    SHAPE_BANNER,
    SHAPE_TORCH,
    SHAPE_WALL, // the first of those that are built of stones
    SHAPE_TOWER,
    SHAPE_COLONNADE,
    SHAPE_STEPS,
    SHAPE_PAVING,
    SHAPE_RUBBLE,
    SHAPE_COUNT
} shape;

// By shape, then NULL.
extern const char *const shape_names[SHAPE_COUNT + 1];

// Rises with every change to what a recipe makes, so that cached packs are built again.
enum { GENERATOR_VERSION = 4 };

enum { MIN_GENERATED_TRIANGLES = 200, MAX_GENERATED_TRIANGLES = 200000000 };

enum { MAX_SITES = 16, MAX_PROFILE = 32 };

// The ground within `radius` of a line, as seen from above.
typedef struct site {
    double from[3], to[3];
    double radius, blend; // its effect fades over `blend` more
    double relief;        // the share of the land's own height that is added to the line's
} site;

// How far a point is from the site's line, and the line's height there.
double site_distance(const site *place, double x, double z, double *height);

typedef struct ruin_recipe {
    uint32_t bays, storeys;
    uint32_t battlements, profile_count;
    double length, width;
    double course;               // the height of a stone
    double opening[3];           // width as a share of a bay; sill and crown as shares of a storey
    double pointed, buttress;    // 0 is a round arch; how far buttresses stand out
    double decay, ivy;           // from 0 to 1
    double profile[MAX_PROFILE]; // the share of the height that still stands, from end to end
} ruin_recipe;

// Has no padding, as its bytes are a cache key.
typedef struct recipe {
    uint32_t shape, seed;
    uint32_t triangles; // of its distinct meshes
    uint32_t skirt;     // terrain: 1 hangs a strip from its edges, which hides gaps between tiles' levels of detail
    double size;        // the diameter of a rock or knot, the side of a terrain, mountain or plane, else the height
    double color[3];    // linear: stone, grass, glaze, cloth or leaves
    double accent[3];   // flowers, ivy, bark or flames
    double spread;      // grass: the width of the patch, as a share of its height
    double flowers;     // grass: their share of its blades
    ruin_recipe ruin;
    // The rest is for terrains and mountains.
    double height, wavelength; // of the mountains
    double water, snow;        // levels, as shares of `height`
    double tile[2];            // whole numbers: the tile's centre is at x, z = tile * size
    double erosion;
    double focus[3]; // x, z and a radius, beyond which the grid's cells grow. Without a radius they are even
    uint64_t site_count;
    site sites[MAX_SITES];
} recipe;

recipe default_recipe(shape kind);

// The result is finished, and empty on failure.
bool generate_model(const recipe *plan, uint32_t threads, model *result, myr_error *error);

// The recipe's pack from the cache, building it if need be. Errors blame `name`.
pack *generate_pack(const recipe *plan, const char *name, const myr_load_desc *desc, myr_error *error);

// The height of a terrain's ground, which may be under water, at any point of any tile.
double terrain_height(const recipe *plan, double x, double z);

// Its upward normal.
dvec3 terrain_normal(const recipe *plan, double x, double z);
