#include "support/shapes.h"

#include "support/test.h"

static mesh empty_mesh(size_t vertices, size_t triangles)
{
    myr_error error;
    mesh made = {0};
    assert_ok(ALLOCATE(made.positions, vertices, &error) && ALLOCATE(made.normals, vertices, &error) &&
              ALLOCATE(made.indices, 3 * triangles, &error));
    return made;
}

// Joins the last (segments + 1)^2 vertices, which are in rows.
static void add_grid_triangles(mesh *target, uint32_t segments)
{
    uint32_t row = segments + 1, first = target->vertex_count - row * row;
    for (uint32_t y = 0; y < segments; y++)
        for (uint32_t x = 0; x < segments; x++) {
            uint32_t a = first + y * row + x, quad[6] = {a, a + 1, a + row + 1, a, a + row + 1, a + row};
            memcpy(target->indices + 3 * (size_t)target->triangle_count, quad, sizeof quad);
            target->triangle_count += 2;
        }
}

static vec3 face_normal(const mesh *source, size_t triangle)
{
    const uint32_t *corners = source->indices + 3 * triangle;
    vec3 a = source->positions[corners[0]];
    return vec3_cross(vec3_sub(source->positions[corners[1]], a), vec3_sub(source->positions[corners[2]], a));
}

static float bumps(vec3 p)
{
    float height = 0;
    for (int octave = 0; octave < 4; octave++) {
        float f = 3 * powf(2.3F, (float)octave);
        height += sinf(f * p.x + 1) * sinf(f * (p.y + 0.3F * p.x) + 2) * cosf(f * p.z) * 2 / f;
    }
    return height;
}

static vec3 sphere_point(vec3 direction, float roughness)
{
    direction = vec3_normalize(direction);
    return vec3_scale(direction, 1 + roughness * bumps(direction));
}

