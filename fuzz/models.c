// glTF, PLY, STL and OBJ.
#include "import/import.h"
#include "packs.h"
#include "targets.h"

// Building is slow, so only some small models go on to it.
enum { MAX_BUILT_ITEMS = 300 };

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
    size_t items = 0;
    for (size_t i = 0; i < result.meshes.count; i++) {
        check_mesh(&result, &result.meshes.items[i]);
        items += mesh_item_count(&result.meshes.items[i]);
    }
    for (size_t i = 0; i < result.placements.count; i++)
        REQUIRE(result.placements.items[i].mesh < result.meshes.count);
    animation motion = model_animation(&result);
    REQUIRE(animation_is_sound(&motion));
    if (items > MAX_BUILT_ITEMS || result.images.count > 0 || input.size % 8 != 0) {
        model_free(&result);
        return true;
    }
    // The builder may refuse a model, but must never make a pack that is refused.
    pack *built = pack_from_model(&result, path, &fuzz_load_desc, error);
    REQUIRE(built ? check_pack(built, error) : !strstr(error->message, "damaged"));
    pack_close(built);
    return built != NULL;
}
