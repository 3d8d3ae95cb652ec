#include "scene/vertex_animation.h"

#include "base/range.h"
#include "import/import.h"
#include "import/memory_mesh.h"
#include "scene/state.h"

myr_vertex_animation_desc myr_vertex_animation_default_desc(void)
{
    return (myr_vertex_animation_desc){.frames_per_second = 30};
}

static bool check_frames(const myr_mesh_desc *mesh_desc, const myr_vertex_animation_desc *frames, myr_error *error)
{
    if (frames->frame_count == 0 || !frames->positions)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the vertex animation has no frames");
    return check_between("the frame rate", frames->frames_per_second, 1e-6, 1e6, error) &&
           check_animated_vertices((double)frames->frame_count * mesh_desc->vertex_count, error);
}

myr_model myr_scene_add_animated_mesh(myr_scene *scene, const myr_mesh_desc *mesh_desc,
                                      const myr_vertex_animation_desc *frames, myr_error *error)
{
    myr_mesh_desc first_frame = *mesh_desc;
    first_frame.positions = frames->positions;
    first_frame.normals = NULL;
    model source = {0};
    box bounds = EMPTY_BOX;
    if (check_frames(mesh_desc, frames, error) &&
        model_from_mesh_desc(&source, &first_frame, scene->desc.threads, error) &&
        model_add_frames(&source, 0, frames, &bounds, error) &&
        mesh_finish(source.meshes.items, scene->desc.threads, error))
        return scene_add_moving_model(scene, &source, "mesh", bounds, error);
    model_free(&source);
    return (myr_model){0};
}

myr_model scene_add_moving_model(myr_scene *scene, model *source, const char *name, box frames, myr_error *error)
{
    myr_model added = scene_add_model(scene, source, name, error);
    if (added.id) {
        myr_info *info = &scene->models.items[added.id - 1].info;
        info_set_bounds(info, box_union(info_bounds(info), frames));
    }
    return added;
}
