#include "pack/reader.h"

#include "pack/codec.h"
#include "pack/images.h"
#include "pack/migrate.h"
#include "pack/validate.h"

#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

// Checking this much takes a few hundredths of a second.
#define EAGER_CHECK_BYTES ((size_t)128 << 20)

// Of a table whose records are filled out, to the whole file. No release wrote records under a third of today's size.
enum { MAX_TABLE_GROWTH = 8 };

typedef struct table {
    const void *records;
    uint32_t count;
    void *copy; // if the records had to be resized
} table;

typedef ARRAY(const char *) name_list;

typedef struct pack_storage {
    pack opened;
    bytes file;
    bool mapped;
    uint32_t version;
    table tables[SECTION_KINDS];
    name_list material_names, variant_names, warnings;
    char *name, *cache_path;
    cluster_maker maker;
} pack_storage;

static const uint32_t record_sizes[SECTION_KINDS] = {
    [SECTION_SUMMARY] = sizeof(file_summary),
    [SECTION_MESHES] = sizeof(pack_mesh),
    [SECTION_PLACEMENTS] = sizeof(placement),
    [SECTION_MATERIALS] = sizeof(material),
    [SECTION_IMAGES] = sizeof(file_image),
    [SECTION_CAMERAS] = sizeof(myr_camera),
    [SECTION_NODES] = sizeof(hierarchy_node),
    [SECTION_PAGES] = sizeof(pack_page),
    [SECTION_PAGE_PARENTS] = sizeof(uint32_t),
    [SECTION_PAGE_CODES] = sizeof(page_code),
    [SECTION_CLUSTER_SOURCES] = sizeof(uint32_t),
    [SECTION_WARNINGS] = 1,
    [SECTION_STAMP] = 1,
    [SECTION_HULL] = sizeof(float_box),
    [SECTION_MOVING_NODES] = sizeof(moving_node),
    [SECTION_ATTACHMENTS] = sizeof(attachment),
    [SECTION_CLIPS] = sizeof(animation_clip),
    [SECTION_TRACKS] = sizeof(animation_track),
    [SECTION_KEY_NUMBERS] = sizeof(float),
    [SECTION_MATERIAL_NAMES] = 1,
    [SECTION_VARIANT_NAMES] = 1,
    [SECTION_SWAPS] = sizeof(material_swap),
    [SECTION_LAMPS] = sizeof(model_lamp),
    [SECTION_DEFORMERS] = sizeof(deformer),
    [SECTION_JOINTS] = sizeof(attachment),
    [SECTION_WEIGHTS] = sizeof(float),
    [SECTION_DEFORMABLES] = sizeof(deformable_mesh),
    [SECTION_INFLUENCES] = sizeof(vertex_influences),
    [SECTION_DELTAS] = sizeof(vertex_delta),
    [SECTION_DEFORMATION_BOXES] = sizeof(deformation_box),
};

static bool fail_damaged(const char *cause, myr_error *error)
{
    return FAIL(error, MYR_ERROR_FORMAT, "the pack is damaged: %s", cause);
}

// Spans end before the footer, which gives the decoder its padding.
static bool read_span(const pack_storage *storage, file_span span, bytes *data)
{
    size_t limit = storage->file.size - sizeof(file_footer);
    if (span.offset > limit || span.size > limit - span.offset)
        return false;
    *data = (bytes){storage->file.data + span.offset, span.size};
    return XXH3_64bits(data->data, data->size) == span.checksum;
}

// Records from another release are cut short, or filled out with defaults.
static bool resize_records(table *loaded, const file_section *section, myr_error *error)
{
    uint32_t size = record_sizes[section->kind];
    material plain = default_material();
    if (!(loaded->copy = allocate(loaded->count, size, error)))
        return false;
    for (size_t i = 0; i < loaded->count; i++) {
        uint8_t *record = (uint8_t *)loaded->copy + i * size;
        if (section->kind == SECTION_MATERIALS)
            memcpy(record, &plain, size);
        memcpy(record, (const uint8_t *)loaded->records + i * section->record_size, MIN(size, section->record_size));
        if (section->kind == SECTION_MATERIALS)
            migrate_material((material *)record);
    }
    loaded->records = loaded->copy;
    return true;
}

