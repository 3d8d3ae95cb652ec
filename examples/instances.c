// Moving instances, a golden block that circles over a rippling pool of columns: instances FRAMES
// The frames, which loop, are written as ripple000.png and so on.
#include <myriad/myriad.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TURN 6.283185307179586
#define GOLDEN_ANGLE 2.399963229728653

enum { COLUMNS = 2400, RINGS = 12 };

static struct {
    myr_instance instance;
    double x, z;
} columns[COLUMNS];
static myr_instance block;
static myr_error error;

static void check(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static myr_model add_cube(myr_scene *scene, float red, float green, float blue, float metallic)
{
    static const float corners[] = {-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1};
    static const uint32_t faces[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                     2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    const myr_mesh_desc cube = {.vertex_count = 8,
                                .triangle_count = 12,
                                .positions = corners,
                                .indices = faces,
                                .color = {red, green, blue},
                                .metallic = metallic,
                                .roughness = 0.45F};
    myr_model model = myr_scene_add_mesh(scene, &cube, &error);
    check(model.id);
    return model;
}

// Like a sunflower's seeds, and from white in the middle to deep blue at the rim.
static void populate(myr_scene *scene)
{
    myr_model rings[RINGS];
    for (int i = 0; i < RINGS; i++) {
        float depth = (float)i / RINGS;
        rings[i] = add_cube(scene, 0.8F * expf(-5 * depth), 0.85F * expf(-2.2F * depth), 0.8F * expf(-depth), 0);
    }
    for (int i = 0; i < COLUMNS; i++) {
        double share = sqrt((i + 0.5) / COLUMNS);
        columns[i].x = 25 * share * cos(i * GOLDEN_ANGLE);
        columns[i].z = 25 * share * sin(i * GOLDEN_ANGLE);
        columns[i].instance = myr_scene_add_instance(scene, rings[(int)(share * RINGS)], NULL, &error);
        check(columns[i].instance.id);
    }
    block = myr_scene_add_instance(scene, add_cube(scene, 1, 0.55F, 0.08F, 0.6F), NULL, &error);
    check(block.id);
}

// The renderer notices what has moved, and uploads only that.
static void pose(myr_scene *scene, double angle)
{
    const double centre[3] = {10 * cos(angle), 10, 10 * sin(angle)};
    myr_transform tumbling = myr_transform_make(centre, (double[]){1, 1, 0.3}, 40 + 360 * angle / TURN, 2);
    check(myr_scene_move_instance(scene, block, &tumbling, &error));
    for (int i = 0; i < COLUMNS; i++) {
        double x = columns[i].x, z = columns[i].z, distance = hypot(x - centre[0], z - centre[2]);
        double half = 1.8 - 1.6 * cos(0.6 * distance - 2 * angle) / (1 + distance / 20);
        myr_transform standing = {{{0.33, 0, 0, x}, {0, half, 0, half}, {0, 0, 0.33, z}}};
        check(myr_scene_move_instance(scene, columns[i].instance, &standing, &error));
    }
}

int main(int argc, char **argv)
{
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1) {
        fputs("usage: instances FRAMES\n", stderr);
        return 2;
    }
    myr_scene *scene = myr_scene_create(NULL, &error);
    check(scene);
    populate(scene);
    myr_device *device = myr_device_create(NULL, &error);
    check(device);
    myr_renderer *renderer = myr_renderer_create(device, scene, NULL, &error);
    check(renderer);

    myr_frame_desc frame = myr_scene_frame(scene, 960, 540);
    frame.camera = (myr_camera){.eye = {0, 42, 66}, .target = {0, 0, 2}, .up = {0, 1, 0}, .fov = 28};
    for (long number = 0; number < count; number++) {
        char name[32];
        myr_image image;
        snprintf(name, sizeof name, "ripple%03ld.png", number);
        pose(scene, TURN * (double)number / (double)count);
        check(myr_render(renderer, &frame, &image, &error));
        check(myr_image_write(&image, name, &error));
        myr_image_free(&image);
    }
    myr_renderer_destroy(renderer);
    myr_device_destroy(device);
    myr_scene_destroy(scene);
}
