// A mesh from memory, a striped sea shell of half a million triangles: mesh OUTPUT.png
#include <myriad/myriad.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TURN 6.283185307179586

// The shell is a tube with this many vertices along it and around it.
enum { ALONG = 2400, AROUND = 112, WHORLS = 7, VERTICES = ALONG * AROUND, TRIANGLES = 2 * (ALONG - 1) * AROUND };

static float positions[VERTICES][3];
static uint8_t colors[VERTICES][4];
static uint32_t indices[TRIANGLES][3];

static myr_error error;

static void check(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

// The tube winds about the X axis, and grows by the same factor with each turn.
static void shape_vertex(float position[3], uint8_t color[4], double winding, double around)
{
    double size = exp(0.075 * winding), radius = 1 + 0.02 * sin(22 * winding) + 0.008 * sin(24 * around);
    double from_axis = size * (0.8 + radius * cos(around));
    position[0] = (float)(size * (4.5 + 1.3 * radius * sin(around)));
    position[1] = (float)(from_axis * cos(winding));
    position[2] = (float)(from_axis * sin(winding));

    static const double cream[4] = {246, 232, 208, 255}, chestnut[4] = {150, 68, 30, 255};
    double stripe = 0.5 + 0.5 * tanh(3 * sin(11 * winding + 1.6 * sin(5 * around)) - 0.4);
    for (int i = 0; i < 4; i++)
        color[i] = (uint8_t)(cream[i] + stripe * (chestnut[i] - cream[i]));
}

static myr_mesh_desc make_shell(void)
{
    for (uint32_t v = 0; v < VERTICES; v++) {
        uint32_t ring = v / AROUND, place = v % AROUND;
        shape_vertex(positions[v], colors[v], TURN * WHORLS * ((double)ring / ALONG - 1), TURN * place / AROUND);
    }
    for (uint32_t v = 0; v < VERTICES - AROUND; v++) {
        uint32_t beside = v - v % AROUND + (v + 1) % AROUND;
        uint32_t *first = indices[2 * v], *second = indices[2 * v + 1];
        first[0] = v, first[1] = v + AROUND, first[2] = beside;
        second[0] = beside, second[1] = v + AROUND, second[2] = beside + AROUND;
    }
    myr_mesh_desc shell = myr_mesh_default_desc();
    shell.vertex_count = VERTICES;
    shell.triangle_count = TRIANGLES;
    shell.positions = (const float *)positions;
    shell.colors = (const uint8_t *)colors;
    shell.indices = (const uint32_t *)indices;
    shell.color[0] = shell.color[1] = shell.color[2] = 1;
    shell.roughness = 0.25F;
    return shell;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: mesh OUTPUT.png\n", stderr);
        return 2;
    }
    myr_scene *scene = myr_scene_create(NULL, &error);
    check(scene);

    // Myriad copies the arrays, and makes the normals and the levels of detail.
    myr_mesh_desc shell = make_shell();
    myr_model model = myr_scene_add_mesh(scene, &shell, &error);
    check(model.id);
    check(myr_scene_add_instance(scene, model, NULL, &error).id);

    myr_device *device = myr_device_create(NULL, &error);
    check(device);
    myr_renderer *renderer = myr_renderer_create(device, scene, NULL, &error);
    check(renderer);

    // With no lights and no camera, a scene gets a studio and a view of all of it.
    myr_frame_desc frame = myr_scene_frame(scene, 960, 540);
    myr_image image;
    check(myr_render(renderer, &frame, &image, &error));
    check(myr_image_write(&image, argv[1], &error));

    myr_image_free(&image);
    myr_renderer_destroy(renderer);
    myr_device_destroy(device);
    myr_scene_destroy(scene);
}