static bool read_section(pack_storage *storage, const file_section *section, myr_error *error)
{
    if (section->kind >= SECTION_KINDS)
        return true;
    table *loaded = &storage->tables[section->kind];
    bytes data;
    if (!read_span(storage, section->span, &data))
        return fail_damaged("a table fails its checksum", error);
    if (loaded->records || section->record_size == 0 || data.size % section->record_size != 0 ||
        data.size / section->record_size >= NO_INDEX || section->span.offset % SECTION_ALIGNMENT != 0 ||
        data.size / section->record_size * record_sizes[section->kind] / MAX_TABLE_GROWTH > storage->file.size)
        return fail_damaged("a table is malformed", error);
    *loaded = (table){.records = data.data, .count = (uint32_t)(data.size / section->record_size)};
    return section->record_size == record_sizes[section->kind] || resize_records(loaded, section, error);
}

static bool read_sections(pack_storage *storage, myr_error *error)
{
    bytes file = storage->file, list;
    file_header header;
    file_footer footer;
    if (file.size < sizeof header.magic || memcmp(file.data, PACK_MAGIC, sizeof header.magic) != 0)
        return FAIL(error, MYR_ERROR_FORMAT, "not a Myriad pack");
    if (file.size < sizeof header + sizeof footer)
        return fail_damaged("it is truncated", error);
    memcpy(&header, file.data, sizeof header);
    memcpy(&footer, file.data + file.size - sizeof footer, sizeof footer);
    // A later version may end in another way.
    if (header.version > PACK_VERSION)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "the pack has format version %u, and needs a newer Myriad",
                    header.version);
    if (header.version == 0 || memcmp(&header, &footer.header, sizeof header) != 0)
        return fail_damaged("it is truncated, or its ends do not match", error);
    storage->version = header.version;
    uint64_t size = footer.section_count * sizeof(file_section);
    if (footer.section_count > UINT16_MAX ||
        !read_span(storage, (file_span){file.size - sizeof footer - size, size, footer.checksum}, &list))
        return fail_damaged("its list of tables fails its checksum", error);
    for (size_t i = 0; i < footer.section_count; i++) {
        file_section section;
        memcpy(&section, list.data + i * sizeof section, sizeof section);
        if (!read_section(storage, &section, error))
            return false;
    }
    return true;
}

// Spans that shared their bytes could make a small file take any time to check and decode.
static bool check_span_sizes(const pack_storage *storage, myr_error *error)
{
    const file_image *images = storage->tables[SECTION_IMAGES].records;
    const page_code *codes = storage->tables[SECTION_PAGE_CODES].records;
    double total = 0;
    for (uint32_t i = 0; i < storage->tables[SECTION_IMAGES].count; i++)
        total += (double)images[i].span.size;
    for (uint32_t i = 0; i < storage->tables[SECTION_PAGE_CODES].count; i++)
        total += (double)codes[i].span.size;
    return total <= (double)storage->file.size || fail_damaged("its pages and images are larger than the file", error);
}

static bool check_images(const pack_storage *storage, myr_error *error)
{
    const file_image *images = storage->tables[SECTION_IMAGES].records;
    for (uint32_t i = 0; i < storage->tables[SECTION_IMAGES].count; i++) {
        bytes stored;
        if (!read_span(storage, images[i].span, &stored))
            return fail_damaged("an image fails its checksum", error);
        if (!stored_image_is_sound(&images[i], stored.size))
            return fail_damaged("an image's record is malformed", error);
    }
    return true;
}

