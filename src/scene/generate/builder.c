#include "scene/generate/builder.h"

#include "scene/generate/noise.h"

uint32_t add_vertex(builder *work, dvec3 point, dvec3 normal, dvec3 color)
{
    work->failed = work->failed || !ARRAY_PUSH(work->positions, vec3_from(point), work->error) ||
                   !ARRAY_PUSH(work->normals, vec3_from(dvec3_normalize(normal)), work->error) ||
                   !ARRAY_PUSH(work->colors, encode_color(color), work->error);
    return (uint32_t)work->positions.count - 1;
}

void add_uv(builder *work, double u, double v)
{
    work->failed = work->failed || !ARRAY_PUSH(work->uvs, ((vec2){(float)u, (float)v}), work->error);
}

void add_triangle(builder *work, uint32_t a, uint32_t b, uint32_t c)
{
    const uint32_t corners[] = {a, b, c};
    work->failed = work->failed || !ARRAY_APPEND(work->indices, corners, 3, work->error);
}

void add_quad(builder *work, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    add_triangle(work, a, b, c);
    add_triangle(work, a, c, d);
}

void add_sheet(builder *work, uint32_t columns, uint32_t rows)
{
    uint32_t first = (uint32_t)work->positions.count - columns * rows;
    for (uint32_t i = 0; i < columns * (rows - 1); i++)
        if ((i + 1) % columns != 0)
            add_quad(work, first + i, first + i + 1, first + i + columns + 1, first + i + columns);
}

void add_leaf(builder *work, dvec3 center, dvec3 half, dvec3 normal, double slenderness, dvec3 color)
{
    normal = dvec3_normalize(normal);
    dvec3 across = dvec3_scale(dvec3_normalize(dvec3_cross(normal, half)), dvec3_length(half));
    dvec3 along = dvec3_cross(across, normal), widest = advance(center, along, -0.25);
    uint32_t first = add_vertex(work, dvec3_sub(center, along), normal, color);
    add_vertex(work, advance(widest, across, -1 / slenderness), normal, color);
    add_vertex(work, dvec3_add(center, along), normal, color);
    add_vertex(work, advance(widest, across, 1 / slenderness), normal, color);
    add_quad(work, first, first + 1, first + 2, first + 3);
}

void add_tube(builder *work, const tube_ring *rings, uint32_t count, uint32_t sides, double gnarl, dvec3 color)
{
    dvec3 u = {0.6, -0.1, 0.8};
    for (uint32_t ring = 0; ring < count; ring++) {
        const tube_ring *before = &rings[ring ? ring - 1 : 0], *after = &rings[MIN(ring + 1, count - 1)];
        dvec3 run = dvec3_sub(after->center, before->center), axis = dvec3_normalize(run);
        u = dvec3_normalize(advance(u, axis, -dvec3_dot(u, axis)));
        dvec3 v = dvec3_cross(axis, u);
        uint32_t first = (uint32_t)work->positions.count;
        for (uint32_t i = 0; i < sides; i++) {
            dvec3 turn = heading(2 * M_PI * i / sides), outward = advance(dvec3_scale(u, turn.x), v, turn.z);
            double stray = gnarl * noise_3d(count, advance(dvec3_scale(turn, 2.2), UPWARD, 0.35 * ring));
            dvec3 normal = advance(dvec3_scale(outward, dvec3_length(run)), axis, before->radius - after->radius);
            add_vertex(work, advance(rings[ring].center, outward, rings[ring].radius * (1 + stray)), normal,
                       dvec3_scale(color, 1 + 2 * stray));
            uint32_t here = first + i, next = first + (i + 1) % sides;
            if (ring > 0)
                add_quad(work, here - sides, next - sides, next, here);
        }
    }
}

bool add_built_mesh(model *target, builder *work, double scale, uint32_t material_index)
{
    mesh built = {.vertex_count = (uint32_t)work->positions.count,
                  .triangle_count = (uint32_t)(work->indices.count / 3),
                  .positions = work->positions.items,
                  .normals = work->normals.items,
                  .uvs = {work->uvs.items},
                  .colors = work->colors.items,
                  .indices = work->indices.items,
                  .material = material_index};
    for (uint32_t i = 0; i < built.vertex_count; i++)
        built.positions[i] = vec3_scale(built.positions[i], (float)scale);
    bool added = !work->failed && ARRAY_PUSH(target->meshes, built, work->error);
    if (!added)
        mesh_free(&built);
    *work = (builder){work->error};
    return added;
}

bool add_part(model *target, builder *work, double scale, const char *name, const material *surface)
{
    placement once = {IDENTITY_TRANSFORM, (uint32_t)target->meshes.count};
    return add_built_mesh(target, work, scale, (uint32_t)target->materials.count) &&
           model_add_material(target, surface, name, work->error) && ARRAY_PUSH(target->placements, once, work->error);
}

material plain_material(float roughness, bool thin)
{
    material surface = default_material();
    surface.base_color = (vec4){1, 1, 1, 1};
    surface.roughness = roughness;
    surface.flags = thin ? MATERIAL_DOUBLE_SIDED : 0;
    surface.diffuse_transmission = thin ? 0.4F : 0;
    return surface;
}
