// glTF, PLY, STL and OBJ.
#include "import/import.h"
#include "targets.h"

static void check_mesh(const model *source, const mesh *part)
{
    REQUIRE(mesh_item_count(part) > 0 && (part->kind != MESH_TRIANGLES || part->normals));
    for (size_t corner = 0; corner < mesh_corner_count(part); corner++) {
        uint32_t vertex = mesh_corner_vertex(part, corner);
        REQUIRE(vertex < part->vertex_count && vec3_is_finite(part->positions[vertex]));
        REQUIRE(!part->normals || vec3_is_finite(part->normals[vertex]));
        REQUIRE((part->vertex_materials ? part->vertex_materials[vertex] : part->material) < source->materials.count);
        for (int set = 0; set < UV_SET_COUNT; set++)
            REQUIRE(!part->uvs[set] || (isfinite(part->uvs[set][vertex].x) && isfinite(part->uvs[set][vertex].y)));
    }
}

bool fuzz_model(const char *path, bytes input, myr_error *error)
{
    model result;
    if (!import_bytes(&(reader_input){.path = path, .file = input, .desc = &fuzz_load_desc}, &result, error))
        return false;
    for (size_t i = 0; i < result.meshes.count; i++)
        check_mesh(&result, &result.meshes.items[i]);
    for (size_t i = 0; i < result.placements.count; i++)
        REQUIRE(result.placements.items[i].mesh < result.meshes.count);
    animation motion = model_animation(&result);
    REQUIRE(animation_is_sound(&motion));
    model_free(&result);
    return true;
}
