// What a program with a window of its own needs: its device and image, picking, and a frozen culling camera.
#include "gpu/backend.h"
#include "render/renderer.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <string.h>

enum { WIDTH = 72, HEIGHT = 40, IMAGE_SIDE = 96 };

typedef struct host_image {
    myr_device *owner;
    myr_vulkan_image desc;
    VmaAllocation memory;
} host_image;

static host_image create_image(myr_device *owner)
{
    host_image host = {owner, {NULL, VK_FORMAT_R8G8B8A8_UNORM, IMAGE_SIDE, IMAGE_SIDE, VK_IMAGE_LAYOUT_GENERAL}};
    const VkImageCreateInfo create = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = host.desc.format,
                                      .extent = {IMAGE_SIDE, IMAGE_SIDE, 1},
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    assert_int_equal(vmaCreateImage(owner->allocator, &create,
                                    &(VmaAllocationCreateInfo){.usage = VMA_MEMORY_USAGE_AUTO}, &host.desc.image,
                                    &host.memory, NULL),
                     VK_SUCCESS);
    return host;
}

static void assert_image_holds(const host_image *host, const myr_image *picture)
{
    myr_error error;
    size_t size = (size_t)picture->width * picture->height * 4;
    gpu_commands *commands = gpu_commands_create(host->owner, &error);
    gpu_buffer *pixels = gpu_buffer_create(host->owner, size, GPU_MEMORY_HOST, "pixels", &error);
    assert_ok(commands && pixels);
    const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = {picture->width, picture->height, 1}};
    gpu_begin(commands);
    vkCmdCopyImageToBuffer(command_handle(commands), host->desc.image, host->desc.layout, buffer_handle(pixels), 1,
                           &region);
    assert_ok(gpu_submit(commands, &error) && gpu_wait(commands, &error));
    assert_memory_equal(pixels->mapped, picture->pixels, size);
    gpu_buffer_destroy(host->owner, pixels);
    gpu_commands_destroy(commands);
}

static stage stage_spheres(myr_device *device, uint32_t segments)
{
    stage set = stage_open(device, NULL, WIDTH, HEIGHT, 0);
    mesh shape = shape_sphere(segments, 0);
    myr_model sphere = stage_add_mesh(&set, &shape, false);
    mesh_free(&shape);
    stage_place(&set, sphere, moved_and_scaled((dvec3){-2, 0, 0}, 1));
    stage_place(&set, sphere, moved_and_scaled((dvec3){2, 0, 0}, 1));
    stage_look(&set, (dvec3){0, 0, 8}, (dvec3){0}, 30);
    return set;
}

static void draw_life_in(myr_device *device, myr_vulkan_target *target, const host_image *host)
{
    myr_error error;
    myr_image expected;
    myr_life_rules rules;
    myr_life_default_rules(&rules);
    rules.particle_count = 500;
    myr_life *life = myr_life_create(device, &rules, NULL, &error);
    myr_life_view view = myr_life_default_view(&rules, WIDTH, HEIGHT);
    assert_ok(life && myr_vulkan_draw_life(life, &view, target, &error));
    assert_ok(myr_life_draw(life, &view, &expected, &error));
    assert_image_holds(host, &expected);
    myr_image_free(&expected);
    myr_life_destroy(life);
}

// The test's device plays the host's.
static void an_adopted_device_draws_into_the_hosts_image(void **state)
{
    myr_error error;
    host_image host = create_image(*state);
    myr_vulkan_handles handles = myr_vulkan_get_handles(host.owner);
    myr_device *guest = myr_vulkan_adopt_device(NULL, &handles, &error);
    myr_vulkan_target *target = guest ? myr_vulkan_create_target(guest, &host.desc, &error) : NULL;
    assert_ok(target);
    stage set = stage_spheres(guest, 12);
    assert_ok(myr_vulkan_render(set.renderer, &set.frame, target, &error));
    stage_draw(&set);
    assert_true(covered_pixels(&set.picture) > 400);
    assert_image_holds(&host, &set.picture);

    stage tiled = stage_share(guest, &set, 0);
    renderer_limit_lists(tiled.renderer, 24);
    tiled.frame.lod_error = 0;
    stage_look(&tiled, (dvec3){0, 1, 8}, (dvec3){0}, 30);
    assert_ok(myr_vulkan_render(tiled.renderer, &tiled.frame, target, &error));
    assert_true(stage_draw(&tiled)->tiles > 1);
    assert_image_holds(&host, &tiled.picture);
    stage_close_renderer(&tiled);
    draw_life_in(guest, target, &host);

    set.frame.width = IMAGE_SIDE + 1;
    assert_fails(myr_vulkan_render(set.renderer, &set.frame, target, &error), MYR_ERROR_ARGUMENT, "does not fit");
    host.desc.format = VK_FORMAT_B8G8R8A8_UNORM;
    assert_fails(myr_vulkan_create_target(guest, &host.desc, &error), MYR_ERROR_UNSUPPORTED, "R8G8B8A8");
    stage_close(&set);
    myr_vulkan_destroy_target(target);
    myr_device_destroy(guest);
    vmaDestroyImage(host.owner->allocator, host.desc.image, host.memory);
}

