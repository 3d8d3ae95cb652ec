// Parsing a scene file, and laying it over the file that it extends.
#include "base/input.h"
#include "scene/file/scene_file.h"

enum { MAX_BYTES = 256 << 20, MAX_CONTAINERS = 1 << 24, MAX_BASES = 8 };

// Of a file and those that it extends, which are all in memory at once.
typedef struct chain_size {
    size_t bytes, containers;
    int bases;
} chain_size;

// Parsed, an object takes up to 80 times the room of its text.
static bool count_file(bytes file, chain_size *total, myr_error *error)
{
    if ((total->bytes += file.size) > MAX_BYTES)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene file, with those that it extends, may be at most %d MiB",
                    MAX_BYTES >> 20);
    for (size_t i = 0; i < file.size; i++)
        total->containers += file.data[i] == '{' || file.data[i] == '[';
    return total->containers <= MAX_CONTAINERS ||
           FAIL(error, MYR_ERROR_LIMIT, "a scene file may hold at most %d objects and lists", MAX_CONTAINERS);
}

static json_t *parse_text(const char *path, bytes file, myr_error *error)
{
    json_error_t cause;
    size_t mark = file.size >= 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_t *root = json_loadb((const char *)file.data + mark, file.size - mark,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    if (!root && json_error_code(&cause) == json_error_stack_overflow)
        error_set(error, MYR_ERROR_LIMIT, "%s:%d:%d: objects and lists may nest at most %d deep", path, cause.line,
                  cause.column, JSON_PARSER_MAX_DEPTH);
    else if (!root)
        error_set(error, MYR_ERROR_FORMAT, "%s:%d:%d: not valid UTF-8 JSON: %s%s", path, cause.line, cause.column,
                  cause.text, strstr(cause.text, "invalid escape") ? "; " BACKSLASH_HINT : "");
    return root;
}

static json_t *parse_document(const char *path, chain_size *total, myr_error *error)
{
    bytes file;
    if (!file_read(path, &file, error))
        return NULL;
    json_t *root = count_file(file, total, error) || FAIL_IN(error, "%s", path) ? parse_text(path, file, error) : NULL;
    file_unmap(&file);
    return root;
}

// The root's lists of things are joined. Other lists are replaced whole, as they are vectors or paths.
static bool merge(json_t *base, json_t *changes, bool is_root) // NOLINT(misc-no-recursion): the parser limits depth
{
    bool ok = true;
    for (void *entry = json_object_iter(changes); ok && entry; entry = json_object_iter_next(changes, entry)) {
        const char *key = json_object_iter_key(entry);
        json_t *value = json_object_iter_value(entry), *old = json_object_get(base, key);
        if (json_is_null(value))
            json_object_del(base, key);
        else if (json_is_object(value) && json_is_object(old))
            ok = merge(old, value, false);
        else if (is_root && json_is_array(value) && json_is_array(old) && strcmp(key, "camera_path") != 0)
            ok = json_array_extend(old, value) == 0;
        else
            ok = json_object_set(base, key, value) == 0;
    }
    return ok;
}

static bool lay_over(json_t *base, json_t *changes, myr_error *error)
{
    if (!json_is_object(base))
        return FAIL(error, MYR_ERROR_FORMAT, "expected an object");
    double version = json_number_value(json_object_get(base, "version"));
    if (version > json_number_value(json_object_get(changes, "version")))
        json_object_del(changes, "version");
    if (json_object_get(changes, "camera"))
        json_object_del(base, "camera_path");
    if (json_object_get(changes, "camera_path"))
        json_object_del(base, "camera");
    return merge(base, changes, true) || FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}

static json_t *read_extended(const char *path, chain_size *total, myr_error *error) // NOLINT(misc-no-recursion)
{
    json_t *own = parse_document(path, total, error), *base = NULL;
    if (!json_object_get(own, "extends"))
        return own;
    const char *name = json_string_value(json_object_get(own, "extends"));
    char base_path[PATH_MAX];
    // The paths in all the files then mean the same.
    if (!name || strpbrk(name, "/\\"))
        error_set(error, MYR_ERROR_FORMAT, "%s: extends: expected the name of a file in the same folder", path);
    else if (total->bases++ == MAX_BASES)
        error_set(error, MYR_ERROR_LIMIT, "%s: extends: a loop, or a chain of over %d files", path, MAX_BASES);
    else if (path_find(base_path, path, name, NULL, error) && (base = read_extended(base_path, total, error)) &&
             !(lay_over(base, own, error) || FAIL_IN(error, "%s", base_path))) {
        json_decref(base);
        base = NULL;
    }
    json_decref(own);
    return base;
}

json_t *read_document(const char *path, myr_error *error)
{
    return read_extended(path, &(chain_size){0}, error);
}
