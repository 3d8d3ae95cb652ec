// What each generated texture shows.
#include "scene/generate/noise.h"
#include "scene/generate/shapes.h"
#include "scene/generate/texture.h"

typedef struct spot {
    uint32_t seed;
    double u, v;
    dvec3 color, accent;
} spot;

static double grain(const spot *at, uint32_t stream, uint32_t features, int octaves, double gain)
{
    return tiled_noise(at->seed + stream, at->u, at->v, features, features, octaves, gain);
}

// Of points scattered one to a cell, on a grid that tiles.
typedef struct nearest_point {
    dvec3 offset; // from it, in cells, along x and z
    double distance, second_distance;
    uint32_t random; // its own stream
} nearest_point;

static nearest_point find_nearest(uint32_t seed, double u, double v, uint32_t across, uint32_t down)
{
    nearest_point found = {.distance = 9, .second_distance = 9};
    u = (u + 2) * across;
    v = (v + 2) * down;
    for (uint32_t i = 0; i < 9; i++) {
        uint32_t x = (uint32_t)u + i % 3 - 1, z = (uint32_t)v + i / 3 - 1;
        uint32_t state = random_stream(seed, x % across + z % down * across);
        dvec3 offset = {u - x - random_unit(&state), 0, 0};
        offset.z = v - z - random_unit(&state);
        double distance = dvec3_length(offset);
        if (distance < found.distance)
            found = (nearest_point){offset, distance, found.distance, state};
        else
            found.second_distance = MIN(found.second_distance, distance);
    }
    return found;
}

// Pitted, with rings of lichen in the accent colour.
static texel paint_stone(const spot *at)
{
    double broad = grain(at, 0, 4, 4, 0.7), fine = grain(at, 1, 40, 3, 0.8);
    double pits = smoothstep(0.7, 1.4, fine - 0.35 * broad);
    double lichen = smoothstep(0.75, 0.95, grain(at, 2, 9, 3, 0.7) + 0.25 * fine);
    dvec3 color = dvec3_scale(at->color, (1 + 0.2 * broad + 0.12 * fine) * (1 - 0.5 * pits));
    return (texel){mix(color, at->accent, 0.7 * lichen), 0, 0.006 * broad + 0.0014 * fine - 0.004 * pits};
}

// Tilted plates at two sizes, with cracks between them and veins in the accent colour.
static texel paint_cliff(const spot *at)
{
    double broad = grain(at, 0, 5, 6, 0.62), warp = 0.035 * grain(at, 1, 4, 4, 0.55);
    double height = 0.014 * broad, shade = 1 + 0.2 * broad;
    for (uint32_t size = 1; size <= 3; size += 2) {
        nearest_point plate =
            find_nearest(at->seed + size, at->u + warp, at->v - warp + 0.01 * broad, 7 * size, 4 * size);
        double inside = smoothstep(0, 0.14, plate.second_distance - plate.distance);
        double level = random_unit(&plate.random);
        height += inside * (0.008 * level + 0.03 * dvec3_dot(plate.offset, random_direction(&plate.random))) / size;
        shade *= (0.8 + 0.4 * level) * (1 - 0.45 * smoothstep(0.6, 0, inside) * smoothstep(0.5, -0.5, broad));
    }
    return (texel){dvec3_scale(mix(at->color, at->accent, smoothstep(0, 0.04, warp)), shade), 0, height};
}

// Blades lying every way, some dried to the accent colour.
static texel paint_grass(const spot *at)
{
    double broad = grain(at, 0, 5, 3, 0.7);
    texel result = {dvec3_scale(at->color, 0.55 + 0.2 * grain(at, 1, 64, 1, 1))};
    for (uint32_t layer = 0; layer < 4; layer++) {
        nearest_point blade = find_nearest(at->seed + layer, at->u, at->v, 24 + 5 * layer, 24 + 5 * layer);
        double aside =
            fabs(dvec3_dot(blade.offset, dvec3_normalize(multiply(random_direction(&blade.random), (dvec3){1, 0, 1}))));
        double cover = smoothstep(0.16, 0.06, aside + 0.1 * blade.distance);
        dvec3 color = mix(at->color, at->accent, smoothstep(0.4, 1.2, random_unit(&blade.random) + 0.3 * broad));
        result.color = mix(result.color, dvec3_scale(color, 0.9 + 0.15 * layer), cover);
        result.height += (0.001 * (layer + 1) - result.height) * cover;
    }
    result.height += 0.008 * broad;
    return result;
}

