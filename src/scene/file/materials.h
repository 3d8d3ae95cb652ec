// What materials and decals share in a scene file. Each kind's `shared` table holds the fields of its public struct,
// and its `own` table what only files have.
#pragma once

#include "scene/file/scene_file.h"

extern const object_kind textures_kind, texture_map_kind, layer_kind;

typedef struct paint_paths {
    const char *color, *metallic_roughness, *normal;
} paint_paths;

// For a struct with a paint_paths called `paths`.
#define PAINT_PATH_FIELDS(entry)                                                                                       \
    {"color_texture", offsetof(entry, paths.color), .type = FIELD_TEXT},                                               \
        {"metallic_roughness_texture", offsetof(entry, paths.metallic_roughness), .type = FIELD_TEXT},                 \
    {                                                                                                                  \
        "normal_texture", offsetof(entry, paths.normal), .type = FIELD_TEXT                                            \
    }

// `path` may be the name of a generated texture. NULL leaves the texture as it is, and a missing file clears it.
bool load_file_texture(scene_file *file, const char *path, myr_texture *texture, myr_error *error);
bool load_paint(scene_file *file, const paint_paths *paths, myr_paint *paint, myr_error *error);
