#include "support/imported.h"

#include "myriad/image.h"

#include <stdio.h>
#include <string.h>

void draft_bytes(draft *target, const void *data, size_t size)
{
    myr_error error;
    assert_ok(ARRAY_RESERVE(*target, target->count + size + 1, &error));
    memcpy(target->items + target->count, data, size);
    target->count += size;
}

void draft_print(draft *target, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    assert_true(length >= 0 && length < (int)sizeof line);
    draft_bytes(target, line, length);
}

void assert_same_mesh(const mesh *a, const mesh *b)
{
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_int_equal(a->triangle_count, b->triangle_count);
    assert_int_equal(a->material, b->material);
    assert_vector_near(a->origin, b->origin, 0);
    assert_true(!a->indices || memcmp(a->indices, b->indices, 4 * mesh_corner_count(a)) == 0);
    vertex_array first[VERTEX_ARRAY_COUNT], second[VERTEX_ARRAY_COUNT];
    mesh_vertex_arrays((mesh *)a, first);
    mesh_vertex_arrays((mesh *)b, second);
    for (int i = 0; i < VERTEX_ARRAY_COUNT; i++) {
        const void *these = vertex_array_items(&first[i]), *those = vertex_array_items(&second[i]);
        assert_true(these && those ? memcmp(these, those, (size_t)first[i].size * a->vertex_count) == 0
                                   : these == those);
    }
}

static void assert_sound_mesh(const mesh *shape)
{
    assert_true(mesh_item_count(shape) > 0);
    for (size_t i = 0; i < shape->vertex_count; i++)
        assert_true(vec3_is_finite(shape->positions[i]) &&
                    (shape->kind != MESH_TRIANGLES || fabsf(vec3_length(shape->normals[i]) - 1) < 1e-4F));
    const uint32_t *materials = shape->vertex_materials;
    for (size_t i = 0; i < mesh_corner_count(shape); i++) {
        uint32_t vertex = mesh_corner_vertex(shape, i),
                 first = mesh_corner_vertex(shape, i - i % mesh_item_corners(shape));
        assert_true(vertex < shape->vertex_count && (!materials || materials[vertex] == materials[first]));
    }
}

static void assert_sound(const model *source)
{
    assert_true(source->meshes.count > 0 && source->placements.count == source->meshes.count);
    for (size_t m = 0; m < source->meshes.count; m++)
        assert_sound_mesh(&source->meshes.items[m]);
}

bool import_checked(const char *name, const void *data, size_t size, model *result, myr_error *error)
{
    // An exact copy lets the sanitizer catch a read past the end.
    uint8_t *copy = allocate(size, 1, error);
    memcpy(copy, data, size);
    myr_load_desc desc = {.threads = 1};
    reader_input input = {.path = scratch_path(name), .file = {copy, size}, .desc = &desc};
    model alone, together;
    myr_error other;
    bool ok = import_bytes(&input, &alone, error);
    desc.threads = 5;
    assert_int_equal(import_bytes(&input, &together, &other), ok);
    free(copy);
    if (ok) {
        assert_sound(&alone);
        assert_same_mesh(alone.meshes.items, together.meshes.items);
    } else {
        assert_string_equal(error->message, other.message);
        assert_non_null(strstr(error->message, name));
    }
    model_free(&together);
    if (result)
        *result = alone;
    else
        model_free(&alone);
    return ok;
}

bool import_checked_text(const char *name, const char *contents, model *result, myr_error *error)
{
    return import_checked(name, contents, strlen(contents), result, error);
}

model imported_text(const char *name, const char *contents)
{
    myr_error error;
    model result;
    assert_ok(import_checked_text(name, contents, &result, &error));
    return result;
}

model imported_draft(const char *name, draft *file)
{
    myr_error error;
    model result;
    assert_ok(import_checked(name, file->items, file->count, &result, &error));
    free(file->items);
    *file = (draft){0};
    return result;
}

void import_mutations(const char *name, const void *data, size_t size)
{
    static const char likely[] = "0123456789 \n\r-/.e#\\\xff";
    myr_error error;
    char *copy = allocate(size, 1, &error);
    int refused = 0, rounds = 200;
    for (uint32_t seed = 1, round = 0; (int)round < rounds; round++) {
        memcpy(copy, data, size);
        for (uint32_t i = 0; i <= round % 3; i++) {
            uint32_t pick = random_next(&seed);
            copy[random_next(&seed) % size] = (char)(pick % 4 ? likely[pick / 4 % sizeof likely] : (char)(pick >> 8));
        }
        refused += !import_checked(name, copy, round % 5 ? size : random_next(&seed) % size, NULL, &error);
    }
    assert_true(refused >= 1 && refused <= rounds - 1);
    free(copy);
}

void scratch_picture(const char *name)
{
    myr_error error;
    uint8_t pixels[4] = {200, 100, 50, 255};
    assert_ok(myr_image_write(&(myr_image){.width = 1, .height = 1, .pixels = pixels}, scratch_path(name), &error));
}

dvec3 position_at_corner(const mesh *source, size_t corner)
{
    return dvec3_add(source->origin, dvec3_from(source->positions[source->indices[corner]]));
}

dvec3 triangle_cross(const mesh *source, size_t triangle)
{
    dvec3 first = position_at_corner(source, 3 * triangle);
    return dvec3_cross(dvec3_sub(position_at_corner(source, 3 * triangle + 1), first),
                       dvec3_sub(position_at_corner(source, 3 * triangle + 2), first));
}

double mesh_area(const mesh *source)
{
    double area = 0;
    for (size_t i = 0; i < source->triangle_count; i++)
        area += dvec3_length(triangle_cross(source, i)) / 2;
    return area;
}

void assert_vector_near(dvec3 actual, dvec3 expected, double tolerance)
{
    if (!(dvec3_length(dvec3_sub(actual, expected)) <= tolerance))
        fail_msg("(%.12g, %.12g, %.12g) is not (%.12g, %.12g, %.12g)", actual.x, actual.y, actual.z, expected.x,
                 expected.y, expected.z);
}