static vec3 any_tangent(vec3 normal)
{
    return vec3_normalize(vec3_cross(normal, fabsf(normal.x) < 0.7F ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
}

// Whole coordinates on a cube, so that faces agree exactly where they meet.
static void add_sphere_vertex(mesh *target, uint32_t face, int u, int v, int segments, float roughness)
{
    int sign = face < 3 ? 1 : -1, cube[3];
    cube[face % 3] = sign * segments;
    cube[(face + 1) % 3] = sign * (2 * u - segments);
    cube[(face + 2) % 3] = 2 * v - segments;
    vec3 direction = vec3_normalize((vec3){(float)cube[0], (float)cube[1], (float)cube[2]});
    vec3 across = vec3_scale(any_tangent(direction), 0.002F), along = vec3_cross(direction, across);
    vec3 slopes[2];
    for (int i = 0; i < 2; i++)
        slopes[i] = vec3_sub(sphere_point(vec3_add(direction, i ? along : across), roughness),
                             sphere_point(vec3_sub(direction, i ? along : across), roughness));
    target->positions[target->vertex_count] = sphere_point(direction, roughness);
    target->normals[target->vertex_count++] = vec3_normalize(vec3_cross(slopes[0], slopes[1]));
}

// With no materials it has no texture coordinates either.
static mesh charted_sphere(uint32_t segments, uint32_t charts, uint32_t materials, float roughness)
{
    myr_error error;
    uint32_t side = segments / charts, count = 6 * charts * charts;
    size_t vertices = (size_t)count * (side + 1) * (side + 1);
    mesh made = empty_mesh(vertices, 12 * (size_t)segments * segments);
    assert_ok(materials == 0 || ALLOCATE(made.uvs[0], vertices, &error));
    assert_ok(materials < 2 || ALLOCATE(made.vertex_materials, vertices, &error));
    for (uint32_t chart = 0; chart < count; chart++) {
        uint32_t column = chart % charts, row = chart / charts;
        for (uint32_t y = 0; y <= side; y++)
            for (uint32_t x = 0; x <= side; x++) {
                if (made.uvs[0])
                    made.uvs[0][made.vertex_count] =
                        (vec2){((float)column + 0.1F + 0.8F * (float)x / (float)side) / (float)charts,
                               ((float)row + 0.1F + 0.8F * (float)y / (float)side) / (float)(6 * charts)};
                if (materials >= 2)
                    made.vertex_materials[made.vertex_count] = chart % materials;
                add_sphere_vertex(&made, row / charts, (int)(column * side + x), (int)(row % charts * side + y),
                                  (int)segments, roughness);
            }
        add_grid_triangles(&made, side);
    }
    return made;
}

mesh shape_sphere(uint32_t segments, float roughness)
{
    return charted_sphere(segments, 1, 0, roughness);
}

mesh shape_seamed(uint32_t segments, uint32_t charts, uint32_t materials)
{
    return charted_sphere(segments, charts, materials, 0.05F);
}

mesh shape_terrain(uint32_t segments, uint32_t seed)
{
    myr_error error;
    size_t vertices = (size_t)(segments + 1) * (segments + 1);
    mesh made = empty_mesh(vertices, 2 * (size_t)segments * segments);
    assert_ok(ALLOCATE(made.uvs[0], vertices, &error));
    float phase = (float)random_unit(&seed), noise = 0.3F / (float)segments;
    for (uint32_t row = 0; row <= segments; row++)
        for (uint32_t column = 0; column <= segments; column++) {
            vec2 uv = {(float)column / (float)segments, (float)row / (float)segments};
            float x = 2 * uv.x - 1, z = 1 - 2 * uv.y;
            made.uvs[0][made.vertex_count] = uv;
            made.positions[made.vertex_count++] =
                (vec3){x, 0.2F * bumps((vec3){x, z, phase}) + noise * (float)random_unit(&seed), z};
        }
    add_grid_triangles(&made, segments);
    for (size_t i = 0; i < 3 * (size_t)made.triangle_count; i++)
        made.normals[made.indices[i]] = vec3_add(made.normals[made.indices[i]], face_normal(&made, i / 3));
    for (size_t v = 0; v < vertices; v++)
        made.normals[v] = vec3_normalize(made.normals[v]);
    return made;
}

mesh shape_faceted(uint32_t segments)
{
    mesh smooth = shape_sphere(segments, 0.1F);
    mesh made = empty_mesh(3 * (size_t)smooth.triangle_count, smooth.triangle_count);
    made.triangle_count = smooth.triangle_count;
    made.vertex_count = 3 * smooth.triangle_count;
    for (uint32_t v = 0; v < made.vertex_count; v++) {
        made.positions[v] = smooth.positions[smooth.indices[v]];
        made.normals[v] = vec3_normalize(face_normal(&smooth, v / 3));
        made.indices[v] = v;
    }
    mesh_free(&smooth);
    return made;
}

static vec3 random_point(uint32_t *seed)
{
    float x = (float)random_unit(seed), y = (float)random_unit(seed), z = (float)random_unit(seed);
    return (vec3){2 * x - 1, 2 * y - 1, 2 * z - 1};
}

mesh shape_many_parts(uint32_t parts, uint32_t seed)
{
    mesh pebble = shape_sphere(2, 0);
    mesh made = empty_mesh((size_t)parts * pebble.vertex_count, (size_t)parts * pebble.triangle_count);
    for (uint32_t part = 0; part < parts; part++) {
        vec3 center = random_point(&seed);
        float radius = (float)((0.5 + random_unit(&seed)) * 0.4 / sqrt(parts));
        for (uint32_t i = 0; i < 3 * pebble.triangle_count; i++)
            made.indices[3 * (size_t)made.triangle_count + i] = made.vertex_count + pebble.indices[i];
        made.triangle_count += pebble.triangle_count;
        for (uint32_t v = 0; v < pebble.vertex_count; v++) {
            made.positions[made.vertex_count] = vec3_add(center, vec3_scale(pebble.positions[v], radius));
            made.normals[made.vertex_count++] = pebble.normals[v];
        }
    }
    mesh_free(&pebble);
    return made;
}

mesh shape_foliage(uint32_t leaves, float size, uint32_t seed)
{
    mesh made = empty_mesh(4 * (size_t)leaves, 2 * (size_t)leaves);
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        vec3 center = random_point(&seed), normal = vec3_normalize(random_point(&seed));
        vec3 across = vec3_scale(any_tangent(normal), size), along = vec3_cross(normal, across);
        for (int corner = 0; corner < 4; corner++) {
            vec3 offset =
                vec3_add(vec3_scale(across, corner % 2 ? 0.5F : -0.5F), vec3_scale(along, corner / 2 ? 0.5F : -0.5F));
            made.positions[made.vertex_count] = vec3_add(center, offset);
            made.normals[made.vertex_count++] = normal;
        }
        add_grid_triangles(&made, 1);
    }
    return made;
}

void shape_add_to_model(model *target, mesh shape)
{
    myr_error error;
    uint32_t last_material = shape.material;
    for (uint32_t v = 0; shape.vertex_materials && v < shape.vertex_count; v++)
        last_material = MAX(last_material, shape.vertex_materials[v]);
    while (target->materials.count <= last_material)
        assert_ok(ARRAY_PUSH(target->materials, default_material(), &error));
    placement placed = {IDENTITY_TRANSFORM, (uint32_t)target->meshes.count};
    assert_ok(ARRAY_PUSH(target->placements, placed, &error) && ARRAY_PUSH(target->meshes, shape, &error));
}

model shape_model(mesh shape)
{
    model made = {0};
    shape_add_to_model(&made, shape);
    return made;
}

mesh shape_square(void)
{
    myr_error error;
    const uint32_t indices[] = {0, 1, 3, 0, 3, 2};
    mesh square = {.vertex_count = 4, .triangle_count = 2};
    assert_ok(ALLOCATE(square.positions, 4, &error) && ALLOCATE(square.normals, 4, &error) &&
              ALLOCATE(square.indices, 6, &error));
    memcpy(square.indices, indices, sizeof indices);
    for (int corner = 0; corner < 4; corner++) {
        square.positions[corner] = (vec3){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, 0};
        square.normals[corner] = (vec3){0, 0, 1};
    }
    return square;
}
