// The pixels' lists of fragments, against a stack of panes whose order and overlap are known.
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/passes.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>

enum { SIDE = 128, PIXELS = SIDE * SIDE, PANES = 6, MOST_FRAGMENTS = PANES * PIXELS };

#define BLENDED(alpha) "'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, " #alpha "]}"

// Squares around the view's axis, at the distances 1, 2 and so on. The picture reaches from -64 to 64.
static const struct {
    size_t half_side;
    const char *material;
    bool listed, opaque;
} panes[PANES] = {
    {60, BLENDED(0)},
    {50, BLENDED(0.5), .listed = true},
    {4, BLENDED(1), .opaque = true},
    {12, "'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1}}", .listed = true},
    {30, "'alphaMode': 'OPAQUE'", .opaque = true},
    {40, BLENDED(0.25), .listed = true},
};

static stage open_panes(myr_device *device)
{
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0);
    for (int i = 0; i < PANES; i++) {
        char json[128];
        writer_append(&writer, "materials", panes[i].material);
        snprintf(json, sizeof json, "'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5, 'material': %d}]", i);
        writer_append(&writer, "meshes", json);
        snprintf(json, sizeof json, "'mesh': %d, 'translation': [0, 0, %d], 'scale': [%zu, %zu, 1]", i, -1 - i,
                 panes[i].half_side, panes[i].half_side);
        writer_append(&writer, "nodes", json);
    }
    writer_set(&writer, "'scenes': [{'nodes': [0, 1, 2, 3, 4, 5]}]");
    return stage_open(device, writer_save(&writer), SIDE, SIDE, 0);
}

typedef struct reader {
    frame_context context;
    fragment_listing listing;
    gpu_buffer *copies[3]; // the visibility buffer, the heads and the fragments
    uint32_t checked_pixels;
} reader;

static bool declare_copies(void *user, const view_request *request, const geometry_targets *targets, myr_error *error)
{
    (void)request, (void)error;
    reader *read = user;
    const graph_resource sources[] = {targets->visibility, targets->fragment_heads, targets->fragments};
    for (int i = 0; i < 3; i++) {
        graph_resource copy = graph_import(&read->context.frame, "copy", read->copies[i], read->copies[i]->size);
        graph_add(&read->context.frame, &(graph_pass){"copy", GRAPH_COPY, .uses = {WRITES(copy), READS(sources[i])}});
    }
    return true;
}

static void check_tile(void *user, const view_request *request)
{
    reader *read = user;
    const uvec2 *visibility = read->copies[0]->mapped;
    const uint32_t *heads = read->copies[1]->mapped;
    const listed_fragment *fragments = read->copies[2]->mapped;
    tile area = request->area;
    bool all = read->listing == LIST_ALL_FRAGMENTS;
    for (uint32_t pixel = 0; pixel < tile_pixels(area); pixel++, read->checked_pixels++) {
        uint32_t x = area.left + pixel % area.width, y = area.top + pixel / area.width, expected = 0, found = 0;
        double apart = fmax(fabs(x + 0.5 - SIDE / 2.0), fabs(y + 0.5 - SIDE / 2.0));
        bool hidden = false;
        for (int i = 0; i < PANES && !hidden; i++) {
            expected += apart < (double)panes[i].half_side && (panes[i].listed || (all && panes[i].opaque));
            hidden = apart < (double)panes[i].half_side && panes[i].opaque && !all;
        }
        for (uint32_t link = heads[pixel]; link; link = fragments[link - 1].next)
            found += fragments[link - 1].depth > visibility[pixel].y;
        assert_int_equal(found, expected);
        assert_int_equal(visibility[pixel].y != 0, hidden);
    }
}

static void check_panes(myr_device *device, fragment_listing listing, uint32_t list_limit, bool hardware_only)
{
    myr_error error;
    stage set = open_panes(device);
    reader read = {passes_open(device, set.scene, list_limit), listing};
    for (int i = 0; i < 3; i++)
        assert_ok(read.copies[i] = gpu_buffer_create(device, MOST_FRAGMENTS * sizeof(listed_fragment), GPU_MEMORY_HOST,
                                                     "copy", &error));
    const view_request request = {.camera = {.target = {0, 0, -1}, .up = {0, 1, 0}, .ortho_height = SIDE},
                                  .picture_width = SIDE,
                                  .picture_height = SIDE,
                                  .sample_count = 1,
                                  .listing = listing,
                                  .occlusion_culling = true,
                                  .hardware_only = hardware_only};
    // The second time has a late phase.
    for (int turn = 0; turn < 2; turn++)
        assert_ok(draw_view(&read.context, request, &(view_consumer){declare_copies, check_tile, &read}, &error));
    assert_int_equal(read.checked_pixels, 2 * PIXELS);
    passes_close(&read.context);
    for (int i = 0; i < 3; i++)
        gpu_buffer_destroy(device, read.copies[i]);
    stage_close(&set);
}

static void each_pixel_lists_what_is_before_its_opaque_surface(void **state)
{
    check_panes(*state, LIST_BLENDED_FRAGMENTS, 0, false);
    check_panes(*state, LIST_BLENDED_FRAGMENTS, 0, true);
}

static void a_full_list_grows_or_splits_the_picture(void **state)
{
    check_panes(*state, LIST_BLENDED_FRAGMENTS, 5000, false);
}

static void every_surface_can_be_listed(void **state)
{
    check_panes(*state, LIST_ALL_FRAGMENTS, 0, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pixel_lists_what_is_before_its_opaque_surface),
        cmocka_unit_test(a_full_list_grows_or_splits_the_picture),
        cmocka_unit_test(every_surface_can_be_listed),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