static void what_a_host_asks_of_a_device_is_checked(void **state)
{
    myr_error error;
    const char *const absent[] = {"VK_MYRIAD_absent"};
    assert_fails(myr_vulkan_create_device(&(myr_device_desc){test_device_name()},
                                          &(myr_vulkan_extensions){.device = absent, .device_count = 1}, &error),
                 MYR_ERROR_DEVICE, absent[0]);
    myr_vulkan_handles handles = myr_vulkan_get_handles(*state);
    handles.queue_family = 99;
    assert_fails(myr_vulkan_adopt_device(NULL, &handles, &error), MYR_ERROR_ARGUMENT, "queue");

    feature_chain own = {.core.features.wideLines = VK_TRUE, .v12.pNext = &own.v13};
    myr_vulkan_require_features(&own.core.features, &own.v12, &own.v13);
    assert_null(features_missing(&own));
    assert_true(own.core.features.wideLines && own.v12.pNext == &own.v13);
}

// In perspective and not, and at survey coordinates.
static void picking_finds_the_point_of_a_plane_under_any_pixel(void **state)
{
    myr_error error;
    myr_pick pick;
    const dvec3 origin = {4e6, 100, -5e5};
    stage set = stage_open(*state, NULL, WIDTH, HEIGHT, 0);
    mesh square = shape_square();
    stage_place(&set, stage_add_mesh(&set, &square, false), moved_and_scaled(origin, 2.5));
    mesh_free(&square);
    stage_look(&set, dvec3_add(origin, (dvec3){0, 0, 2}), origin, 90);
    uint64_t triangles = stage_draw(&set)->triangles;
    for (int i = 0; i < 8; i++) {
        // Either way, a pixel spans a tenth of a unit.
        set.frame.camera.ortho_height = i % 2 ? 4 : 0;
        double x = 13 + 6.25 * i, y = 39 - 5.5 * i;
        assert_ok(myr_renderer_pick(set.renderer, &set.frame, x, y, &pick, &error));
        dvec3 expected = dvec3_add(origin, (dvec3){(x - WIDTH / 2.0) / 10, (HEIGHT / 2.0 - y) / 10, 0});
        assert_true(pick.hit && dvec3_length(dvec3_sub(dvec3_load(pick.position), expected)) < 2e-3);
    }
    assert_ok(myr_renderer_pick(set.renderer, &set.frame, 9.5, 20, &pick, &error));
    assert_true(pick.hit && fabs(pick.position[0] - (origin.x - 2.45)) < 2e-3);
    assert_ok(myr_renderer_pick(set.renderer, &set.frame, 2, 20, &pick, &error));
    assert_false(pick.hit);
    assert_int_equal(myr_renderer_stats(set.renderer)->triangles, triangles);
    assert_fails(myr_renderer_pick(set.renderer, &set.frame, NAN, 20, &pick, &error), MYR_ERROR_ARGUMENT, "outside");
    stage_close(&set);
}

static void a_frozen_camera_keeps_its_own_frustum_and_detail(void **state)
{
    stage set = stage_spheres(*state, 40);
    const myr_camera wide = set.frame.camera;
    set.frame.occlusion_culling = false;
    uint64_t far_triangles = stage_draw(&set)->triangles;
    stage_look(&set, (dvec3){-2, 0, 1.5}, (dvec3){-2, 0, 0}, 30);
    const myr_camera close = set.frame.camera;
    uint64_t close_triangles = stage_draw(&set)->triangles;
    assert_int_not_equal(close_triangles, far_triangles);

    set.frame.camera = wide;
    set.frame.culling_camera = &close;
    set.frame.occlusion_culling = true;
    assert_int_equal(stage_draw(&set)->triangles, close_triangles);
    assert_int_equal(pixel_at(&set.picture, WIDTH / 2 - 20, HEIGHT / 2)[3], 255);
    assert_int_equal(pixel_at(&set.picture, WIDTH / 2 + 20, HEIGHT / 2)[3], 0);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_adopted_device_draws_into_the_hosts_image),
        cmocka_unit_test(what_a_host_asks_of_a_device_is_checked),
        cmocka_unit_test(picking_finds_the_point_of_a_plane_under_any_pixel),
        cmocka_unit_test(a_frozen_camera_keeps_its_own_frustum_and_detail),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
