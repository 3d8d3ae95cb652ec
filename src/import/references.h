// The other files that a model names: finding and reading them, and adding pictures to the model.
#pragma once

#include "base/input.h"
#include "import/model.h"

typedef struct referenced_file {
    char *path;
    bytes data;
    uint32_t image; // in the model, or NO_INDEX
    bool is_image;  // it was tried as one
    bool is_parsed; // for the reader's own use
} referenced_file;

// Kept while one model is read. A file is read once, however often and by whatever path it is named.
typedef struct references {
    model *target;
    const char *model_path;
    allowance allowance;                      // for the model and these files together
    bool checks_images;                       // as they are added, and not only their headers
    void (*before_reading)(size_t file_size); // may be NULL
    ARRAY(referenced_file *) files;
    folder_memo folders;
    struct json_t *by_name, *by_version; // indices of `files`
    struct json_t *versions;             // of the model's dependencies, by path
} references;

// Free `others` also on failure.
bool references_start(references *others, myr_error *error);
void references_free(references *others);

// Fails if a file has changed or appeared since it was looked for, so that no cache keeps an outdated result.
bool references_check_versions(const references *others, myr_error *error);

// `path` without the model's folder, if it begins with that.
const char *references_from_model(const references *others, const char *path);

// These fail only for lack of memory or at a limit.

bool references_warn_of_stand_in(const references *others, const char *name, const referenced_file *used,
                                 myr_error *error);

// Reads the regular file that `name` means in the file `referrer`, among its path_candidates there or beside the
// model, and warns if that is not the one named. Every place that is tried becomes a dependency of the model. If there
// is none, `file` is NULL and `error` says why.
bool references_open(references *others, const char *referrer, const char *name, referenced_file **file,
                     myr_error *error);

// The next two set `index` to the picture's place in the model's images. One that is missing or cannot be decoded gives
// NO_INDEX and a warning that names it.

// Copies `encoded`. `name` is for the warning.
bool references_add_image(references *others, bytes encoded, const char *name, uint32_t *index, myr_error *error);
bool references_add_image_file(references *others, const char *referrer, const char *name, uint32_t *index,
                               myr_error *error);
