#include "survey_inputs.h"

#include "build_mesh.h"
#include "json_output.h"
#include "survey_parts.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef bool input_writer(const survey_inputs *inputs, const char *path, myr_error *error);

static bool write_ring(const survey_inputs *inputs, const char *path, myr_error *error)
{
    return ring_write(ring_of((uint32_t)(14e6 * inputs->scale)), false, path, error);
}

static bool write_ring_pack(const survey_inputs *inputs, const char *path, myr_error *error)
{
    char model[PATH_MAX];
    return myr_build_pack(scratch_name(&inputs->folder, "ring.ply", model), path, NULL, error);
}

static bool write_points(const survey_inputs *inputs, const char *path, myr_error *error)
{
    return ring_write_points(ring_of(2 * (uint32_t)(5e6 * inputs->scale)), path, error);
}

static bool write_parts(const survey_inputs *inputs, const char *path, myr_error *error)
{
    return parts_write((uint32_t)(5000 * inputs->scale), path, error);
}

// Gradients under tiles and grain, so that, as in a photograph, no block of it is plain.
static bool write_texture(const survey_inputs *inputs, const char *path, myr_error *error)
{
    uint32_t side = (uint32_t)(4096 * sqrt(inputs->scale)), noise = 1;
    myr_image image = {side, side, malloc((size_t)side * side * 4)};
    if (!image.pixels)
        return FAIL(error, MYR_ERROR_MEMORY, "%s: out of memory", path);
    uint8_t *pixel = image.pixels;
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            uint32_t color[3] = {x * 224 / side, y * 224 / side, (x * 16 / side + y * 16 / side) % 2 * 160};
            for (int channel = 0; channel < 3; channel++) {
                noise = noise * 1664525 + 1013904223;
                *pixel++ = (uint8_t)(color[channel] + (noise >> 28));
            }
            *pixel++ = UINT8_MAX;
        }
    bool ok = myr_image_write(&image, path, error);
    free(image.pixels);
    return ok;
}

static bool write_decals(const survey_inputs *inputs, const char *path, myr_error *error)
{
    int side = (int)sqrt(2000 * inputs->scale);
    double spacing = 12.0 / side;
    json_t *decals = json_array();
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            json_array_append_new(decals, json_pack("{s[fif] s[ffi] si s[fff]}", "position", column * spacing - 6, 0,
                                                    row * spacing - 6, "size", spacing, spacing / 2, 6, "rotation",
                                                    20 * (row + column) % 180, "color", (double)column / side, 0.1,
                                                    (double)row / side));
    return write_json(json_pack("{si ss so}", "version", 1, "extends", "yard.json", "decals", decals), path, error);
}

static bool link_data(const survey_inputs *inputs, const char *path, myr_error *error)
{
    (void)inputs;
    char folder[PATH_MAX];
    return (realpath(bench_data_folder(), folder) && symlink(folder, path) == 0) ||
           FAIL(error, MYR_ERROR_IO, "%s: cannot link to MYRIAD_TEST_DATA: %s", path, strerror(errno));
}

#define SCENE(...) "{\"version\": 1, " #__VA_ARGS__ "}"

