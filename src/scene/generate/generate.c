#include "import/memory_mesh.h"
#include "scene/generate/shapes.h"

const char *const shape_names[SHAPE_COUNT + 1] = {
    [SHAPE_ROCK] = "rock",       [SHAPE_TERRAIN] = "terrain",     [SHAPE_KNOT] = "knot",   [SHAPE_TREE] = "tree",
    [SHAPE_CONIFER] = "conifer", [SHAPE_MOUNTAIN] = "mountain",   [SHAPE_PLANE] = "plane", [SHAPE_OAK] = "oak",
    [SHAPE_GRASS] = "grass",     [SHAPE_BANNER] = "banner",       [SHAPE_TORCH] = "torch", [SHAPE_WALL] = "wall",
    [SHAPE_TOWER] = "tower",     [SHAPE_COLONNADE] = "colonnade", [SHAPE_STEPS] = "steps", [SHAPE_PAVING] = "paving",
    [SHAPE_RUBBLE] = "rubble",
};

#define STONEWORK {0.4, 0.36, 0.3}, .accent = {0.07, 0.13, 0.025}

// A shape is one mesh with a `surface`, or is assembled.
static const struct {
    generator *generate;
    double size, color[3];
    myr_mesh_desc surface;
    assembler *assemble;
    double accent[3], length, width;
    uint32_t bays;
} shapes[SHAPE_COUNT] = {
    [SHAPE_ROCK] = {generate_rock, 1, {0.33, 0.31, 0.28}, {.roughness = 0.85F}},
    [SHAPE_TERRAIN] = {generate_terrain, 1000, {0.1, 0.135, 0.045}, {.roughness = 0.95F, .double_sided = true}},
    [SHAPE_KNOT] = {generate_knot, 1, {0.7, 0.2, 0.06}, {.roughness = 0.3F}},
    [SHAPE_TREE] = {generate_tree, 10, {0.14, 0.27, 0.04}, {.roughness = 0.9F, .double_sided = true}},
    [SHAPE_CONIFER] = {generate_conifer, 15, {0.045, 0.13, 0.05}, {.roughness = 0.9F, .double_sided = true}},
    [SHAPE_MOUNTAIN] = {generate_terrain, 1000, {0.05, 0.07, 0.035}, {.roughness = 0.95F, .double_sided = true}},
    [SHAPE_PLANE] = {NULL, 1, {0.5, 0.5, 0.5}, .assemble = assemble_plane},
    [SHAPE_OAK] = {NULL, 14, {0.14, 0.24, 0.04}, .assemble = assemble_oak, .accent = {0.11, 0.085, 0.06}},
    [SHAPE_GRASS] = {NULL, 0.5, {0.16, 0.24, 0.05}, .assemble = assemble_grass, .accent = {0.8, 0.8, 0.7}},
    [SHAPE_BANNER] = {NULL, 6, {0.35, 0.02, 0.02}, .assemble = assemble_banner},
    [SHAPE_TORCH] = {NULL, 2, {0.04, 0.035, 0.03}, .assemble = assemble_torch, .accent = {1, 0.2, 0.02}},
    [SHAPE_WALL] = {NULL, 6, STONEWORK, .assemble = assemble_wall, .length = 12, .width = 1},
    [SHAPE_TOWER] = {NULL, 24, STONEWORK, .assemble = assemble_wall, .length = 8, .width = 1, .bays = 6},
    [SHAPE_COLONNADE] = {NULL, 7, STONEWORK, .assemble = assemble_colonnade, .length = 12, .width = 0.9, .bays = 4},
    [SHAPE_STEPS] = {NULL, 2, STONEWORK, .assemble = assemble_steps, .length = 5, .width = 4},
    [SHAPE_PAVING] = {NULL, 0.1, STONEWORK, .assemble = assemble_paving, .length = 12, .width = 4},
    [SHAPE_RUBBLE] = {NULL, 1, STONEWORK, .assemble = assemble_rubble, .length = 4, .width = 4},
};

recipe default_recipe(shape kind)
{
    recipe plan = {.shape = kind,
                   .triangles = kind == SHAPE_GRASS || kind == SHAPE_BANNER || kind == SHAPE_TORCH ? 2000 : 100000,
                   .size = shapes[kind].size,
                   .spread = 2,
                   .ruin = {shapes[kind].bays, .storeys = kind == SHAPE_TOWER ? 4 : 1, .length = shapes[kind].length,
                            .width = shapes[kind].width, .course = kind == SHAPE_STEPS ? 0.2 : 0.5,
                            .opening = {0.6, 0, 0.8}, .decay = 0.3},
                   .height = 250,
                   .wavelength = 300,
                   .snow = 0.4,
                   .erosion = kind == SHAPE_MOUNTAIN};
    if (kind == SHAPE_TOWER)
        dvec3_store(plan.ruin.opening, (dvec3){0.3, 0.3, 0.75});
    dvec3_store(plan.color, dvec3_load(shapes[kind].color));
    dvec3_store(plan.accent, dvec3_load(shapes[kind].accent));
    return plan;
}

static bool make_shape(const recipe *plan, uint32_t threads, model *result, myr_error *error)
{
    if (shapes[plan->shape].assemble)
        return shapes[plan->shape].assemble(plan, threads, result, error);
    myr_mesh_desc surface = shapes[plan->shape].surface;
    surface.color[0] = surface.color[1] = surface.color[2] = 1; // the vertices have the colour
    return model_of_one_mesh(result, &surface, error) &&
           shapes[plan->shape].generate(plan, threads, result->meshes.items, error);
}

bool generate_model(const recipe *plan, uint32_t threads, model *result, myr_error *error)
{
    *result = (model){0};
    if (make_shape(plan, threads, result, error))
        return true;
    model_free(result);
    return false;
}

bool mesh_allocate(mesh *target, uint32_t vertex_count, uint32_t triangle_count, myr_error *error)
{
    target->vertex_count = vertex_count;
    target->triangle_count = triangle_count;
    return ALLOCATE_BIG(target->positions, vertex_count, error) && ALLOCATE_BIG(target->normals, vertex_count, error) &&
           ALLOCATE_BIG(target->colors, vertex_count, error) &&
           ALLOCATE_BIG(target->indices, (size_t)triangle_count * 3, error);
}

void mesh_smooth_normals(mesh *target)
{
    for (size_t triangle = 0; triangle < target->triangle_count; triangle++) {
        const uint32_t *corners = &target->indices[triangle * 3];
        vec3 first = target->positions[corners[0]];
        vec3 normal =
            vec3_from(dvec3_normalize(dvec3_cross(dvec3_from(vec3_sub(target->positions[corners[1]], first)),
                                                  dvec3_from(vec3_sub(target->positions[corners[2]], first)))));
        for (int i = 0; i < 3; i++)
            target->normals[corners[i]] = vec3_add(target->normals[corners[i]], normal);
    }
    for (uint32_t vertex = 0; vertex < target->vertex_count; vertex++)
        target->normals[vertex] = vec3_normalize(target->normals[vertex]);
}

static uint32_t encode_channel(double linear)
{
    return (uint32_t)(linear_to_srgb((float)CLAMP(linear, 0.0, 1.0)) * 255 + 0.499F);
}

uint32_t encode_color(dvec3 color)
{
    return encode_channel(color.x) | encode_channel(color.y) << 8 | encode_channel(color.z) << 16 | 0xffU << 24;
}
