// Packs. The checks here are written from what the shaders read, apart from the library's own.
#include "packs.h"

#include "pack/reader.h"
#include "scene/state.h"
#include "targets.h"

#include <xxhash.h>

static bool lies_within(file_span span, size_t size)
{
    return span.offset <= size && span.size <= size - span.offset;
}

// `at` is where the span's record is.
static void reseal_span(uint8_t *data, size_t size, size_t at)
{
    file_span span;
    memcpy(&span, data + at, sizeof span);
    span.checksum = lies_within(span, size) ? XXH3_64bits(data + span.offset, span.size) : 0;
    memcpy(data + at, &span, sizeof span);
}

void reseal_pack(uint8_t *data, size_t size)
{
    file_footer footer;
    if (size < sizeof footer)
        return;
    size_t end = size - sizeof footer;
    memcpy(&footer, data + end, sizeof footer);
    if (footer.section_count > end / sizeof(file_section))
        return;
    size_t list = end - footer.section_count * sizeof(file_section);
    for (size_t at = list; at < end; at += sizeof(file_section)) {
        file_section section;
        memcpy(&section, data + at, sizeof section);
        bool holds_spans = (section.kind == SECTION_IMAGES || section.kind == SECTION_PAGE_CODES) &&
                           section.record_size >= sizeof(file_span) && lies_within(section.span, size);
        for (size_t i = 0; holds_spans && i < section.span.size / section.record_size; i++)
            reseal_span(data, size, section.span.offset + i * section.record_size);
        reseal_span(data, size, at + offsetof(file_section, span));
    }
    footer.checksum = XXH3_64bits(data + list, end - list);
    memcpy(data + end, &footer, sizeof footer);
}

static void check_cluster(const pack *source, const uint32_t *page, size_t page_words, uint32_t index)
{
    cluster header;
    size_t start = (size_t)index * CLUSTER_BYTES / 4;
    REQUIRE(start + CLUSTER_BYTES / 4 <= page_words);
    memcpy(&header, page + start, sizeof header);
    uint32_t triangles = CLUSTER_TRIANGLES(header.counts), vertices = CLUSTER_VERTICES(header.counts);
    uint32_t has = CLUSTER_ATTRIBUTES(header.counts);
    size_t vertex_words = 4 + (has & CLUSTER_HAS_UV0 ? 2 : 0) + (has & CLUSTER_HAS_UV1 ? 2 : 0) +
                          (has & CLUSTER_HAS_COLOR ? 1 : 0) + (has & CLUSTER_HAS_SOURCE ? 1 : 0);
    REQUIRE(triangles - 1 < CLUSTER_MAX_TRIANGLES && vertices - 1 < CLUSTER_MAX_VERTICES);
    REQUIRE(start + header.data_offset + triangles + vertices * vertex_words <= page_words);
    REQUIRE(header.material_index < source->material_count);
    REQUIRE(header.source_node == NO_INDEX ||
            (header.source_node < source->node_count && source->nodes[header.source_node].page < source->page_count));
    const uint32_t *corners = page + start + header.data_offset;
    for (uint32_t i = 0; i < triangles * 3; i++)
        REQUIRE((corners[i / 3] >> i % 3 * 8 & 0xff) < vertices);
}

static bool check_page(const pack *source, uint32_t page, myr_error *error)
{
    const pack_page *record = &source->pages[page];
    uint32_t *words;
    REQUIRE(record->size <= PAGE_BYTES && ALLOCATE(words, record->size / 4, error));
    for (uint32_t i = 0; i < record->parent_count; i++)
        REQUIRE(source->page_parents[record->first_parent + i] < page);
    bool read = pack_read_page(source, page, words, error);
    for (const hierarchy_node *node = source->nodes; read && node < source->nodes + source->node_count; node++)
        for (uint32_t i = 0; node->page == page && i < node->count; i++)
            check_cluster(source, words, record->size / 4, node->first + i);
    free(words);
    return read;
}

// Returns how many nodes it met.
static size_t walk_tree(const pack *source, uint32_t first, uint32_t count, uint32_t depth) // NOLINT(misc-no-recursion)
{
    REQUIRE(depth > 0 && count <= NODE_MAX_CHILDREN && (uint64_t)first + count <= source->node_count);
    size_t met = count;
    for (const hierarchy_node *node = source->nodes + first; node < source->nodes + first + count; node++) {
        REQUIRE(node->page == NO_INDEX || (node->page < source->page_count && node->count <= GROUP_MAX_CLUSTERS));
        met += node->page == NO_INDEX ? walk_tree(source, node->first, node->count, depth - 1) : 0;
    }
    return met;
}

bool check_pack(const pack *source, myr_error *error)
{
    size_t met = 0;
    for (const pack_mesh *tree = source->meshes; tree < source->meshes + source->mesh_count; tree++) {
        REQUIRE(tree->depth <= HIERARCHY_MAX_DEPTH);
        met += tree->node_count ? walk_tree(source, tree->first_node, tree->node_count, tree->depth) : 0;
    }
    REQUIRE(met == source->node_count);
    for (uint32_t page = 0; page < source->page_count; page++)
        if (!check_page(source, page, error))
            return false;
    for (uint32_t image = 0; image < source->image_count; image++) {
        pack_pixels pixels;
        if (!pack_read_image(source, image, &pixels, error))
            return false;
        free(pixels.data);
    }
    return true;
}

// Placing and posing follow the numbers that only the host reads.
bool fuzz_pack(const char *path, bytes input, myr_error *error)
{
    uint8_t *sealed;
    REQUIRE(ALLOCATE(sealed, input.size, error));
    memcpy(sealed, input.data, input.size);
    reseal_pack(sealed, input.size);
    pack *opened = pack_open_memory((bytes){sealed, input.size}, path, error);
    if (!opened || !check_pack(opened, error)) {
        pack_close(opened);
        return false;
    }
    myr_scene *scene = myr_scene_create(&fuzz_load_desc, error);
    REQUIRE(scene);
    myr_model added = scene_add_pack(scene, opened, error);
    bool ok = added.id && myr_scene_add_instance(scene, added, NULL, error).id && myr_scene_set_time(scene, 0.3, error);
    if (ok)
        myr_scene_camera(scene, 1, 0);
    myr_scene_destroy(scene);
    return ok;
}
