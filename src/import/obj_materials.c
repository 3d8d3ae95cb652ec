#include "import/obj_materials.h"

#include "import/single_mesh.h"

typedef struct material_loader {
    references *others;
    model *target;
    ARRAY(material_use) wanted; // one for each name, sorted
    bool lacks_library;
} material_loader;

// A material being read. Some statements outrank others, in whatever order they come.
typedef struct definition {
    material *surface; // NULL while passing over one that is not used
    bool has_roughness, has_opacity, has_picture, has_alpha_picture, names_glow_picture;
    bool refracts;
} definition;

static int compare_names(const void *a, const void *b)
{
    text first = ((const material_use *)a)->name, second = ((const material_use *)b)->name;
    ptrdiff_t first_length = first.end - first.at, second_length = second.end - second.at;
    if (first_length != second_length)
        return first_length < second_length ? -1 : 1;
    return memcmp(first.at, second.at, first_length);
}

static material_use *find_wanted(const material_loader *loader, text name)
{
    return bsearch(&(material_use){name, 0}, loader->wanted.items, loader->wanted.count, sizeof(material_use),
                   compare_names);
}

static bool next_finite(text *line, float *value)
{
    double number;
    if (!next_number(line, &number) || !(fabs(number) < 1e30))
        return false;
    *value = (float)number;
    return true;
}

// One number is a grey.
static bool read_color(text line, vec3 *color)
{
    if (!next_finite(&line, &color->x))
        return false;
    color->y = color->z = color->x;
    bool complete = !next_finite(&line, &color->y) || next_finite(&line, &color->z);
    *color = vec3_max(*color, (vec3){0});
    return complete;
}

// Reads the options of a map statement into `slot`, and the file name that follows them into `name`.
static void read_map(text line, texture_slot *slot, char name[PATH_MAX])
{
    static const char *const one_word_options[] = {"-blendu", "-blendv",  "-bm",     "-boost", "-cc",
                                                   "-clamp",  "-imfchan", "-texres", "-type",  "-colorspace"};
    float scale[3] = {1, 1, 1}, offset[3] = {0}, unused[3];
    for (;;) {
        text rest = line, option = next_word(&rest);
        float *numbers = word_is(option, "-s") ? scale : word_is(option, "-o") ? offset : unused;
        bool takes_word = false;
        for (size_t i = 0; i < COUNT_OF(one_word_options); i++)
            takes_word |= word_is(option, one_word_options[i]);
        if (takes_word) {
            if (word_is(next_word(&rest), "on") && word_is(option, "-clamp"))
                slot->sampler_index = WRAP_CLAMP | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT;
        } else if (numbers != unused || word_is(option, "-t") || word_is(option, "-mm")) {
            for (int i = 0; i < (word_is(option, "-mm") ? 2 : 3) && next_finite(&rest, &numbers[i]);)
                i++;
        } else {
            break;
        }
        line = rest;
    }
    // The options act on a v that runs upwards.
    slot->u_row = (vec3){scale[0], 0, offset[0]};
    slot->v_row = (vec3){0, scale[1], 1 - scale[1] - offset[1]};
    text_copy(name, PATH_MAX, trimmed(line));
}

static bool read_picture(references *others, definition *current, const char *path, int slot_index, text line,
                         myr_error *error)
{
    char name[PATH_MAX];
    texture_slot *slot = &current->surface->textures[slot_index];
    read_map(line, slot, name);
    if (!name[0])
        return true;
    current->names_glow_picture |= slot_index == TEXTURE_EMISSIVE;
    if (slot_index != TEXTURE_BASE_COLOR)
        return references_add_image_file(others, path, name, &slot->image_index, error);
    bool ok = material_set_picture(others, current->surface, path, name, error);
    current->has_picture = slot->image_index != NO_INDEX;
    return ok;
}

// False if the statement is one of these and its numbers cannot be read.
static bool read_factor(definition *current, text keyword, text line)
{
    material *surface = current->surface;
    vec3 color;
    if (word_is(keyword, "kd") || word_is(keyword, "ke")) {
        if (!read_color(line, &color))
            return false;
        if (word_is(keyword, "ke"))
            surface->emissive = color;
        else if (!current->has_picture)
            surface->base_color = (vec4){MIN(color.x, 1), MIN(color.y, 1), MIN(color.z, 1), surface->base_color.w};
        return true;
    }
    float value = 0;
    bool has_value = next_finite(&line, &value);
    float fraction = CLAMP(value, 0, 1);
    if (word_is(keyword, "ns")) {
        // The roughness whose highlight is as wide as that of this Blinn-Phong exponent.
        if (has_value && !current->has_roughness)
            surface->roughness = sqrtf(sqrtf(2 / (MAX(value, 0) + 2)));
    } else if (word_is(keyword, "pr")) {
        surface->roughness = has_value ? fraction : surface->roughness;
        current->has_roughness = has_value;
    } else if (word_is(keyword, "pm")) {
        surface->metallic = fraction;
    } else if (word_is(keyword, "pc")) {
        surface->clearcoat = fraction;
    } else if (word_is(keyword, "pcr")) {
        surface->clearcoat_roughness = fraction;
    } else if (word_is(keyword, "ps")) {
        surface->sheen_color = (vec3){fraction, fraction, fraction};
        surface->sheen_roughness = 0.5F;
    } else if (word_is(keyword, "ni")) {
        // Many writers put 0 or 1 for "not set", which would take away all reflection.
        surface->ior = value > 1 ? MIN(value, 10) : surface->ior;
    } else if (word_is(keyword, "illum")) {
        current->refracts = value == 6 || value == 7;
    } else if (word_is(keyword, "d")) {
        surface->base_color.w = has_value ? fraction : 1;
        current->has_opacity = has_value;
    } else if (word_is(keyword, "tr")) {
        // Writers disagree on which way Tr runs, but none means a material to be invisible.
        if (!current->has_opacity && fraction < 1)
            surface->base_color.w = 1 - fraction;
    } else {
        return true;
    }
    return has_value;
}

