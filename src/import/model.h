// What every reader produces and the pack builder consumes: meshes, their placements, materials, images and cameras.
#pragma once

#include "base/file.h"
#include "base/memory.h"
#include "base/spill.h"
#include "import/animation.h"
#include "import/material.h"

enum { UV_SET_COUNT = 2 };

// In one mesh. Corners, like vertices, are then numbered in 32 bits.
#define MAX_MESH_TRIANGLES 1400000000U
#define MAX_MESH_VERTICES (3 * MAX_MESH_TRIANGLES)

// Triangles that share any other smoothing group are smooth with each other, whatever their angle.
#define SMOOTHING_AUTOMATIC 0U
#define SMOOTHING_FLAT NO_INDEX

typedef enum mesh_kind { MESH_TRIANGLES, MESH_POINTS, MESH_LINES, MESH_KIND_COUNT } mesh_kind;

// An indexed triangle mesh, anticlockwise, that owns its arrays. Those that it lacks are NULL.
typedef struct mesh {
    dvec3 origin; // added to the positions, so that floats keep the precision of far-off coordinates
    uint32_t vertex_count, triangle_count;
    vec3 *positions;
    vec3 *normals; // unit length
    vec2 *uvs[UV_SET_COUNT];
    uint32_t *colors;  // from the low byte: sRGB red, green, blue, then linear alpha
    uint32_t *indices; // three per triangle
    // A triangle has the material of its vertices, which all agree. With no array, all have `material`.
    uint32_t *vertex_materials;
    uint32_t material;
    uint32_t *smoothing_groups; // per triangle; mesh_finish uses and frees them
    spill *spill;               // the model's, if its arrays may come from there
    // Points and lines have no triangles, and need no normals. Each vertex is a point, or `indices` has two per line.
    mesh_kind kind;
    uint32_t line_count;
    uint32_t *source_vertices; // only in a deformable mesh: see import/deformable.h
} mesh;

static inline uint32_t mesh_point_count(const mesh *source)
{
    return source->kind == MESH_POINTS ? source->vertex_count : 0;
}

// Its triangles, points or lines, and the corners that each has.
static inline uint32_t mesh_item_count(const mesh *source)
{
    return source->kind == MESH_TRIANGLES ? source->triangle_count
           : source->kind == MESH_POINTS  ? source->vertex_count
                                          : source->line_count;
}

static inline size_t mesh_item_corners(const mesh *source)
{
    return source->kind == MESH_TRIANGLES ? 3 : source->kind == MESH_POINTS ? 1 : 2;
}

static inline size_t mesh_corner_count(const mesh *source)
{
    return mesh_item_corners(source) * mesh_item_count(source);
}

static inline uint32_t mesh_corner_vertex(const mesh *source, size_t corner)
{
    return source->indices ? source->indices[corner] : (uint32_t)corner;
}

// One of a mesh's per-vertex arrays, for code that treats them all alike.
typedef struct vertex_array {
    void *pointer; // the address of the mesh's field
    uint32_t size; // of an item
    bool is_float;
} vertex_array;

enum { VERTEX_ARRAY_COUNT = 5 + UV_SET_COUNT };

void mesh_vertex_arrays(mesh *source, vertex_array arrays[VERTEX_ARRAY_COUNT]);
void *vertex_array_items(const vertex_array *array);

// Refuses counts that one mesh cannot hold.
bool check_mesh_size(uint64_t vertex_count, uint64_t triangle_count, myr_error *error);

typedef struct placement {
    myr_transform transform; // acts on origin + position
    uint32_t mesh;
    uint32_t attachment; // its index plus one; 0 if no animation moves it
} placement;

// A PNG, JPEG or WebP file as it was stored.
typedef struct model_image {
    uint8_t *data;
    size_t size;
    char *path; // NULL unless it is a file of its own
} model_image;

typedef enum lamp_shape { LAMP_SHAPE_POINT, LAMP_SHAPE_SPOT, LAMP_SHAPE_DIRECTIONAL, LAMP_SHAPE_COUNT } lamp_shape;

// A light of KHR_lights_punctual. It shines down its -Z, and scale changes neither its intensity nor its range.
typedef struct model_lamp {
    myr_transform transform; // to the model, at rest
    myr_transform held;      // to `node`
    uint32_t node;           // the moving node that carries it, or NO_INDEX
    uint32_t shape;
    vec3 color;                     // linear
    float intensity;                // candela, or lux if it is directional
    float range;                    // 0 for no limit
    float inner_angle, outer_angle; // of a spot, in radians from its axis: 0 <= inner <= outer <= pi / 2
    uint32_t reserved;
} model_lamp;

// While its variant is chosen, clusters whose material is `from` are drawn with `to`. Swaps do not chain.
typedef struct material_swap {
    uint32_t variant, from, to;
} material_swap;

typedef ARRAY(char *) text_list;

// Zero is the empty model.
typedef struct model {
    ARRAY(mesh) meshes;
    ARRAY(placement) placements;
    ARRAY(material) materials;
    text_list material_names; // of the first materials, or all
    text_list variant_names;
    ARRAY(material_swap) swaps;
    ARRAY(model_image) images;
    ARRAY(model_lamp) lamps;
    ARRAY(myr_camera) cameras;
    ARRAY(moving_node) moving_nodes;
    ARRAY(attachment) attachments; // one for each placement that moves
    ARRAY(animation_clip) clips;
    ARRAY(animation_track) tracks;
    ARRAY(float) key_numbers;
    ARRAY(deformer) deformers;
    ARRAY(attachment) joints;
    ARRAY(float) weights;
    ARRAY(deformable_mesh) deformables;
    ARRAY(vertex_influences) influences;
    ARRAY(vertex_delta) deltas;
    ARRAY(deformation_box) deformation_boxes;
    // Paths of the other files that were read or looked for, so that a cache can tell when its entry is stale.
    text_list dependencies;
    // What the user should know about the result, kept so that a cached model can say it again.
    text_list warnings;
    spill *spill; // may be NULL
} model;

void mesh_free(mesh *source);
void model_free(model *source);

// For formats that name no material: light grey, satin, double-sided and with no textures.
material default_material(void);

// What a material needs on top of its own flags to draw this kind of mesh.
uint32_t material_flags_for(mesh_kind kind, bool has_normals);

bool model_add_material(model *target, const material *surface, const char *name, myr_error *error);

// A view of the model's tables.
animation model_animation(const model *source);

// Appends a copy.
bool text_list_add(text_list *texts, const char *text, myr_error *error);

// The caller frees `copy`.
bool copy_text(char **copy, const char *text, myr_error *error);

// Ignores repeats, and keeps only the first hundred.
PRINTF_LIKE(3) bool model_add_warning(model *target, myr_error *error, const char *format, ...);
