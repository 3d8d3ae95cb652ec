#include "import/model.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WARNINGS = 100 };

void mesh_vertex_arrays(mesh *source, vertex_array arrays[VERTEX_ARRAY_COUNT])
{
    arrays[0] = (vertex_array){&source->positions, sizeof(vec3), true};
    arrays[1] = (vertex_array){&source->normals, sizeof(vec3), true};
    arrays[2] = (vertex_array){&source->colors, sizeof(uint32_t), false};
    arrays[3] = (vertex_array){&source->vertex_materials, sizeof(uint32_t), false};
    arrays[4] = (vertex_array){&source->source_vertices, sizeof(uint32_t), false};
    for (int set = 0; set < UV_SET_COUNT; set++)
        arrays[5 + set] = (vertex_array){&source->uvs[set], sizeof(vec2), true};
}

void *vertex_array_items(const vertex_array *array)
{
    void *items;
    memcpy(&items, array->pointer, sizeof items);
    return items;
}

bool check_mesh_size(uint64_t vertex_count, uint64_t triangle_count, myr_error *error)
{
    if (triangle_count > MAX_MESH_TRIANGLES)
        return FAIL(error, MYR_ERROR_LIMIT, "a mesh has %" PRIu64 " triangles, and the limit is %u", triangle_count,
                    MAX_MESH_TRIANGLES);
    return vertex_count <= MAX_MESH_VERTICES ||
           FAIL(error, MYR_ERROR_LIMIT, "a mesh has %" PRIu64 " vertices, and the limit is %u", vertex_count,
                MAX_MESH_VERTICES);
}

void mesh_free(mesh *source)
{
    vertex_array arrays[VERTEX_ARRAY_COUNT];
    mesh_vertex_arrays(source, arrays);
    for (int i = 0; i < VERTEX_ARRAY_COUNT; i++)
        spill_free(source->spill, vertex_array_items(&arrays[i]));
    spill_free(source->spill, source->indices);
    spill_free(source->spill, source->smoothing_groups);
    *source = (mesh){0};
}

static void free_texts(text_list texts)
{
    for (size_t i = 0; i < texts.count; i++)
        free(texts.items[i]);
    free(texts.items);
}

void model_free(model *source)
{
    for (size_t i = 0; i < source->meshes.count; i++)
        mesh_free(&source->meshes.items[i]);
    for (size_t i = 0; i < source->images.count; i++) {
        free(source->images.items[i].data);
        free(source->images.items[i].path);
    }
    free(source->meshes.items);
    free(source->placements.items);
    free(source->materials.items);
    free(source->images.items);
    free(source->cameras.items);
    free(source->moving_nodes.items);
    free(source->attachments.items);
    free(source->clips.items);
    free(source->tracks.items);
    free(source->key_numbers.items);
    free(source->deformers.items);
    free(source->joints.items);
    free(source->weights.items);
    free(source->deformables.items);
    free(source->influences.items);
    free(source->deltas.items);
    free(source->deformation_boxes.items);
    free(source->swaps.items);
    free(source->lamps.items);
    free_texts(source->material_names);
    free_texts(source->variant_names);
    free_texts(source->dependencies);
    free_texts(source->warnings);
    spill_destroy(source->spill);
    *source = (model){0};
}

material default_material(void)
{
    material plain = {.base_color = {0.62F, 0.6F, 0.57F, 1},
                      .roughness = 0.45F,
                      .normal_scale = 1,
                      .occlusion_strength = 1,
                      .alpha_cutoff = 0.5F,
                      .flags = MATERIAL_DOUBLE_SIDED,
                      .ior = 1.5F,
                      .specular = 1,
                      .specular_color = {1, 1, 1},
                      .clearcoat_normal_scale = 1};
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        plain.textures[slot] = (texture_slot){.image_index = NO_INDEX, .u_row = {1, 0, 0}, .v_row = {0, 1, 0}};
    return plain;
}

bool copy_text(char **copy, const char *text, myr_error *error)
{
    size_t size = strlen(text) + 1;
    if (!ALLOCATE(*copy, size, error))
        return false;
    memcpy(*copy, text, size);
    return true;
}

bool text_list_add(text_list *texts, const char *text, myr_error *error)
{
    if (!ARRAY_RESERVE(*texts, texts->count + 1, error) || !copy_text(&texts->items[texts->count], text, error))
        return false;
    texts->count++;
    return true;
}

uint32_t material_flags_for(mesh_kind kind, bool has_normals)
{
    if (kind == MESH_TRIANGLES)
        return 0;
    return (kind == MESH_POINTS ? MATERIAL_POINTS : MATERIAL_LINES) | MATERIAL_DOUBLE_SIDED |
           (has_normals ? 0 : MATERIAL_UNLIT);
}

bool model_add_material(model *target, const material *surface, const char *name, myr_error *error)
{
    while (target->material_names.count < target->materials.count)
        if (!text_list_add(&target->material_names, "", error))
            return false;
    return text_list_add(&target->material_names, name, error) && ARRAY_PUSH(target->materials, *surface, error);
}

animation model_animation(const model *source)
{
    return (animation){.nodes = source->moving_nodes.items,
                       .node_count = (uint32_t)source->moving_nodes.count,
                       .attachments = source->attachments.items,
                       .attachment_count = (uint32_t)source->attachments.count,
                       .clips = source->clips.items,
                       .clip_count = (uint32_t)source->clips.count,
                       .tracks = source->tracks.items,
                       .track_count = (uint32_t)source->tracks.count,
                       .numbers = source->key_numbers.items,
                       .number_count = (uint32_t)source->key_numbers.count,
                       .deformers = source->deformers.items,
                       .deformer_count = (uint32_t)source->deformers.count,
                       .joints = source->joints.items,
                       .joint_count = (uint32_t)source->joints.count,
                       .weights = source->weights.items,
                       .weight_count = (uint32_t)source->weights.count,
                       .deformables = source->deformables.items,
                       .deformable_count = (uint32_t)source->deformables.count,
                       .influences = source->influences.items,
                       .influence_count = (uint32_t)source->influences.count,
                       .deltas = source->deltas.items,
                       .delta_count = (uint32_t)source->deltas.count,
                       .boxes = source->deformation_boxes.items,
                       .box_count = (uint32_t)source->deformation_boxes.count};
}

bool model_add_warning(model *target, myr_error *error, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_list *warnings = &target->warnings;
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i], text) == 0)
            return true;
    return warnings->count > MAX_WARNINGS ||
           text_list_add(warnings, warnings->count < MAX_WARNINGS ? text : "further warnings are left out", error);
}