static void finish_definition(const definition *current)
{
    material *surface = current->surface;
    if (!surface)
        return;
    if (current->refracts) {
        surface->transmission = 1 - surface->base_color.w;
        surface->base_color.w = 1;
    }
    if (surface->base_color.w < 1)
        surface->flags |= MATERIAL_ALPHA_BLEND;
    else if (current->has_alpha_picture)
        surface->flags |= MATERIAL_ALPHA_MASK;
    // Without the picture that says where it glows, all of the surface would.
    if (current->names_glow_picture && surface->textures[TEXTURE_EMISSIVE].image_index == NO_INDEX)
        surface->emissive = (vec3){0};
    else if (current->names_glow_picture && vec3_length(surface->emissive) == 0)
        surface->emissive = (vec3){1, 1, 1};
}

// The first definition of a name is the one that counts.
static bool start_definition(const material_loader *loader, definition *current, text name, myr_error *error)
{
    finish_definition(current);
    *current = (definition){0};
    material_use *wanted = find_wanted(loader, name);
    if (!wanted || wanted->material)
        return true;
    wanted->material = (uint32_t)loader->target->materials.count;
    char written[PATH_MAX];
    text_copy(written, sizeof written, name);
    material plain = default_material();
    if (!model_add_material(loader->target, &plain, written, error))
        return false;
    current->surface = &loader->target->materials.items[wanted->material];
    return true;
}

static bool read_library(const material_loader *loader, const char *path, bytes file, myr_error *error)
{
    definition current = {0};
    line_reader lines = lines_of(file, false);
    bool ok = true;
    for (text line; ok && next_line(&lines, &line);) {
        text keyword = next_word(&line);
        if (word_is(keyword, "newmtl"))
            ok = start_definition(loader, &current, trimmed(line), error);
        else if (!current.surface)
            continue;
        else if (word_is(keyword, "map_kd"))
            ok = read_picture(loader->others, &current, path, TEXTURE_BASE_COLOR, line, error);
        else if (word_is(keyword, "map_ke"))
            ok = read_picture(loader->others, &current, path, TEXTURE_EMISSIVE, line, error);
        else if (word_is(keyword, "norm"))
            ok = read_picture(loader->others, &current, path, TEXTURE_NORMAL, line, error);
        else if (word_is(keyword, "map_d"))
            current.has_alpha_picture = true;
        else if (!read_factor(&current, keyword, line))
            ok = model_add_warning(loader->target, error, "%s: line %zu: cannot read \"%.*s\"", path, lines.number,
                                   QUOTE(trimmed((text){keyword.at, line.end})));
    }
    finish_definition(&current);
    return ok;
}

// If it is not found, `error` says why.
static bool load_library(const material_loader *loader, text name, bool *is_found, myr_error *error)
{
    char written[PATH_MAX];
    referenced_file *file;
    text_copy(written, sizeof written, name);
    if (!references_open(loader->others, loader->others->model_path, written, &file, error))
        return false;
    *is_found = file != NULL;
    if (!file || file->is_parsed)
        return true;
    file->is_parsed = true;
    return read_library(loader, file->path, file->data, error);
}

// The line holds one name, which may have spaces in it, or several.
static bool load_libraries(material_loader *loader, text line, myr_error *error)
{
    bool found, found_any = false, found_all = true;
    if (!load_library(loader, trimmed(line), &found, error))
        return false;
    if (found)
        return true;
    myr_error whole = *error, part = whole;
    while (skip_blanks(&line)) {
        if (!load_library(loader, trimmed(next_word(&line)), &found, error))
            return false;
        if (!found)
            part = *error;
        found_any |= found;
        found_all &= found;
    }
    loader->lacks_library |= !found_all;
    return found_all || model_add_warning(loader->target, error, "materials are left out: %s",
                                          found_any ? part.message : whole.message);
}

static bool list_wanted(material_loader *loader, const material_use *uses, size_t use_count, myr_error *error)
{
    if (!ARRAY_RESERVE(loader->wanted, use_count, error))
        return false;
    material_use *wanted = loader->wanted.items;
    for (size_t i = 0; i < use_count; i++)
        wanted[i] = (material_use){uses[i].name, 0};
    qsort(wanted, use_count, sizeof *wanted, compare_names);
    for (size_t i = 0; i < use_count; i++)
        if (i == 0 || compare_names(&wanted[loader->wanted.count - 1], &wanted[i]) != 0)
            wanted[loader->wanted.count++] = wanted[i];
    return true;
}

bool obj_load_materials(references *others, const text *libraries, size_t library_count, material_use *uses,
                        size_t use_count, myr_error *error)
{
    if (use_count == 0)
        return true;
    material_loader loader = {.others = others, .target = others->target};
    bool ok = list_wanted(&loader, uses, use_count, error);
    for (size_t i = 0; ok && i < library_count; i++)
        ok = load_libraries(&loader, libraries[i], error);
    bool warned = loader.lacks_library;
    for (size_t i = 0; ok && i < use_count; i++) {
        uses[i].material = find_wanted(&loader, uses[i].name)->material;
        if (uses[i].material == 0 && !warned) {
            ok = model_add_warning(loader.target, error, "material \"%.*s\" is not defined", QUOTE(uses[i].name));
            warned = true;
        }
    }
    free(loader.wanted.items);
    return ok;
}
