#include "pack/writer.h"

#include "import/bounds.h"
#include "pack/hull.h"
#include "pack/images.h"
#include "pack/tree.h"

#include <string.h>
#include <xxhash.h>

// A page holds one tier, and depends only on pages of higher tiers; mixing them would chain each page to the next.
// Each level is a tier. Above them is one for the small top levels of a mesh, kept together, and then the roots.
enum { TIER_TOPS = MAX_LEVELS, TIER_ROOTS, TIER_COUNT, TOP_BYTES = PAGE_BYTES / 2 };

typedef ARRAY(uint32_t) index_list;

typedef struct open_page {
    ARRAY(uint8_t) code;
    index_list sources;
    uint32_t number, decoded_size;
} open_page;

typedef struct written_page {
    page_code code;
    uint32_t tier, decoded_size;
    uint32_t index; // in the pack
} written_page;

struct pack_writer {
    pack_sink *sink;
    uint64_t offset;
    open_page open[TIER_COUNT];
    ARRAY(written_page) pages; // in the order that they were started
    ARRAY(tree_leaf) leaves;
    index_list sources; // group numbers, until the trees are built
    image_plan plan;
    file_image *images; // one for each job of the plan
    file_section sections[SECTION_KINDS];
};

static bool write_bytes(pack_writer *writer, const void *data, size_t size, myr_error *error)
{
    pack_sink *sink = writer->sink;
    writer->offset += size;
    return sink->file ? output_write(sink->file, data, size, error) : ARRAY_APPEND(sink->memory, data, size, error);
}

static bool write_span(pack_writer *writer, const void *data, size_t size, file_span *span, myr_error *error)
{
    *span = (file_span){writer->offset, size, XXH3_64bits(data, size)};
    return write_bytes(writer, data, size, error);
}

static bool write_padding(pack_writer *writer, myr_error *error)
{
    static const uint8_t zeros[SECTION_ALIGNMENT];
    return write_bytes(writer, zeros, -writer->offset % SECTION_ALIGNMENT, error);
}

static bool write_section(pack_writer *writer, section_kind kind, const void *records, size_t count, size_t record_size,
                          myr_error *error)
{
    if (count >= NO_INDEX)
        return FAIL(error, MYR_ERROR_LIMIT, "the model is too large for one pack");
    writer->sections[kind] = (file_section){.kind = kind, .record_size = (uint32_t)record_size};
    return write_padding(writer, error) &&
           write_span(writer, records, count * record_size, &writer->sections[kind].span, error);
}

#define WRITE_ARRAY(writer, kind, array, error)                                                                        \
    write_section(writer, kind, (array).items, (array).count, sizeof *(array).items, error)

static file_header current_header(void)
{
    file_header header = {.version = PACK_VERSION};
    memcpy(header.magic, PACK_MAGIC, sizeof header.magic);
    return header;
}

pack_writer *writer_create(pack_sink *sink, myr_error *error)
{
    pack_writer *writer;
    if (!ALLOCATE(writer, 1, error))
        return NULL;
    writer->sink = sink;
    file_header header = current_header();
    if (write_bytes(writer, &header, sizeof header, error))
        return writer;
    free(writer);
    return NULL;
}

void writer_destroy(pack_writer *writer)
{
    if (!writer)
        return;
    for (int tier = 0; tier < TIER_COUNT; tier++) {
        free(writer->open[tier].code.items);
        free(writer->open[tier].sources.items);
    }
    image_plan_free(&writer->plan);
    free(writer->images);
    free(writer->pages.items);
    free(writer->leaves.items);
    free(writer->sources.items);
    free(writer);
}

uint32_t writer_group_count(const pack_writer *writer)
{
    return (uint32_t)writer->leaves.count;
}

// Closes the tier's page unless `needed` more bytes fit in it.
static bool make_room(pack_writer *writer, uint32_t tier, uint32_t needed, myr_error *error)
{
    open_page *open = &writer->open[tier];
    if (open->decoded_size == 0 || open->decoded_size + needed <= PAGE_BYTES)
        return true;
    written_page *page = &writer->pages.items[open->number];
    page->decoded_size = DIVIDE_UP(open->decoded_size, 16) * 16;
    page->code.first_cluster = (uint32_t)writer->sources.count;
    page->code.cluster_count = (uint32_t)open->sources.count;
    bool done = write_span(writer, open->code.items, open->code.count, &page->code.span, error) &&
                ARRAY_APPEND(writer->sources, open->sources.items, open->sources.count, error);
    open->code.count = open->sources.count = open->decoded_size = 0;
    return done;
}