// With pebbles in the accent colour.
static texel paint_dirt(const spot *at)
{
    double broad = grain(at, 0, 6, 6, 0.75);
    texel result = {dvec3_scale(at->color, 1 + 0.22 * broad), 0, 0.004 * broad};
    for (uint32_t cells = 45; cells >= 15; cells /= 3) {
        nearest_point pebble = find_nearest(at->seed + cells, at->u + 0.004 * broad, at->v, cells, cells);
        double radius = 0.4 * pow(random_unit(&pebble.random), 2),
               inside = radius * radius - pebble.distance * pebble.distance;
        if (inside > 0) {
            result.color = dvec3_scale(at->accent, random_between(&pebble.random, 0.5, 1.2));
            result.height += 0.7 * sqrt(inside) / cells;
        }
    }
    return result;
}

static texel paint_ripples(const spot *at)
{
    double bend = 0.03 * grain(at, 0, 4, 2, 0.5);
    return (texel){at->color, 0, 0.008 * tiled_noise(at->seed + 1, at->u, at->v + bend, 5, 11, 4, 0.45)};
}

// 1 in the middle and 0 at the edges.
static double inward(const spot *at)
{
    return 1 - 2 * hypot(at->u - 0.5, at->v - 0.5);
}

static texel paint_stain(const spot *at)
{
    double broad = grain(at, 0, 5, 6, 0.72), fine = grain(at, 1, 48, 2, 0.7);
    double cover = smoothstep(0.25, 0.6, inward(at) + 0.28 * broad) * smoothstep(0, 0.15, inward(at));
    return (texel){mix(at->color, at->accent, smoothstep(-1, 1.5, fine + broad)), 1 - cover,
                   cover * 0.002 * (2 + fine)};
}

// Running down from the top.
static texel paint_streaks(const spot *at)
{
    double runs = tiled_noise(at->seed, at->u, at->v, 14, 1, 4, 0.75);
    double cover = smoothstep(-0.3, 1.2, runs + 0.9 - 1.6 * at->v) * smoothstep(0.5, 0.3, fabs(at->u - 0.5)) *
                   smoothstep(0.5, 0.42, fabs(at->v - 0.5));
    return (texel){mix(at->accent, at->color, cover), 1 - cover};
}

static double distance_to_stroke(dvec3 point, dvec3 from, dvec3 to)
{
    double ignored;
    return site_distance(&(site){{from.x, 0, from.z}, {to.x, 0, to.z}}, point.x, point.z, &ignored);
}

// A stave and three strokes, in the square from -1 to 1.
static double distance_to_rune(uint32_t state, dvec3 point)
{
    double distance = distance_to_stroke(point, (dvec3){0, 0, -0.8}, (dvec3){0, 0, 0.8});
    for (int i = 0; i < 3; i++) {
        uint32_t bits = random_next(&state);
        dvec3 from = {0, 0, 0.4 * (bits % 4) - 0.6}, stroke = {bits & 4 ? 0.5 : -0.5, 0, bits & 8 ? 0.35 : -0.35};
        distance = MIN(distance, distance_to_stroke(point, from, dvec3_add(from, stroke)));
    }
    return distance;
}

