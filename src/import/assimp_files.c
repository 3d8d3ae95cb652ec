#include "import/assimp.h"

#include "import/dxf_text.h"
#include "import/references.h"
#include "import/text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MOST_MISSES = 128 }; // more than a model keeps warnings

typedef struct missed_file {
    char *name;
    bool has_stand_in;
} missed_file;

typedef struct file_system {
    struct aiFileIO callbacks;
    const reader_input *input;
    bytes contents; // of the model
    missed_file misses[MOST_MISSES];
    size_t miss_count;
} file_system;

typedef struct open_file {
    struct aiFile callbacks;
    bytes data;
    size_t position;
} open_file;

static size_t on_read(struct aiFile *handle, char *destination, size_t size, size_t count)
{
    open_file *file = (open_file *)handle;
    count = size ? MIN(count, (file->data.size - file->position) / size) : 0;
    if (count > 0)
        memcpy(destination, file->data.data + file->position, size * count);
    file->position += size * count;
    return count;
}

static size_t on_tell(struct aiFile *handle)
{
    return ((open_file *)handle)->position;
}

static size_t on_size(struct aiFile *handle)
{
    return ((open_file *)handle)->data.size;
}

// A backward offset arrives wrapped around, and the sum wraps back.
static enum aiReturn on_seek(struct aiFile *handle, size_t offset, enum aiOrigin origin)
{
    open_file *file = (open_file *)handle;
    size_t position = offset + (origin == aiOrigin_CUR ? file->position : origin == aiOrigin_END ? file->data.size : 0);
    if (position > file->data.size)
        return aiReturn_FAILURE;
    file->position = position;
    return aiReturn_SUCCESS;
}

static bool is_slash(char letter)
{
    return letter == '/' || letter == '\\';
}

// Assimp tries a missing path again from the folders above, and with fewer of its own.
static bool is_retry_of(const char *name, const char *missed)
{
    while (is_slash(name[0]) || (strncmp(name, "..", 2) == 0 && is_slash(name[2])))
        name += is_slash(name[0]) ? 1 : 3;
    size_t length = strlen(name), whole = strlen(missed);
    return length <= whole && strcmp(missed + whole - length, name) == 0 &&
           (length == whole || is_slash(missed[whole - length - 1]));
}

// Assimp has already put the model's folder before the name.
static bool open_reference(file_system *system, const char *name, bytes *data)
{
    references *others = system->input->others;
    name = references_from_model(others, name);
    referenced_file *file;
    myr_error ignored;
    bool found = references_open(others, system->input->path, name, &file, &ignored) && file, is_retry = false;
    for (missed_file *miss = system->misses; miss < system->misses + system->miss_count; miss++) {
        if (!is_retry_of(name, miss->name))
            continue;
        is_retry = true;
        miss->has_stand_in |= found && references_warn_of_stand_in(others, miss->name, file, &ignored);
    }
    if (found)
        *data = file->data;
    else if (!is_retry && system->miss_count < MOST_MISSES && (system->misses[system->miss_count].name = strdup(name)))
        system->miss_count++;
    return found;
}

// Assimp goes on without a missing part of a model. It also looks for optional files, which are not models.
static bool warn_of_missing_parts(const file_system *system, myr_error *error)
{
    for (const missed_file *miss = system->misses; miss < system->misses + system->miss_count; miss++) {
        const char *extension = strrchr(miss->name, '.');
        if (!miss->has_stand_in && extension && aiIsExtensionSupported(extension) &&
            !model_add_warning(system->input->others->target, error, "%.400s: not found, so that part is left out",
                               miss->name))
            return false;
    }
    return true;
}

static struct aiFile *on_open(struct aiFileIO *handle, const char *name, const char *mode)
{
    file_system *system = (file_system *)handle;
    bytes data = system->contents;
    open_file *file;
    if (mode[0] != 'r' || (strcmp(name, system->input->path) != 0 && !open_reference(system, name, &data)) ||
        !ALLOCATE(file, 1, &(myr_error){0}))
        return NULL;
    *file = (open_file){{.ReadProc = on_read, .TellProc = on_tell, .FileSizeProc = on_size, .SeekProc = on_seek}, data};
    return &file->callbacks;
}

static void on_close(struct aiFileIO *system, struct aiFile *handle)
{
    (void)system;
    free(handle);
}

// Assimp's readers of text differ in what they forgive, so they get it with no byte-order mark, trailing blanks or
// blank lines.
static size_t tidy_text(bytes file, uint8_t *tidy)
{
    size_t size = 0;
    line_reader lines = lines_of(file, false);
    for (const char *at = lines.rest.at, *end; at < lines.rest.end; at = end + (end < lines.rest.end)) {
        end = memchr(at, lines.newline, lines.rest.end - at);
        end = end ? end : lines.rest.end;
        size_t length = end - at;
        while (length > 0 && is_blank(at[length - 1]))
            length--;
        if (length == 0)
            continue;
        memcpy(tidy + size, at, length);
        size += length;
        tidy[size++] = '\n';
    }
    return size;
}

static const struct aiScene *import_contents(const reader_input *input, bytes contents, myr_error *error)
{
    file_system system = {{.OpenProc = on_open, .CloseProc = on_close}, input, contents};
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_IGNORE_UNIT_SIZE, 1);
    unsigned steps =
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_GenUVCoords | aiProcess_TransformUVCoords;
    errno = 0;
    const struct aiScene *scene = aiImportFileExWithProperties(input->path, steps, &system.callbacks, options);
    // Its XML parser reports a lack of memory as a fault in the file.
    if (!scene)
        error_set(error,
                  errno == ENOMEM || strstr(aiGetErrorString(), "bad_alloc") ? MYR_ERROR_MEMORY : MYR_ERROR_FORMAT,
                  "%s", aiGetErrorString());
    else if (!warn_of_missing_parts(&system, error)) {
        aiReleaseImport(scene);
        scene = NULL;
    }
    for (size_t i = 0; i < system.miss_count; i++)
        free(system.misses[i].name);
    aiReleasePropertyStore(options);
    return scene;
}

const struct aiScene *assimp_import(const reader_input *input, myr_error *error)
{
    bytes file = input->file;
    if (memchr(file.data, 0, file.size))
        return import_contents(input, file, error);
    uint8_t *tidy;
    if (!ALLOCATE_BIG(tidy, file.size + 1, error))
        return NULL;
    size_t size = (path_has_extension(input->path, ".dxf") ? dxf_tidy_text : tidy_text)(file, tidy);
    const struct aiScene *scene = import_contents(input, (bytes){tidy, size}, error);
    free(tidy);
    return scene;
}