static bool add_group(pack_writer *writer, const built_group *group, uint32_t tier, myr_error *error)
{
    open_page *open = &writer->open[tier];
    if (!make_room(writer, tier, group->decoded_size, error))
        return false;
    if (open->decoded_size == 0) {
        open->number = (uint32_t)writer->pages.count;
        if (!ARRAY_PUSH(writer->pages, (written_page){.tier = tier}, error))
            return false;
    }
    tree_leaf leaf = {.node = group->leaf, .mesh = group->mesh, .level = group->level};
    leaf.node.page = open->number;
    leaf.node.first = (uint32_t)open->sources.count;
    open->decoded_size += group->decoded_size;
    return ARRAY_PUSH(writer->leaves, leaf, error) && ARRAY_APPEND(open->code, group->code, group->code_size, error) &&
           ARRAY_APPEND(open->sources, group->sources, group->leaf.count, error);
}

static bool add_mesh_groups(pack_writer *writer, const built_group *groups, size_t count, myr_error *error)
{
    size_t first_root = count;
    while (first_root > 0 && groups[first_root - 1].leaf.lod_error == ROOT_ERROR)
        first_root--;
    size_t first_top = first_root;
    uint32_t top_size = 0;
    while (first_root < count && first_top > 0 && top_size + groups[first_top - 1].decoded_size <= TOP_BYTES)
        top_size += groups[--first_top].decoded_size;
    if (!make_room(writer, TIER_TOPS, top_size, error))
        return false;
    for (size_t g = 0; g < count; g++)
        if (!add_group(writer, &groups[g],
                       g >= first_root  ? TIER_ROOTS
                       : g >= first_top ? TIER_TOPS
                                        : groups[g].level,
                       error))
            return false;
    return true;
}

bool writer_add_groups(pack_writer *writer, const group_list *groups, myr_error *error)
{
    for (size_t start = 0, end = 0; start < groups->count; start = end) {
        while (end < groups->count && groups->items[end].mesh == groups->items[start].mesh)
            end++;
        if (!add_mesh_groups(writer, groups->items + start, end - start, error))
            return false;
    }
    return true;
}

// Numbers the pages from the highest tier down, and returns how many hold roots.
static uint32_t number_pages(pack_writer *writer)
{
    uint32_t next = 0, roots = 0;
    for (uint32_t tier = TIER_COUNT; tier-- > 0;) {
        for (size_t p = 0; p < writer->pages.count; p++)
            if (writer->pages.items[p].tier == tier)
                writer->pages.items[p].index = next++;
        roots = tier == TIER_ROOTS ? next : roots;
    }
    for (size_t g = 0; g < writer->leaves.count; g++)
        writer->leaves.items[g].node.page = writer->pages.items[writer->leaves.items[g].node.page].index;
    return roots;
}

static bool write_trees(pack_writer *writer, const model *source, myr_error *error)
{
    node_list nodes = {0};
    pack_mesh *meshes;
    bool done = ALLOCATE(meshes, source->meshes.count, error);
    // Until its tree is built, a mesh's record holds the range of its leaves.
    for (size_t g = writer->leaves.count; done && g-- > 0;) {
        meshes[writer->leaves.items[g].mesh].first_node = (uint32_t)g;
        meshes[writer->leaves.items[g].mesh].node_count++;
    }
    for (size_t m = 0; done && m < source->meshes.count; m++) {
        pack_mesh *tree = &meshes[m];
        const mesh *shape = &source->meshes.items[m];
        tree->triangle_count = shape->triangle_count;
        tree->point_count = mesh_point_count(shape);
        tree->line_count = shape->line_count;
        done = tree->node_count == 0 ||
               tree_build(writer->leaves.items + tree->first_node, tree->node_count, &nodes, tree, error);
    }
    done = done && write_section(writer, SECTION_MESHES, meshes, source->meshes.count, sizeof *meshes, error) &&
           WRITE_ARRAY(writer, SECTION_NODES, nodes, error);
    free(meshes);
    free(nodes.items);
    return done;
}

