// A picture of a model or a scene file: picture INPUT OUTPUT.png
#include <myriad/myriad.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: picture INPUT OUTPUT.png\n", stderr);
        return 2;
    }
    myr_error error;
    myr_image image = {0};
    myr_scene *scene = myr_scene_open(argv[1], NULL, &error);
    myr_device *device = scene ? myr_device_create(NULL, &error) : NULL;
    myr_renderer *renderer = device ? myr_renderer_create(device, scene, NULL, &error) : NULL;
    bool ok = renderer != NULL;
    if (ok) {
        myr_frame_desc frame = myr_scene_frame(scene, 960, 540);
        ok = myr_render(renderer, &frame, &image, &error) && myr_image_write(&image, argv[2], &error);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    myr_image_free(&image);
    myr_renderer_destroy(renderer);
    myr_device_destroy(device);
    myr_scene_destroy(scene);
    return !ok;
}
