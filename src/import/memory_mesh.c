#include "import/memory_mesh.h"

#include "import/pieces.h"

enum { BIG_COPY_BYTES = 4 << 20 };

myr_mesh_desc myr_mesh_default_desc(void)
{
    material plain = default_material();
    return (myr_mesh_desc){.color = {plain.base_color.x, plain.base_color.y, plain.base_color.z},
                           .metallic = plain.metallic,
                           .roughness = plain.roughness,
                           .double_sided = true};
}

static bool check_mesh_desc(const myr_mesh_desc *desc, myr_error *error)
{
    if (!desc->positions || desc->vertex_count == 0 || desc->triangle_count == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the mesh has no triangles");
    if (!desc->indices && desc->vertex_count != (uint64_t)desc->triangle_count * 3)
        return FAIL(error, MYR_ERROR_ARGUMENT, "a mesh with no indices needs three vertices for each triangle");
    return isfinite(desc->color[0] + desc->color[1] + desc->color[2] + desc->metallic + desc->roughness) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the mesh's material holds a number that is not finite");
}

typedef struct copying {
    char *target;
    const char *source;
} copying;

static bool copy_range(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const copying *work = context;
    memcpy(work->target + begin, work->source + begin, end - begin);
    return true;
}

static bool copy_bytes(void *target, const void *source, size_t size, uint32_t threads, myr_error *error)
{
    return parallel_ranges(size < BIG_COPY_BYTES ? 1 : threads, size, copy_range, &(copying){target, source}, error);
}

#define COPY_IF_GIVEN(target, source, count, threads, error)                                                           \
    (!(source) ||                                                                                                      \
     (ALLOCATE_BIG(target, count, error) && copy_bytes(target, source, (count) * sizeof *(target), threads, error)))

static bool copy_mesh(mesh *target, const myr_mesh_desc *desc, uint32_t threads, myr_error *error)
{
    target->vertex_count = desc->vertex_count;
    target->triangle_count = desc->triangle_count;
    return COPY_IF_GIVEN(target->positions, desc->positions, desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->normals, desc->normals, desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->uvs[0], desc->uvs[0], desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->uvs[1], desc->uvs[1], desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->colors, desc->colors, desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->indices, desc->indices, (size_t)desc->triangle_count * 3, threads, error);
}

bool model_of_one_mesh(model *target, const myr_mesh_desc *surface, myr_error *error)
{
    material paint = default_material();
    paint.base_color = (vec4){surface->color[0], surface->color[1], surface->color[2], 1};
    paint.metallic = surface->metallic;
    paint.roughness = surface->roughness;
    paint.flags = surface->double_sided ? MATERIAL_DOUBLE_SIDED : 0;
    return ARRAY_PUSH(target->meshes, (mesh){0}, error) && ARRAY_PUSH(target->materials, paint, error) &&
           ARRAY_PUSH(target->placements, (placement){.transform = IDENTITY_TRANSFORM}, error);
}

bool model_from_mesh_desc(model *target, const myr_mesh_desc *desc, uint32_t threads, myr_error *error)
{
    return check_mesh_desc(desc, error) && model_of_one_mesh(target, desc, error) &&
           copy_mesh(target->meshes.items, desc, threads, error);
}