static int compare_links(const void *left, const void *right)
{
    const uvec2 *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

// Fills in each page's parents, and turns the clusters' sources into nodes.
static bool link_pages(pack_writer *writer, pack_page *pages, index_list *parents, myr_error *error)
{
    uvec2 *links; // child, parent
    size_t count = 0;
    if (!ALLOCATE(links, writer->sources.count, error))
        return false;
    for (size_t p = 0; p < writer->pages.count; p++) {
        const written_page *page = &writer->pages.items[p];
        for (uint32_t c = 0; c < page->code.cluster_count; c++) {
            uint32_t *source = &writer->sources.items[page->code.first_cluster + c];
            if (*source == NO_INDEX)
                continue;
            const tree_leaf *leaf = &writer->leaves.items[*source];
            *source = leaf->node_index;
            links[count] = (uvec2){leaf->node.page, page->index};
            count += leaf->node.page != page->index && (count == 0 || compare_links(links + count - 1, links + count));
        }
    }
    qsort(links, count, sizeof *links, compare_links);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        if (i > 0 && compare_links(links + i - 1, links + i) == 0)
            continue;
        if (pages[links[i].x].parent_count++ == 0)
            pages[links[i].x].first_parent = (uint32_t)parents->count;
        done = ARRAY_PUSH(*parents, links[i].y, error);
    }
    free(links);
    return done;
}

static bool write_page_tables(pack_writer *writer, myr_error *error)
{
    size_t count = writer->pages.count;
    pack_page *pages = NULL;
    page_code *codes = NULL;
    index_list parents = {0};
    bool done = ALLOCATE(pages, count, error) && ALLOCATE(codes, count, error);
    for (size_t p = 0; done && p < count; p++) {
        const written_page *page = &writer->pages.items[p];
        pages[page->index].size = page->decoded_size;
        codes[page->index] = page->code;
    }
    done = done && link_pages(writer, pages, &parents, error) &&
           write_section(writer, SECTION_PAGES, pages, count, sizeof *pages, error) &&
           write_section(writer, SECTION_PAGE_CODES, codes, count, sizeof *codes, error) &&
           WRITE_ARRAY(writer, SECTION_PAGE_PARENTS, parents, error) &&
           WRITE_ARRAY(writer, SECTION_CLUSTER_SOURCES, writer->sources, error);
    free(pages);
    free(codes);
    free(parents.items);
    return done;
}

static void fold_origin(myr_transform *transform, dvec3 origin)
{
    double moved[3];
    dvec3_store(moved, transform_point(transform, origin));
    for (int row = 0; row < 3; row++)
        transform->rows[row][3] = moved[row];
}

static bool write_placements(pack_writer *writer, const model *source, myr_error *error)
{
    placement *folded;
    ARRAY(attachment) holds = {0};
    bool done = ALLOCATE(folded, source->placements.count, error);
    for (size_t i = 0; done && i < source->placements.count; i++) {
        folded[i] = source->placements.items[i];
        dvec3 origin = source->meshes.items[folded[i].mesh].origin;
        fold_origin(&folded[i].transform, origin);
        if (folded[i].attachment) {
            attachment hold = source->attachments.items[folded[i].attachment - 1];
            fold_origin(&hold.transform, origin);
            done = ARRAY_PUSH(holds, hold, error);
            folded[i].attachment = (uint32_t)holds.count;
        }
    }
    done = done && write_section(writer, SECTION_PLACEMENTS, folded, source->placements.count, sizeof *folded, error) &&
           WRITE_ARRAY(writer, SECTION_ATTACHMENTS, holds, error);
    free(folded);
    free(holds.items);
    return done;
}

static bool write_animation(pack_writer *writer, const model *source, myr_error *error)
{
    return WRITE_ARRAY(writer, SECTION_MOVING_NODES, source->moving_nodes, error) &&
           WRITE_ARRAY(writer, SECTION_CLIPS, source->clips, error) &&
           WRITE_ARRAY(writer, SECTION_TRACKS, source->tracks, error) &&
           WRITE_ARRAY(writer, SECTION_KEY_NUMBERS, source->key_numbers, error) &&
           WRITE_ARRAY(writer, SECTION_DEFORMERS, source->deformers, error) &&
           WRITE_ARRAY(writer, SECTION_JOINTS, source->joints, error) &&
           WRITE_ARRAY(writer, SECTION_WEIGHTS, source->weights, error) &&
           WRITE_ARRAY(writer, SECTION_DEFORMABLES, source->deformables, error) &&
           WRITE_ARRAY(writer, SECTION_INFLUENCES, source->influences, error) &&
           WRITE_ARRAY(writer, SECTION_DELTAS, source->deltas, error) &&
           WRITE_ARRAY(writer, SECTION_DEFORMATION_BOXES, source->deformation_boxes, error);
}

