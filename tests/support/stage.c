#include "support/stage.h"

#include "scene/state.h"
#include "support/shapes.h"
#include "support/test.h"

stage stage_share(myr_device *device, const stage *original, uint64_t geometry_memory)
{
    myr_error error;
    stage set = {.scene = original->scene, .frame = original->frame};
    set.renderer = myr_renderer_create(device, set.scene, &(myr_renderer_desc){geometry_memory}, &error);
    assert_ok(set.renderer);
    return set;
}

stage stage_open(myr_device *device, const char *path, uint32_t width, uint32_t height, uint64_t geometry_memory)
{
    myr_error error;
    const myr_load_desc load = {.no_cache = true};
    stage set = {.scene = path ? myr_scene_open(path, &load, &error) : myr_scene_create(&load, &error),
                 .frame = myr_frame_default_desc()};
    assert_ok(set.scene);
    set.frame.width = width;
    set.frame.height = height;
    set.frame.samples = 1;
    set.frame.transparent = true;
    set.frame.show = "normal";
    set.frame.camera = myr_scene_camera(set.scene, (double)width / height, 0);
    return stage_share(device, &set, geometry_memory);
}

void stage_close_renderer(stage *set)
{
    myr_image_free(&set->picture);
    myr_renderer_destroy(set->renderer);
}

void stage_close(stage *set)
{
    stage_close_renderer(set);
    myr_scene_destroy(set->scene);
}

myr_model stage_add_surface(stage *set, const mesh *shape, myr_mesh_desc surface)
{
    myr_error error;
    surface.vertex_count = shape->vertex_count;
    surface.triangle_count = shape->triangle_count;
    surface.positions = &shape->positions->x;
    surface.normals = &shape->normals->x;
    surface.colors = (const uint8_t *)shape->colors;
    surface.indices = shape->indices;
    myr_model added = myr_scene_add_mesh(set->scene, &surface, &error);
    assert_ok(added.id);
    return added;
}

myr_model stage_add_mesh(stage *set, const mesh *shape, bool double_sided)
{
    return stage_add_surface(set, shape,
                             (myr_mesh_desc){.color = {1, 1, 1}, .roughness = 0.5F, .double_sided = double_sided});
}

myr_model stage_add_material(stage *set, mesh shape, material surface)
{
    myr_error error;
    model source = shape_model(shape);
    source.materials.items[0] = surface;
    myr_model added = scene_add_model(set->scene, &source, "a test's model", &error);
    assert_ok(added.id);
    return added;
}

void stage_furnace(stage *set, double radiance)
{
    myr_error error;
    const myr_environment_desc white = {NULL, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, radiance};
    assert_ok(myr_scene_set_environment(set->scene, &white, &error));
    set->frame.show = "final";
    set->frame.tonemap = MYR_TONEMAP_NONE;
    set->frame.transparent = false;
}

myr_instance stage_place(stage *set, myr_model placed, myr_transform transform)
{
    myr_error error;
    myr_instance instance = myr_scene_add_instance(set->scene, placed, &transform, &error);
    assert_ok(instance.id);
    return instance;
}

void stage_look(stage *set, dvec3 eye, dvec3 target, double fov)
{
    set->frame.camera = (myr_camera){
        .eye = {eye.x, eye.y, eye.z}, .target = {target.x, target.y, target.z}, .up = {0, 1, 0}, .fov = fov};
}

const myr_frame_stats *stage_draw(stage *set)
{
    myr_error error;
    myr_image_free(&set->picture);
    assert_ok(myr_render(set->renderer, &set->frame, &set->picture, &error));
    return myr_renderer_stats(set->renderer);
}

myr_transform moved_and_scaled(dvec3 position, double scale)
{
    return transform_compose(position, (double[]){0, 0, 0, 1}, (dvec3){scale, scale, scale});
}

const uint8_t *pixel_at(const myr_image *picture, uint32_t x, uint32_t y)
{
    return picture->pixels + ((size_t)y * picture->width + x) * 4;
}

double linear_at(const myr_image *picture, uint32_t x, uint32_t y, int channel)
{
    return srgb_to_linear((float)pixel_at(picture, x, y)[channel] / 255);
}

size_t covered_pixels(const myr_image *picture)
{
    size_t count = 0;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        count += picture->pixels[4 * i + 3] >= 128;
    return count;
}

size_t differing_pixels(const myr_image *a, const myr_image *b, int tolerance)
{
    assert_true(a->width == b->width && a->height == b->height);
    size_t count = 0;
    for (size_t i = 0; i < (size_t)a->width * a->height * 4; i += 4) {
        bool differs = false;
        for (size_t channel = i; channel < i + 4; channel++)
            differs |= abs(a->pixels[channel] - b->pixels[channel]) > tolerance;
        count += differs;
    }
    return count;
}
