#include "import/single_mesh.h"

#include "import/references.h"

enum { FAR_RATIO = 64 };

bool single_mesh_start(model *target, mesh **result, myr_error *error)
{
    if (!ARRAY_PUSH(target->meshes, (mesh){.spill = target->spill}, error) ||
        !ARRAY_PUSH(target->materials, default_material(), error) ||
        !ARRAY_PUSH(target->placements, (placement){.transform = IDENTITY_TRANSFORM}, error))
        return false;
    *result = target->meshes.items;
    return true;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

dvec3 choose_origin(const origin_samples *samples)
{
    size_t count = samples->count;
    if (count == 0)
        return (dvec3){0};
    double axes[3][ORIGIN_SAMPLES], origin[3], spread = 0;
    for (size_t i = 0; i < count; i++) {
        dvec3 position = samples->positions[i];
        axes[0][i] = position.x, axes[1][i] = position.y, axes[2][i] = position.z;
    }
    // Quartiles, so that a stray point does not decide.
    for (int axis = 0; axis < 3; axis++) {
        qsort(axes[axis], count, sizeof(double), compare_doubles);
        spread = MAX(spread, axes[axis][count - 1 - count / 4] - axes[axis][count / 4]);
    }
    int exponent;
    frexp(spread, &exponent);
    for (int axis = 0; axis < 3; axis++) {
        double middle = axes[axis][count / 2];
        origin[axis] = fabs(middle) > FAR_RATIO * spread ? middle - remainder(middle, ldexp(1, exponent)) : 0;
    }
    return dvec3_load(origin);
}

dvec3 choose_text_origin(line_reader lines, const char *keyword)
{
    origin_samples samples = {0};
    myr_error ignored; // until the line is read in earnest
    for (text line; samples.count < ORIGIN_SAMPLES && next_line(&lines, &line);)
        if (word_is(next_word(&line), keyword) && expect_position(&line, &samples.positions[samples.count], &ignored))
            keep_origin_sample(&samples);
    return choose_origin(&samples);
}

static void whiten(material *surface)
{
    surface->base_color = (vec4){1, 1, 1, surface->base_color.w};
}

static bool has_picture(const material *surface)
{
    return surface->textures[TEXTURE_BASE_COLOR].image_index != NO_INDEX;
}

bool material_set_picture(references *others, material *surface, const char *referrer, const char *name,
                          myr_error *error)
{
    if (!references_add_image_file(others, referrer, name, &surface->textures[TEXTURE_BASE_COLOR].image_index, error))
        return false;
    if (has_picture(surface))
        whiten(surface);
    return true;
}

void single_mesh_settle_colors(model *target)
{
    mesh *only = target->meshes.items;
    if (!only->colors)
        return;
    const material *materials = target->materials.items;
    bool all_pictures = only->uvs[0] && (only->vertex_materials || has_picture(&materials[only->material]));
    for (size_t i = 0; all_pictures && only->vertex_materials && i < only->vertex_count; i++)
        all_pictures = has_picture(&materials[only->vertex_materials[i]]);
    if (all_pictures) {
        spill_free(only->spill, only->colors);
        only->colors = NULL;
        return;
    }
    for (size_t i = 0; i < target->materials.count; i++)
        whiten(&target->materials.items[i]);
}
