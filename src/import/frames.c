#include "import/frames.h"

#include "base/boxes.h"
#include "import/deformable.h"

bool check_animated_vertices(double count, myr_error *error)
{
    return count <= MYR_MAX_ANIMATED_VERTICES ||
           FAIL(error, MYR_ERROR_LIMIT, "the frames hold %.0f vertices in all, and the limit is %d", count,
                MYR_MAX_ANIMATED_VERTICES);
}

static vec3 frame_vector(const float *numbers, const mesh *shape, size_t frame, size_t vertex)
{
    const float *own = numbers + 3 * (frame * shape->vertex_count + vertex);
    return (vec3){own[0], own[1], own[2]};
}

// Levels of detail are built from one frame: the first, unless the mesh is folded away in it.
static bool choose_base_frame(const mesh *shape, const myr_vertex_animation_desc *frames, uint32_t *base, box *bounds,
                              myr_error *error)
{
    double base_size = 0;
    for (uint32_t frame = 0; frame < frames->frame_count; frame++) {
        box around = EMPTY_BOX;
        for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++) {
            vec3 position = frame_vector(frames->positions, shape, frame, vertex);
            if (!vec3_is_finite(position) ||
                (frames->normals && !vec3_is_finite(frame_vector(frames->normals, shape, frame, vertex))))
                return FAIL(error, MYR_ERROR_ARGUMENT, "vertex %u of frame %u is not finite", vertex, frame);
            around = box_include(around, dvec3_from(position));
        }
        double size = box_diagonal(around);
        if (frame == 0 || size > 2 * base_size) {
            *base = frame;
            base_size = size;
        }
        if (bounds)
            *bounds = box_union(*bounds, around);
    }
    return true;
}

// Indices that are out of range are left for mesh_finish to refuse.
static void add_face_normals(const mesh *shape, const float *positions, uint32_t frame, vec3 *normals)
{
    for (size_t first = 0; first < 3 * (size_t)shape->triangle_count; first += 3) {
        size_t corners[3];
        dvec3 places[3];
        for (size_t i = 0; i < 3; i++) {
            corners[i] = MIN(shape->indices ? shape->indices[first + i] : first + i, shape->vertex_count - 1);
            places[i] = dvec3_from(frame_vector(positions, shape, frame, corners[i]));
        }
        dvec3 normal = dvec3_normalize(dvec3_cross(dvec3_sub(places[1], places[0]), dvec3_sub(places[2], places[0])));
        for (size_t i = 0; i < 3; i++)
            normals[corners[i]] = vec3_add(normals[corners[i]], vec3_from(normal));
    }
}

static void find_normals(const mesh *shape, const myr_vertex_animation_desc *frames, uint32_t frame, vec3 *normals)
{
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++)
        normals[vertex] = frames->normals ? frame_vector(frames->normals, shape, frame, vertex) : (vec3){0};
    if (!frames->normals)
        add_face_normals(shape, frames->positions, frame, normals);
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        dvec3 normal = dvec3_normalize(dvec3_from(normals[vertex]));
        normals[vertex] = dvec3_length(normal) > 0 ? vec3_from(normal) : (vec3){0, 0, 1};
    }
}

static void subtract_frames(mesh *shape, const myr_vertex_animation_desc *frames, uint32_t base, vec3 *normals,
                            vertex_delta *deltas)
{
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++)
        shape->positions[vertex] = frame_vector(frames->positions, shape, base, vertex);
    find_normals(shape, frames, base, shape->normals);
    for (uint32_t frame = 0; frame < frames->frame_count; frame++) {
        find_normals(shape, frames, frame, normals);
        for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++)
            *deltas++ = make_vertex_delta(
                vec3_sub(frame_vector(frames->positions, shape, frame, vertex), shape->positions[vertex]),
                vec3_sub(normals[vertex], shape->normals[vertex]));
    }
}

bool model_add_frames(model *target, uint32_t mesh_index, const myr_vertex_animation_desc *frames, box *bounds,
                      myr_error *error)
{
    mesh *shape = &target->meshes.items[mesh_index];
    vertex_motion motion = {.target_count = frames->frame_count, .frames_per_second = frames->frames_per_second};
    vec3 *normals = NULL;
    uint32_t base = 0;
    bool added = choose_base_frame(shape, frames, &base, bounds, error) &&
                 (shape->positions || ALLOCATE(shape->positions, shape->vertex_count, error)) &&
                 (shape->normals || ALLOCATE(shape->normals, shape->vertex_count, error)) &&
                 ALLOCATE(normals, shape->vertex_count, error) &&
                 ALLOCATE_BIG(motion.deltas, (size_t)frames->frame_count * shape->vertex_count, error);
    if (added)
        subtract_frames(shape, frames, base, normals, motion.deltas);
    added = added && model_add_deformable(target, mesh_index, &motion, error);
    free(motion.deltas);
    free(normals);
    return added;
}