// Writes the pack's images that come from one of the model's, and lets their bytes go.
static bool write_copies(pack_writer *writer, uint32_t source, myr_error *error)
{
    for (uint32_t j = writer->plan.first_jobs[source]; j != NO_INDEX; j = writer->plan.jobs.items[j].next) {
        image_job *job = &writer->plan.jobs.items[j];
        writer->images[j] = job->record;
        if (!write_span(writer, job->data, job->size, &writer->images[j].span, error))
            return false;
        free(job->data);
        job->data = NULL;
    }
    return true;
}

bool writer_add_images(pack_writer *writer, const model *source, bool as_files, uint32_t threads, myr_error *error)
{
    image_plan *plan = &writer->plan;
    bool done = image_plan_create(source, as_files, plan, error) && ALLOCATE(writer->images, plan->jobs.count, error);
    for (uint32_t image = 0, end = 0; done && image < source->images.count; image++)
        done =
            (image < end || image_plan_encode(plan, image, threads, &end, error)) && write_copies(writer, image, error);
    return done;
}

static bool write_texts(pack_writer *writer, section_kind kind, text_list texts, myr_error *error)
{
    ARRAY(char) joined = {0};
    bool done = true;
    for (size_t i = 0; done && i < texts.count; i++)
        done = ARRAY_APPEND(joined, texts.items[i], strlen(texts.items[i]) + 1, error);
    done = done && WRITE_ARRAY(writer, kind, joined, error);
    free(joined.items);
    return done;
}

static bool write_materials(pack_writer *writer, const model *source, myr_error *error)
{
    return write_section(writer, SECTION_IMAGES, writer->images, writer->plan.jobs.count, sizeof(file_image), error) &&
           write_section(writer, SECTION_MATERIALS, writer->plan.materials, source->materials.count, sizeof(material),
                         error) &&
           write_texts(writer, SECTION_MATERIAL_NAMES, source->material_names, error) &&
           write_texts(writer, SECTION_VARIANT_NAMES, source->variant_names, error) &&
           WRITE_ARRAY(writer, SECTION_SWAPS, source->swaps, error);
}

static bool write_hull(pack_writer *writer, const model *source, box bounds, uint32_t threads, myr_error *error)
{
    box_list hull = {0};
    bool done = (!is_big_model(source) || hull_measure(source, bounds, threads, &hull, error)) &&
                WRITE_ARRAY(writer, SECTION_HULL, hull, error);
    free(hull.items);
    return done;
}

static bool write_footer(pack_writer *writer, myr_error *error)
{
    file_footer footer = {SECTION_KINDS, XXH3_64bits(writer->sections, sizeof writer->sections), current_header()};
    return write_padding(writer, error) && write_bytes(writer, writer->sections, sizeof writer->sections, error) &&
           write_bytes(writer, &footer, sizeof footer, error);
}

bool writer_finish(pack_writer *writer, const model *source, uint32_t threads, bytes stamp, myr_error *error)
{
    for (uint32_t tier = 0; tier < TIER_COUNT; tier++)
        if (!make_room(writer, tier, PAGE_BYTES, error))
            return false;
    file_summary summary = {.root_page_count = number_pages(writer),
                            .source_image_count = (uint32_t)source->images.count};
    return model_bounds(source, threads, &summary.bounds, error) &&
           write_hull(writer, source, summary.bounds, threads, error) && write_materials(writer, source, error) &&
           write_trees(writer, source, error) && write_page_tables(writer, error) &&
           write_placements(writer, source, error) && write_animation(writer, source, error) &&
           WRITE_ARRAY(writer, SECTION_LAMPS, source->lamps, error) &&
           WRITE_ARRAY(writer, SECTION_CAMERAS, source->cameras, error) &&
           write_texts(writer, SECTION_WARNINGS, source->warnings, error) &&
           write_section(writer, SECTION_SUMMARY, &summary, 1, sizeof summary, error) &&
           write_section(writer, SECTION_STAMP, stamp.data, stamp.size, 1, error) && write_footer(writer, error);
}