// Adds empty texts until there are `least`.
static bool list_texts(const table *joined, uint32_t least, name_list *texts, myr_error *error)
{
    const char *characters = joined->records;
    if (joined->count > 0 && characters[joined->count - 1] != '\0')
        return fail_damaged("a text has no end", error);
    for (size_t at = 0; at < joined->count; at += strlen(characters + at) + 1)
        if (!ARRAY_PUSH(*texts, characters + at, error))
            return false;
    while (texts->count < least)
        if (!ARRAY_PUSH(*texts, "", error))
            return false;
    return true;
}

static bool read_texts(pack_storage *storage, myr_error *error)
{
    const table *tables = storage->tables;
    return list_texts(&tables[SECTION_WARNINGS], 0, &storage->warnings, error) &&
           list_texts(&tables[SECTION_VARIANT_NAMES], 0, &storage->variant_names, error) &&
           list_texts(&tables[SECTION_MATERIAL_NAMES], tables[SECTION_MATERIALS].count, &storage->material_names,
                      error);
}

static animation describe_animation(const table *tables)
{
    return (animation){.nodes = tables[SECTION_MOVING_NODES].records,
                       .attachments = tables[SECTION_ATTACHMENTS].records,
                       .clips = tables[SECTION_CLIPS].records,
                       .tracks = tables[SECTION_TRACKS].records,
                       .numbers = tables[SECTION_KEY_NUMBERS].records,
                       .node_count = tables[SECTION_MOVING_NODES].count,
                       .attachment_count = tables[SECTION_ATTACHMENTS].count,
                       .clip_count = tables[SECTION_CLIPS].count,
                       .track_count = tables[SECTION_TRACKS].count,
                       .number_count = tables[SECTION_KEY_NUMBERS].count,
                       .deformers = tables[SECTION_DEFORMERS].records,
                       .deformer_count = tables[SECTION_DEFORMERS].count,
                       .joints = tables[SECTION_JOINTS].records,
                       .joint_count = tables[SECTION_JOINTS].count,
                       .weights = tables[SECTION_WEIGHTS].records,
                       .weight_count = tables[SECTION_WEIGHTS].count,
                       .deformables = tables[SECTION_DEFORMABLES].records,
                       .deformable_count = tables[SECTION_DEFORMABLES].count,
                       .influences = tables[SECTION_INFLUENCES].records,
                       .influence_count = tables[SECTION_INFLUENCES].count,
                       .deltas = tables[SECTION_DELTAS].records,
                       .delta_count = tables[SECTION_DELTAS].count,
                       .boxes = tables[SECTION_DEFORMATION_BOXES].records,
                       .box_count = tables[SECTION_DEFORMATION_BOXES].count};
}

