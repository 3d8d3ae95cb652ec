#include "import/ply.h"

static bool read_type(text word, ply_type *type, myr_error *error)
{
    static const char *const names[][2] = {
        {"char", "int8"},   {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"}, {"int", "int32"},
        {"uint", "uint32"}, {"int64", "int64"}, {"uint64", "uint64"}, {"float", "float32"}, {"double", "float64"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (word_is(word, names[i][0]) || word_is(word, names[i][1])) {
            *type = (ply_type)i;
            return true;
        }
    }
    return FAIL(error, MYR_ERROR_FORMAT, "\"%.*s\" is not a property type", QUOTE(word));
}

static ply_role find_role(text name, bool is_list)
{
    static const char *const names[ROLE_COUNT][4] = {
        [ROLE_X] = {"x"},
        [ROLE_Y] = {"y"},
        [ROLE_Z] = {"z"},
        [ROLE_NX] = {"nx", "normal_x"},
        [ROLE_NY] = {"ny", "normal_y"},
        [ROLE_NZ] = {"nz", "normal_z"},
        [ROLE_RED] = {"red", "r", "diffuse_red"},
        [ROLE_GREEN] = {"green", "g", "diffuse_green"},
        [ROLE_BLUE] = {"blue", "b", "diffuse_blue"},
        [ROLE_ALPHA] = {"alpha", "a", "diffuse_alpha"},
        [ROLE_U] = {"s", "u", "texture_u", "texture_s"},
        [ROLE_V] = {"t", "v", "texture_v", "texture_t"},
        [ROLE_TEXTURE] = {"texnumber"},
        [ROLE_INDICES] = {"vertex_indices", "vertex_index"},
        [ROLE_UVS] = {"texcoord"},
    };
    for (int role = 0; role < ROLE_COUNT; role++)
        for (int i = 0; i < 4 && names[role][i]; i++)
            if (word_is(name, names[role][i]) && is_list == (role >= ROLE_INDICES))
                return (ply_role)role;
    return ROLE_NONE;
}

static bool read_property(ply_file *file, text line, myr_error *error)
{
    if (file->elements.count == 0)
        return FAIL(error, MYR_ERROR_FORMAT, "a property comes before any element");
    ply_element *element = &file->elements.items[file->elements.count - 1];
    text word = next_word(&line);
    ply_property property = {.is_list = word_is(word, "list")};
    if (property.is_list && !read_type(next_word(&line), &property.count_type, error))
        return false;
    if (!read_type(property.is_list ? next_word(&line) : word, &property.type, error))
        return false;
    ply_role role = find_role(next_word(&line), property.is_list);
    if (role != ROLE_NONE && element->kind != ELEMENT_OTHER && !element->has[role]) {
        property.role = role;
        element->has[role] = true;
        element->types[role] = property.type;
    }
    return ARRAY_PUSH(element->properties, property, error);
}

static bool read_element(ply_file *file, text line, myr_error *error)
{
    ply_element element = {.name = next_word(&line)};
    text number = trimmed(line);
    int64_t count;
    if (!next_integer(&line, &count) || count < 0)
        return FAIL(error, MYR_ERROR_FORMAT, "\"%.*s\" is not a count", QUOTE(number));
    element.count = (size_t)count;
    if (count > 0 && word_is(element.name, "vertex")) {
        if (file->vertex_count)
            return FAIL(error, MYR_ERROR_FORMAT, "there are two vertex elements");
        element.kind = ELEMENT_VERTEX;
        file->vertex_count = element.count;
    } else if (count > 0 && word_is(element.name, "face")) {
        element.kind = ELEMENT_FACE;
    } else if (count > 0 && word_is(element.name, "tristrips")) {
        element.kind = ELEMENT_STRIP;
    }
    file->has_faces |= element.kind >= ELEMENT_FACE;
    return ARRAY_PUSH(file->elements, element, error);
}

static bool read_format(ply_file *file, text word, myr_error *error)
{
    file->is_text = word_is(word, "ascii");
    file->is_big_endian = word_is(word, "binary_big_endian");
    return file->is_text || file->is_big_endian || word_is(word, "binary_little_endian") ||
           FAIL(error, MYR_ERROR_FORMAT, "\"%.*s\" is not a PLY format", QUOTE(word));
}

static bool read_declarations(ply_file *file, myr_error *error)
{
    bool has_format = false;
    for (text line; next_line(&file->body, &line);) {
        text keyword = next_word(&line);
        bool ok = true;
        if (word_is(keyword, "end_header"))
            return has_format || FAIL(error, MYR_ERROR_FORMAT, "the header has no format line");
        if (word_is(keyword, "format"))
            ok = has_format = read_format(file, next_word(&line), error);
        else if (word_is(keyword, "element"))
            ok = read_element(file, line, error);
        else if (word_is(keyword, "property"))
            ok = read_property(file, line, error);
        else if (word_is(keyword, "comment") && word_is(next_word(&line), "texturefile"))
            ok = ARRAY_PUSH(file->textures, trimmed(line), error);
        if (!ok)
            return FAIL_IN(error, "line %zu", file->body.number);
    }
    return FAIL(error, MYR_ERROR_FORMAT, "truncated: the header has no end_header");
}

static bool check_elements(const ply_file *file, myr_error *error)
{
    // The last line of text needs no newline.
    size_t left = (size_t)(file->body.rest.end - file->body.rest.at) + file->is_text;
    for (size_t i = 0; i < file->elements.count; i++) {
        const ply_element *element = &file->elements.items[i];
        size_t least = 0;
        for (size_t k = 0; k < element->properties.count; k++) {
            const ply_property *property = &element->properties.items[k];
            least += file->is_text ? 2 : ply_type_size(property->is_list ? property->count_type : property->type);
        }
        if (least && element->count > left / least)
            return FAIL(error, MYR_ERROR_FORMAT,
                        "truncated: too short for the %zu %.*s records that the header declares", element->count,
                        QUOTE(element->name));
        left -= least * element->count;
        if (element->kind == ELEMENT_VERTEX && !(element->has[ROLE_X] && element->has[ROLE_Y] && element->has[ROLE_Z]))
            return FAIL(error, MYR_ERROR_FORMAT, "the vertices lack an x, y or z property");
        if (element->kind >= ELEMENT_FACE && !element->has[ROLE_INDICES])
            return FAIL(error, MYR_ERROR_FORMAT, "the faces have no vertex_indices list");
    }
    return check_mesh_size(file->vertex_count, 0, error);
}

bool ply_read_header(bytes file, ply_file *result, myr_error *error)
{
    *result = (ply_file){.body = lines_of(file, false)};
    text line;
    if (!next_line(&result->body, &line) || !word_is(next_word(&line), "ply"))
        return FAIL(error, MYR_ERROR_FORMAT, "not a PLY file: it does not begin with \"ply\"");
    return read_declarations(result, error) && check_elements(result, error);
}

void ply_free(ply_file *source)
{
    for (size_t i = 0; i < source->elements.count; i++) {
        free(source->elements.items[i].properties.items);
        free(source->elements.items[i].pieces.items);
    }
    free(source->elements.items);
    free(source->textures.items);
}
