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

typedef struct file_system {
    struct aiFileIO callbacks;
    const reader_input *input;
    bytes contents;        // of the model
    char missed[PATH_MAX]; // the first name by which assimp sought the file that it is looking for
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

static const char *last_part(const char *name)
{
    for (const char *slash; (slash = strpbrk(name, "/\\"));)
        name = slash + 1;
    return name;
}

// Assimp has already put the model's folder before the name. It says which file it missed, if that matters, but first
// it tries the same file's name in other folders.
static bool open_reference(file_system *system, const char *name, bytes *data)
{
    references *others = system->input->others;
    name = references_from_model(others, name);
    bool is_retry = system->missed[0] && strcmp(last_part(name), last_part(system->missed)) == 0;
    referenced_file *file;
    myr_error ignored;
    if (!references_open(others, system->input->path, name, &file, &ignored) || !file) {
        if (!is_retry)
            snprintf(system->missed, sizeof system->missed, "%s", name);
        return false;
    }
    if (is_retry && !references_warn_of_stand_in(others, system->missed, file, &ignored))
        return false;
    system->missed[0] = '\0';
    *data = file->data;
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
