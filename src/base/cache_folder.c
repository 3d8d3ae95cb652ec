#include "base/cache_folder.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct cache_entry {
    char name[NAME_MAX + 1];
    uint64_t size;
    double last_used;
} cache_entry;

void cache_mark_used(const char *entry)
{
    utimensat(AT_FDCWD, entry, NULL, 0);
}

static int compare_newest_first(const void *left, const void *right)
{
    const cache_entry *a = left, *b = right;
    return (a->last_used < b->last_used) - (a->last_used > b->last_used);
}

static bool describe_entry(int folder, const char *name, const char *suffix, cache_entry *described)
{
    struct stat status;
    if (strspn(name, "0123456789abcdef") != CACHE_KEY_DIGITS || strcmp(name + CACHE_KEY_DIGITS, suffix) != 0 ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    *described = (cache_entry){.size = status.st_size,
                               .last_used = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec};
    memcpy(described->name, name, strlen(name) + 1);
    return true;
}

static bool remove_unless_read(int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool is_read = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (descriptor >= 0)
        close(descriptor);
    return !is_read && (unlinkat(folder, name, 0) == 0 || errno == ENOENT);
}

void cache_folder_trim(const char *entry, const char *suffix, uint64_t limit)
{
    char path[PATH_MAX];
    myr_error ignored;
    DIR *folder = path_beside(path, entry, ".", &ignored) ? opendir(path) : NULL;
    if (!folder)
        return;
    int descriptor = dirfd(folder);
    ARRAY(cache_entry) others = {0};
    uint64_t total = 0;
    for (const struct dirent *file; descriptor >= 0 && (file = readdir(folder));) {
        cache_entry found;
        if (!describe_entry(descriptor, file->d_name, suffix, &found))
            continue;
        total += found.size;
        if (strcmp(found.name, basename(entry)) != 0 && !ARRAY_PUSH(others, found, &ignored))
            break;
    }
    if (others.items)
        qsort(others.items, others.count, sizeof *others.items, compare_newest_first);
    while (total > limit && others.items && others.count > 0) {
        const cache_entry *oldest = &others.items[--others.count];
        total -= remove_unless_read(descriptor, oldest->name) ? oldest->size : 0;
    }
    free(others.items);
    closedir(folder);
}
