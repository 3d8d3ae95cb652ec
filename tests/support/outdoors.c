#include "support/outdoors.h"

#include "geometry/camera.h"
#include "myriad/lamps.h"
#include "support/shapes.h"
#include "support/test.h"

stage outdoors_open(myr_device *device, uint32_t width, uint32_t height, const char *show)
{
    stage set = stage_open(device, NULL, width, height, 0);
    set.frame.show = show;
    set.frame.tonemap = MYR_TONEMAP_NONE;
    set.frame.transparent = false;
    set.frame.time_passes = true;
    return set;
}

myr_instance outdoors_add_plate(stage *set, dvec3 center, dvec3 across, dvec3 along, float albedo)
{
    mesh square = shape_square();
    myr_model plate = stage_add_surface(
        set, &square, (myr_mesh_desc){.color = {albedo, albedo, albedo}, .roughness = 1, .double_sided = true});
    mesh_free(&square);
    dvec3 normal = dvec3_scale(dvec3_normalize(dvec3_cross(across, along)), dvec3_length(across));
    return stage_place(set, plate,
                       (myr_transform){{{across.x, along.x, normal.x, center.x},
                                        {across.y, along.y, normal.y, center.y},
                                        {across.z, along.z, normal.z, center.z}}});
}

void outdoors_add_dense_balls(stage *set, dvec3 center, double reach)
{
    mesh shape = shape_sphere(20, 0);
    myr_model ball = stage_add_mesh(set, &shape, true);
    mesh_free(&shape);
    for (int i = -6; i <= 6; i++)
        stage_place(set, ball, moved_and_scaled(dvec3_add(center, (dvec3){i * reach / 6, 0, 0}), reach / 14));
    set->frame.lod_error = 0;
    // Its margin would hide the lack of any other.
    myr_error error;
    assert_ok(myr_scene_set_occlusion(set->scene, &(myr_occlusion_desc){0}, &error));
}

void outdoors_set_sky(stage *set, const myr_sky_desc *sky)
{
    myr_error error;
    assert_ok(myr_scene_set_sky(set->scene, sky, &error));
}

void outdoors_set_fog(stage *set, const myr_fog_desc *fog)
{
    myr_error error;
    assert_ok(myr_scene_set_fog(set->scene, fog, &error));
}

dvec3 outdoors_ray(const stage *set, uint32_t x, uint32_t y)
{
    const myr_frame_desc *frame = &set->frame;
    camera_axes axes = camera_get_axes(&frame->camera);
    double pixel = 2 * tan(frame->camera.fov * RADIANS_PER_DEGREE / 2) / frame->height;
    dvec3 offset = dvec3_sub(dvec3_scale(axes.right, x + 0.5 - frame->width / 2.0),
                             dvec3_scale(axes.up, y + 0.5 - frame->height / 2.0));
    return dvec3_normalize(dvec3_add(axes.forward, dvec3_scale(offset, pixel)));
}

bool outdoors_ran(const stage *set, const char *text)
{
    const myr_frame_stats *stats = myr_renderer_stats(set->renderer);
    for (uint32_t i = 0; i < stats->pass_count; i++)
        if (strstr(stats->passes[i].name, text))
            return true;
    return false;
}