static bool describe_pack(pack_storage *storage, myr_error *error)
{
    const table *tables = storage->tables;
    const file_summary *summary = tables[SECTION_SUMMARY].records;
    if (tables[SECTION_SUMMARY].count != 1 || tables[SECTION_PAGE_CODES].count != tables[SECTION_PAGES].count)
        return fail_damaged("its tables disagree", error);
    storage->opened = (pack){.meshes = tables[SECTION_MESHES].records,
                             .placements = tables[SECTION_PLACEMENTS].records,
                             .materials = tables[SECTION_MATERIALS].records,
                             .material_names = storage->material_names.items,
                             .variant_names = storage->variant_names.items,
                             .swaps = tables[SECTION_SWAPS].records,
                             .lamps = tables[SECTION_LAMPS].records,
                             .variant_count = (uint32_t)storage->variant_names.count,
                             .swap_count = tables[SECTION_SWAPS].count,
                             .lamp_count = tables[SECTION_LAMPS].count,
                             .source_image_count = summary->source_image_count ? summary->source_image_count
                                                                               : tables[SECTION_IMAGES].count,
                             .cameras = tables[SECTION_CAMERAS].records,
                             .nodes = tables[SECTION_NODES].records,
                             .pages = tables[SECTION_PAGES].records,
                             .page_parents = tables[SECTION_PAGE_PARENTS].records,
                             .mesh_count = tables[SECTION_MESHES].count,
                             .placement_count = tables[SECTION_PLACEMENTS].count,
                             .material_count = tables[SECTION_MATERIALS].count,
                             .image_count = tables[SECTION_IMAGES].count,
                             .camera_count = tables[SECTION_CAMERAS].count,
                             .node_count = tables[SECTION_NODES].count,
                             .page_count = tables[SECTION_PAGES].count,
                             .root_page_count = summary->root_page_count,
                             .hull = tables[SECTION_HULL].records,
                             .hull_count = tables[SECTION_HULL].count,
                             .motion = describe_animation(tables),
                             .bounds = summary->bounds,
                             .name = storage->name,
                             .storage = storage};
    hidden_tables hidden = {tables[SECTION_PAGE_CODES].records, tables[SECTION_PAGE_PARENTS].count,
                            tables[SECTION_CLUSTER_SOURCES].count};
    const char *fault = pack_find_fault(&storage->opened, &hidden);
    if (fault)
        return fail_damaged(fault, error);
    return (vec3_is_finite(vec3_from(summary->bounds.min)) && vec3_is_finite(vec3_from(summary->bounds.max))) ||
           FAIL(error, MYR_ERROR_LIMIT, "it reaches past 3e38, which cannot be drawn");
}

static void release_file(bytes file, bool mapped)
{
    if (mapped)
        file_unmap(&file);
    else
        free((void *)file.data);
}

static pack *open_bytes(bytes file, bool mapped, const char *name, myr_error *error)
{
    pack_storage *storage;
    if (!ALLOCATE(storage, 1, error)) {
        release_file(file, mapped);
        return NULL;
    }
    *storage = (pack_storage){.opened.storage = storage, .file = file, .mapped = mapped};
    if (ALLOCATE(storage->name, strlen(name) + 1, error) && read_sections(storage, error) &&
        check_span_sizes(storage, error) && check_images(storage, error) && read_texts(storage, error) &&
        describe_pack(storage, error)) {
        memcpy(storage->name, name, strlen(name) + 1);
        return &storage->opened;
    }
    error_prefix(error, "%s", name);
    pack_close(&storage->opened);
    return NULL;
}

pack *pack_open_file(const char *path, const char *name, myr_error *error)
{
    bytes file;
    int descriptor = file_map_open(path, &file, error);
    if (descriptor < 0)
        return NULL;
    flock(descriptor, LOCK_SH | LOCK_NB); // it lasts as long as the mapping, and cache_trim respects it
    close(descriptor);
    pack *opened = open_bytes(file, true, name, error);
    if (!opened || file.size > EAGER_CHECK_BYTES || pack_check_pages(opened, error))
        return opened;
    pack_close(opened);
    return NULL;
}

pack *pack_open_memory(bytes memory, const char *name, myr_error *error)
{
    return open_bytes(memory, false, name, error);
}

void pack_close(pack *opened)
{
    if (!opened)
        return;
    pack_storage *storage = opened->storage;
    if (storage->maker.destroy)
        storage->maker.destroy(storage->maker.context);
    release_file(storage->file, storage->mapped);
    for (int kind = 0; kind < SECTION_KINDS; kind++)
        free(storage->tables[kind].copy);
    free((void *)storage->material_names.items);
    free((void *)storage->variant_names.items);
    free((void *)storage->warnings.items);
    free(storage->name);
    free(storage->cache_path);
    free(storage);
}

void pack_set_cluster_maker(pack *target, cluster_maker maker)
{
    target->storage->maker = maker;
}

bytes pack_stamp(const pack *source)
{
    const table *stamp = &source->storage->tables[SECTION_STAMP];
    return (bytes){stamp->records, stamp->count};
}