// An input has a writer, or else a text to scale.
static const struct {
    const char *name, *needs, *text;
    input_writer *write;
} table[] = {
    {"ring.ply", .write = write_ring},
    {"ring.myr", "ring.ply", .write = write_ring_pack},
    {"points.ply", .write = write_points},
    {"parts.glb", .write = write_parts},
    {"poster.png", .write = write_texture},
    {"poster.mtl", "poster.png", "newmtl paper\nmap_Kd poster.png\n"},
    {"poster.obj", "poster.mtl",
     "mtllib poster.mtl\nusemtl paper\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
     "f 1/1 2/2 3/3 4/4\n"},
    {"data", .write = link_data},
    {"decals.json", "yard.json", .write = write_decals},
    // clang-format off
    {"instances.json", NULL, SCENE(
        "models": {"rock": {"generate": "rock"}},
        "grids": [{"model": "rock", "count": [100, 10, ~1000], "spacing": 2}])},
    {"lamps.json", NULL, SCENE(
        "models": {"floor": {"generate": "plane", "size": ^160}}, "instances": [{"model": "floor"}],
        "lamps": [{"position": [0, 1, 0], "count": [^80, 1, ^80], "spacing": 2, "range": 6,
                   "intensity": 0.5}])},
    {"sprites.json", NULL, SCENE(
        "particles": [{"count": ~1600000, "shape": "sphere", "size": 0.002, "alpha": 0.05, "color": 50}])},
    {"yard.json", NULL, SCENE(
        "models": {"floor": {"generate": "plane", "size": 16}, "knot": {"generate": "knot"}},
        "instances": [{"model": "floor"}],
        "grids": [{"model": "knot", "position": [0, 0.8, 0], "scale": 1.6, "count": [5, 1, 5], "spacing": 2.5}],
        "camera": {"eye": [7, 6, 14], "target": [0, 0, 1]}, "sun": {}, "environment": {})},
    {"probes.json", "yard.json", SCENE(
        "extends": "yard.json", "materials": [{"model": "knot", "metallic": 1, "roughness": 0.15}],
        "probes": [{"min": [-8, 0, -8], "max": [0, 4, 8]}, {"min": [0, 0, -8], "max": [8, 4, 8]}])},
    {"volume.json", "yard.json", SCENE("extends": "yard.json", "volumes": [{}])},
    {"glass.json", "yard.json", SCENE(
        "extends": "yard.json", "materials": [{"model": "knot", "transmission": 1, "roughness": 0.1}],
        "scatters": [{"model": "knot", "count": ~300, "min": [-8, 0.5, -8], "max": [8, 3, 8], "turn": "any"}])},
    {"skins.json", "data", SCENE(
        "models": {"fox": {"path": "data/gltf/Fox/glTF/Fox.gltf", "clip": "Run"}},
        "scatters": [{"model": "fox", "count": ~1000, "min": [-^19, 0, -^38], "max": [^19, 0, 0], "scale": 0.01,
                      "time_offset": [0, 2]}],
        "camera": {"eye": [0, 6, 10], "target": [0, 0, -10]}, "sun": {}, "environment": {})},
    {"crowd.json", "data", SCENE(
        "models": {"fox": {"path": "data/gltf/Fox/glTF/Fox.gltf", "bake": {"clip": "Run"}}},
        "scatters": [{"model": "fox", "count": ~100000, "min": [-^190, 0, -^380], "max": [^190, 0, 0], "scale": 0.01,
                      "time_offset": [0, 2]}],
        "camera": {"eye": [0, 8, 10], "target": [0, 0, -25]}, "sun": {}, "environment": {})},
    // clang-format on
};

void survey_scale_text(const survey_inputs *inputs, const char *text, char *scaled, size_t size)
{
    for (size_t length = 0; length < size;) {
        int plain = (int)strcspn(text, "~^");
        length += snprintf(scaled + length, size - length, "%.*s", plain, text);
        if (!text[plain] || length >= size)
            return;
        char *end;
        double factor = text[plain] == '~' ? inputs->scale : sqrt(inputs->scale);
        long number = lround(factor * (double)strtol(text + plain + 1, &end, 10));
        length += snprintf(scaled + length, size - length, "%ld", number);
        text = end;
    }
}

bool survey_provide(const survey_inputs *inputs, const char *name, myr_error *error)
{
    char path[PATH_MAX], text[1024];
    if (access(scratch_name(&inputs->folder, name, path), F_OK) == 0)
        return true;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (strcmp(table[i].name, name) != 0)
            continue;
        if (table[i].needs && !survey_provide(inputs, table[i].needs, error))
            return false;
        if (table[i].write)
            return table[i].write(inputs, path, error);
        survey_scale_text(inputs, table[i].text, text, sizeof text);
        return myr_write_file(path, text, strlen(text), error);
    }
    return FAIL(error, MYR_ERROR_IO, "%s: the benchmark has no such input", name);
}

void survey_rescale(survey_inputs *inputs, double scale)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        unlink(scratch_name(&inputs->folder, table[i].name, path));
    inputs->scale = scale;
}
