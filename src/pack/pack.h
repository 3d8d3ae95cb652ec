// A pack: a model as a cluster hierarchy in pages that decode independently. Nothing here needs a GPU.
#pragma once

#include "import/model.h"
#include "pack/layout.h"

_Static_assert(sizeof(cluster) == CLUSTER_BYTES, "shaders step through a page by this size");

typedef struct pack_mesh {
    vec3 center, extent; // the box around all levels, in the coordinates of its clusters
    // The top of its tree: up to NODE_MAX_CHILDREN consecutive nodes, with no node above them.
    uint32_t first_node, node_count;
    uint32_t depth;                   // nodes on the longest path from the top to a leaf, at most HIERARCHY_MAX_DEPTH
    uint32_t triangle_count;          // of the source
    uint32_t point_count, line_count; // likewise; a mesh has only one of the three
} pack_mesh;

// A page may be drawn only while its parents are resident: the pages that hold the clusters which its groups were
// simplified to. Parents have lower indices than their children.
typedef struct pack_page {
    uint32_t size;                       // decoded, in bytes: a multiple of 16, at most PAGE_BYTES
    uint32_t first_parent, parent_count; // in pack.page_parents
} pack_page;

typedef struct float_box {
    vec3 min, max;
} float_box;

// Read-only once open, and every index in it has been checked.
typedef struct pack {
    const pack_mesh *meshes;
    const placement *placements; // these act on cluster positions: the meshes' origins are folded in
    const material *materials;
    const char *const *material_names; // one for each, "" if it has none; several may share a name
    const char *const *variant_names;
    const material_swap *swaps; // of all variants
    const model_lamp *lamps;
    uint32_t variant_count, swap_count, lamp_count;
    const myr_camera *cameras;
    const hierarchy_node *nodes;
    const pack_page *pages;
    const uint32_t *page_parents;
    uint32_t mesh_count, placement_count, material_count, image_count, camera_count, node_count, page_count;
    uint32_t source_image_count; // of the model; the pack has one for each use
    uint32_t root_page_count;    // the first pages; they hold every group whose error is ROOT_ERROR
    // Of a big model: boxes around each mesh's source, in the coordinates of its clusters, and equally many for each.
    const float_box *hull;
    uint32_t hull_count;
    animation motion; // its attachments, too, act on cluster positions
    box bounds;       // tight around the placed source triangles
    const char *name; // the file to blame in an error
    struct pack_storage *storage;
} pack;

// Opens a .myr file, or the pack of a model from the cache, building it if need be. Reports the model's warnings.
pack *pack_load(const char *path, const myr_load_desc *desc, myr_error *error);

// Builds a pack in memory from finished meshes. Frees `source`, also on failure.
pack *pack_from_model(model *source, const char *name, const myr_load_desc *desc, myr_error *error);

void pack_close(pack *opened);

// Decodes a page into `destination`, which has room for its size. Safe from any thread. A page that decodes without
// error has every count, offset and index in range, and at least the clusters that its leaves name.
bool pack_read_page(const pack *source, uint32_t page, void *destination, myr_error *error);

// An image, ready to upload.
typedef struct pack_pixels {
    uint32_t width, height;
    // A format of image/blocks.h, with all mipmap levels one after another, largest first. Or NO_INDEX: one level of
    // four bytes a pixel, for images that must stay exact and those of version 1 packs.
    uint32_t format;
    uint32_t level_count;
    uint8_t *data;
    size_t size;
} pack_pixels;

// Safe from any thread. An image in blocks serves slots of one use: all sRGB, all normals or all other data. The caller
// frees `pixels->data`.
bool pack_read_image(const pack *source, uint32_t image, pack_pixels *pixels, myr_error *error);

// Reads every page, and fails if one does not match its checksum.
bool pack_check_pages(const pack *source, myr_error *error);

// The leaf that all of a leaf's clusters were simplified from. NO_INDEX if there are several or none.
uint32_t pack_sole_source(const pack *source, const hierarchy_node *node);
