#include "geometry/store.h"

#include "geometry/materials.h"

enum { NODES_PER_WRITE = 512 };

void store_free(scene_store *store)
{
    gpu_buffer *buffers[] = {store->instances, store->cells, store->meshes, store->nodes, store->materials};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_destroy(store->device, buffers[i]);
    motion_store_free(&store->motion, store->device);
    gpu_textures_destroy(store->textures);
    materials_free(store);
}

// Where a model's indices start in the scene.
typedef struct bases {
    uint64_t node, material, page;
} bases;

static bases after_model(bases before, const pack *source)
{
    return (bases){before.node + source->node_count, before.material + source->material_count,
                   before.page + source->page_count};
}

static void write_nodes(scene_store *store, const pack *source, bases base, gpu_commands *commands)
{
    hierarchy_node nodes[NODES_PER_WRITE];
    for (uint32_t done = 0; done < source->node_count; done += NODES_PER_WRITE) {
        uint32_t count = MIN(source->node_count - done, (uint32_t)NODES_PER_WRITE);
        for (uint32_t i = 0; i < count; i++) {
            nodes[i] = source->nodes[done + i];
            if (nodes[i].page == NO_INDEX)
                nodes[i].first += (uint32_t)base.node;
            else
                nodes[i].page += (uint32_t)base.page;
        }
        gpu_write(commands, store->nodes, (base.node + done) * sizeof *nodes, nodes, count * sizeof *nodes);
    }
}

static scene_mesh describe_mesh(const pack *source, const pack_mesh *part, bases base)
{
    scene_mesh described = {.center = part->center,
                            .first_node = (uint32_t)base.node + part->first_node,
                            .extent = part->extent,
                            .node_count = part->node_count,
                            .node_base = (uint32_t)base.node,
                            .material_base = (uint32_t)base.material};
    for (uint32_t i = 0; i < part->node_count; i++) {
        uint32_t leaf = pack_sole_source(source, &source->nodes[part->first_node + i]);
        described.top_sources[i] = leaf == NO_INDEX ? NO_INDEX : described.node_base + leaf;
    }
    return described;
}

static bool write_models(scene_store *store, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    bases total = {0}, base = {0};
    uint64_t mesh_count = 0;
    for (uint32_t i = 0; i < scene->model_count; i++) {
        total = after_model(total, scene->models[i]);
        mesh_count = MAX(mesh_count, (uint64_t)scene->model_slots[i].first_mesh + scene->models[i]->mesh_count);
    }
    if (total.node >= NO_INDEX)
        return FAIL(error, MYR_ERROR_LIMIT, "the scene's models have more than 2^32 hierarchy nodes");
    scene_mesh *meshes;
    if (!gpu_buffer_reserve(store->device, &store->meshes, mesh_count * sizeof *meshes, GPU_MEMORY_DEVICE, "meshes",
                            error) ||
        !gpu_buffer_reserve(store->device, &store->nodes, total.node * sizeof(hierarchy_node), GPU_MEMORY_DEVICE,
                            "hierarchies", error) ||
        !ALLOCATE(meshes, mesh_count, error))
        return false;
    store->depth = 0;
    store->has_thin = false;
    for (uint32_t i = 0; i < scene->model_count; i++) {
        const pack *source = scene->models[i];
        for (uint32_t index = 0; index < source->mesh_count; index++) {
            const pack_mesh *part = &source->meshes[index];
            meshes[scene->model_slots[i].first_mesh + index] = describe_mesh(source, part, base);
            store->depth = MAX(store->depth, part->depth);
            store->has_thin |= part->point_count || part->line_count;
        }
        write_nodes(store, source, base, commands);
        base = after_model(base, source);
    }
    gpu_write(commands, store->meshes, 0, meshes, mesh_count * sizeof *meshes);
    free(meshes);
    return true;
}

static bool write_changed_cells(scene_store *store, const drawable_scene *scene, gpu_commands *commands,
                                myr_error *error)
{
    const uint64_t slot_bytes = CELL_INSTANCES * sizeof(mesh_instance), cell_bytes = sizeof(instance_cell);
    if (!store->cells || store->cells->size < scene->cell_count * cell_bytes) {
        // A scene that has grown once is likely to grow again.
        uint64_t room = MAX(scene->cell_count, 1) + (store->cells ? scene->cell_count / 2 : 0);
        if (!gpu_buffer_reserve(store->device, &store->cells, room * cell_bytes, GPU_MEMORY_DEVICE, "cells", error) ||
            !gpu_buffer_reserve(store->device, &store->instances, room * slot_bytes, GPU_MEMORY_DEVICE, "instances",
                                error))
            return false;
        store->revision = 0;
    }
    for (uint64_t first = 0, end; first < scene->cell_count; first = end + 1) {
        for (end = first; end < scene->cell_count && scene->cell_revisions[end] > store->revision;)
            end++;
        if (end == first)
            continue;
        gpu_write(commands, store->cells, first * cell_bytes, scene->cells + first, (end - first) * cell_bytes);
        gpu_write(commands, store->instances, first * slot_bytes, scene->instances + first * CELL_INSTANCES,
                  (end - first) * slot_bytes);
    }
    store->revision = scene->cell_revision;
    return true;
}

bool store_update(scene_store *store, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    bool first_time = !store->textures;
    if (first_time && !(store->textures = gpu_textures_create(store->device, error)))
        return false;
    if ((first_time || first_changed_model(scene, store->asset_revision) < scene->model_count) &&
        !write_models(store, scene, commands, error))
        return false;
    store->asset_revision = scene->asset_revision;
    return materials_update(store, scene, commands, error) &&
           motion_store_update(&store->motion, store->device, scene, commands, error) &&
           ((!first_time && store->revision == scene->cell_revision) ||
            write_changed_cells(store, scene, commands, error));
}