// A band of signs around a star of seven points.
static texel paint_runes(const spot *at)
{
    enum { SIGNS = 22, POINTS = 7 };
    dvec3 point = {2 * at->u - 1, 0, 2 * at->v - 1};
    double radius = dvec3_length(point), sign = (atan2(point.z, point.x) / (2 * M_PI) + 1) * SIGNS;
    dvec3 in_sign = {2.6 * (sign - floor(sign) - 0.5), 0, (radius - 0.8) / 0.1};
    double distance = 0.1 * distance_to_rune(random_stream(at->seed, (uint32_t)sign % SIGNS), in_sign);
    distance = MIN(distance, MIN(fabs(fabs(radius - 0.8) - 0.14), fabs(radius - 0.24)));
    for (int i = 0; i < POINTS; i++)
        distance = MIN(distance, distance_to_stroke(point, dvec3_scale(heading(2 * M_PI * i / POINTS), 0.66),
                                                    dvec3_scale(heading(2 * M_PI * (i + 2) / POINTS), 0.66)));
    double cover = smoothstep(0.018, 0.007, distance + 0.003 * grain(at, 0, 12, 3, 0.7));
    return (texel){mix(at->color, at->accent, cover * cover), 1 - cover, -0.004 * cover};
}

// A rayed sun over chevrons, stitched in the accent colour on cloth that is 2.5 times as tall as it is wide.
static texel paint_emblem(const spot *at)
{
    double x = fabs(at->u - 0.5), y = 2.5 * at->v - 0.75, radius = hypot(x, y);
    double ray = fabs(remainder(atan2(x, y) * (6 + at->seed % 3) / M_PI, 1));
    double outside = MIN(radius - 0.09, MAX(0.14 - radius, radius - 0.33 + 0.3 * ray));
    outside = MIN(outside, MIN(fabs(x - 0.42), fabs(y + 0.55)) - 0.016);
    outside = MIN(outside, MAX(fabs(fabs(y - 0.85 + 0.8 * x) - 0.1) - 0.035, x - 0.28));
    double wear = grain(at, 0, 6, 5, 0.75), stitched = smoothstep(0.008, -0.008, outside);
    dvec3 color = mix(at->color, at->accent, stitched * smoothstep(1.5, 0.5, wear));
    return (texel){dvec3_scale(color, (1 + 0.15 * wear) * (1 - 0.4 * at->v * at->v)), 0, 0.002 * (stitched + wear)};
}

const char *const pattern_names[PATTERN_COUNT + 1] = {"stone", "cliff",   "grass", "dirt",  "ripples",
                                                      "stain", "streaks", "runes", "emblem"};

static const struct {
    texel (*paint)(const spot *at);
    dvec3 color, accent;
} patterns[PATTERN_COUNT] = {
    [PATTERN_STONE] = {paint_stone, {0.5, 0.5, 0.5}, {0.7, 0.7, 0.55}},
    [PATTERN_CLIFF] = {paint_cliff, {0.48, 0.49, 0.52}, {0.58, 0.52, 0.45}},
    [PATTERN_GRASS] = {paint_grass, {0.1, 0.14, 0.035}, {0.26, 0.22, 0.08}},
    [PATTERN_DIRT] = {paint_dirt, {0.13, 0.095, 0.06}, {0.26, 0.24, 0.21}},
    [PATTERN_RIPPLES] = {paint_ripples, {0.01, 0.03, 0.035}},
    [PATTERN_STAIN] = {paint_stain, {0.035, 0.06, 0.012}, {0.13, 0.16, 0.03}},
    [PATTERN_STREAKS] = {paint_streaks, {0.03, 0.028, 0.025}, {0.1, 0.08, 0.05}},
    [PATTERN_RUNES] = {paint_runes, {0.4, 0.4, 0.4}, {1, 1, 1}},
    [PATTERN_EMBLEM] = {paint_emblem, {0.3, 0.015, 0.015}, {0.75, 0.48, 0.12}},
};

texture_recipe default_texture_recipe(pattern kind)
{
    texture_recipe plan = {kind, .side = 512};
    dvec3_store(plan.color, patterns[kind].color);
    dvec3_store(plan.accent, patterns[kind].accent);
    return plan;
}

texel paint_pattern(const texture_recipe *plan, double u, double v)
{
    spot at = {random_stream(plan->seed, plan->pattern), u, v, dvec3_load(plan->color), dvec3_load(plan->accent)};
    return patterns[plan->pattern].paint(&at);
}
