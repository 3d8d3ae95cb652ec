// The frame that most programs start from.
#include "myriad/render.h"

myr_frame_desc myr_scene_frame(const myr_scene *scene, uint32_t width, uint32_t height)
{
    myr_frame_desc frame = myr_frame_default_desc();
    frame.width = width;
    frame.height = height;
    // A side of 0 is refused when the frame is drawn.
    frame.camera = myr_scene_camera(scene, width && height ? (double)width / height : 1, 0);
    myr_scene_apply_effects(scene, &frame);
    return frame;
}
