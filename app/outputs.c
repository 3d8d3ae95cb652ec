#include "outputs.h"

#include "console.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool check_output(const char *path, const char *input, myr_error *error)
{
    char copy[PATH_MAX];
    struct stat existing, source;
    if (snprintf(copy, sizeof copy, "%s", path) >= PATH_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "%.200s: the path is too long", path);
    const char *folder = dirname(copy);
    if (access(folder, W_OK | X_OK) != 0)
        return FAIL(error, MYR_ERROR_IO, "%s: cannot write in the folder %s: %s", path, folder, strerror(errno));
    if (stat(path, &existing) != 0)
        return errno == ENOENT || FAIL(error, MYR_ERROR_IO, "%s: cannot write: %s", path, strerror(errno));
    if (!S_ISREG(existing.st_mode))
        return FAIL(error, MYR_ERROR_IO, "%s: cannot write: not a regular file", path);
    if (input && stat(input, &source) == 0 && source.st_dev == existing.st_dev && source.st_ino == existing.st_ino)
        return FAIL(error, MYR_ERROR_IO, "%s: cannot write: it is the input", path);
    return true;
}
