#include "myriad/scene_file.h"
#include "scene/file/scene_file.h"

char *myr_scene_file_text(const char *path, myr_error *error)
{
    json_t *document = read_document(path, error);
    json_object_del(document, "extends");
    char *text = document ? json_dumps(document, JSON_COMPACT) : NULL;
    if (document && !text)
        error_set(error, MYR_ERROR_MEMORY, "%s: out of memory", path);
    json_decref(document);
    return text;
}
