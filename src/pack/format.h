// The records of a .myr file, which docs/pack.md describes. Numbers are little-endian.
#pragma once

#include "pack/pack.h"

#define PACK_MAGIC "\x89MYR\r\n\x1a\n"

// Rises only when older readers would misread a pack. New sections and longer records leave it as it is.
enum { PACK_VERSION = 2, SECTION_ALIGNMENT = 16 };

typedef struct file_header {
    char magic[8];
    uint32_t version, reserved;
} file_header;

// Ends the file, directly after the table of sections.
typedef struct file_footer {
    uint64_t section_count;
    uint64_t checksum; // of the table
    file_header header;
} file_footer;

typedef enum section_kind {
    SECTION_SUMMARY,
    SECTION_MESHES,
    SECTION_PLACEMENTS,
    SECTION_MATERIALS,
    SECTION_IMAGES,
    SECTION_CAMERAS,
    SECTION_NODES,
    SECTION_PAGES,
    SECTION_PAGE_PARENTS,
    SECTION_PAGE_CODES,
    SECTION_CLUSTER_SOURCES, // cluster.source_node of every cluster
    SECTION_WARNINGS,        // texts that each end in a zero byte
    SECTION_STAMP,           // only in the cache: what the pack was built from
    SECTION_HULL,
    SECTION_MOVING_NODES,
    SECTION_ATTACHMENTS,
    SECTION_CLIPS,
    SECTION_TRACKS,
    SECTION_KEY_NUMBERS,
    SECTION_MATERIAL_NAMES, // texts, as are the next
    SECTION_VARIANT_NAMES,
    SECTION_SWAPS,
    SECTION_LAMPS,
    SECTION_DEFORMERS,
    SECTION_JOINTS,
    SECTION_WEIGHTS,
    SECTION_DEFORMABLES,
    SECTION_INFLUENCES,
    SECTION_DELTAS,
    SECTION_DEFORMATION_BOXES,
    SECTION_KINDS,
} section_kind;

// A run of bytes in the file. Checksums are XXH3.
typedef struct file_span {
    uint64_t offset, size, checksum;
} file_span;

typedef struct file_section {
    uint32_t kind, record_size;
    file_span span;
} file_section;

typedef struct file_summary {
    box bounds;
    uint32_t root_page_count;
    uint32_t source_image_count; // 0 in version 1, which stored each once
} file_summary;

typedef enum image_form {
    IMAGE_FILE,   // PNG, JPEG or WebP
    IMAGE_PIXELS, // four bytes each
    IMAGE_BLOCKS,
    IMAGE_FORM_COUNT
} image_form;

typedef struct file_image {
    file_span span;
    uint32_t form;
    uint32_t width, height, block_format, is_deflated; // unless it is a file
    uint32_t reserved;
} file_image;

typedef struct page_code {
    file_span span;
    uint32_t first_cluster, cluster_count; // in the cluster sources
} page_code;

// Stored records are the structs themselves, so a field may only be added at the end of one.
_Static_assert(sizeof(pack_mesh) >= 40 && sizeof(placement) >= 104 && sizeof(hierarchy_node) == 64,
               "stored records changed");