void pack_report_warnings(const pack *source, const myr_observer *observer)
{
    for (size_t i = 0; i < source->storage->warnings.count; i++)
        report_warning(observer, "%s: %s%s", source->name, source->storage->warnings.items[i],
                       source->storage->version < PACK_VERSION
                           ? " (an older Myriad built the pack; building it again may help)"
                           : "");
}

static const page_code *code_of(const pack *source, uint32_t page)
{
    return (const page_code *)source->storage->tables[SECTION_PAGE_CODES].records + page;
}

bool pack_check_pages(const pack *source, myr_error *error)
{
    bytes code;
    for (uint32_t page = 0; page < source->page_count; page++)
        if (!read_span(source->storage, code_of(source, page)->span, &code))
            return FAIL(error, MYR_ERROR_FORMAT, "%s: the pack is damaged: page %u fails its checksum", source->name,
                        page);
    // Few of the pages may ever be drawn.
    if (source->storage->mapped)
        madvise((void *)source->storage->file.data, source->storage->file.size, MADV_DONTNEED);
    return true;
}

bool pack_read_image(const pack *source, uint32_t image, pack_pixels *pixels, myr_error *error)
{
    const file_image *record = (const file_image *)source->storage->tables[SECTION_IMAGES].records + image;
    bytes stored = {source->storage->file.data + record->span.offset, record->span.size};
    return stored_image_read(record, stored, pixels, error) || FAIL_IN(error, "%s: image %u", source->name, image);
}

bool pack_guard_cached(pack *source, const char *path)
{
    source->storage->cache_path = strdup(path);
    return source->storage->cache_path != NULL;
}

static bool decode_page(const pack *source, uint32_t page, void *destination)
{
    const page_code *stored = code_of(source, page);
    const cluster_maker *maker = &source->storage->maker;
    const uint32_t *sources = source->storage->tables[SECTION_CLUSTER_SOURCES].records;
    const uint32_t header_words = sizeof(cluster) / 4, size = source->pages[page].size / 4;
    uint32_t *words = destination, used = stored->cluster_count * header_words;
    bytes code;
    if (!read_span(source->storage, stored->span, &code))
        return false;
    group_borders borders;
    borders.count = 0;
    for (uint32_t c = 0; c < stored->cluster_count; c++) {
        cluster header;
        uint32_t decoded = maker->make ? maker->make(maker->context, &code, &header, words + used)
                                       : cluster_decode(&code, &borders, &header, words + used, size - used);
        uint32_t node = sources[stored->first_cluster + c];
        if (decoded == 0 || header.material_index >= source->material_count ||
            (node != NO_INDEX && (node >= source->node_count || source->nodes[node].page == NO_INDEX)))
            return false;
        header.source_node = node;
        header.data_offset = used - c * header_words;
        memcpy(words + c * header_words, &header, sizeof header);
        used += decoded;
    }
    memset(words + used, 0, (size - used) * sizeof *words);
    return true;
}

bool pack_read_page(const pack *source, uint32_t page, void *destination, myr_error *error)
{
    if (page >= source->page_count)
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the pack has no page %u", source->name, page);
    if (decode_page(source, page, destination))
        return true;
    if (!source->storage->cache_path)
        return FAIL(error, MYR_ERROR_FORMAT, "%s: the pack is damaged: page %u does not decode", source->name, page);
    unlink(source->storage->cache_path);
    return FAIL(error, MYR_ERROR_CACHE, "%s: its cached pack was damaged, and has been removed", source->name);
}

uint32_t pack_sole_source(const pack *source, const hierarchy_node *node)
{
    const uint32_t *sources = source->storage->tables[SECTION_CLUSTER_SOURCES].records;
    if (node->page == NO_INDEX || !sources)
        return NO_INDEX;
    sources += code_of(source, node->page)->first_cluster + node->first;
    for (uint32_t i = 1; i < node->count; i++)
        if (sources[i] != sources[0])
            return NO_INDEX;
    return sources[0] < source->node_count && source->nodes[sources[0]].page != NO_INDEX ? sources[0] : NO_INDEX;
}
