#include "base/input.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define MIB 1048576.0
#define FILE_SCHEME "file://"

enum { MAX_TRIED_FOLDERS = 8, BASE_ALLOWANCE_MIB = 512, MAX_UNPACKING_RATIO = 1024 };

static size_t count_slashes(const char *text)
{
    size_t count = 0;
    while (*text)
        count += *text++ == '/';
    return count;
}

// From a root, a home or a variable; on a drive or a server; or through a parent.
static bool leads_elsewhere(const char *name)
{
    return strspn(name, "/~$%") > 0 || name[strcspn(name, ":/")] == ':' || strncmp(name, "../", 3) == 0 ||
           strstr(name, "/../");
}

bool path_candidate(char path[PATH_MAX], const char *file, const char *name, uint32_t attempt)
{
    char slashed[PATH_MAX];
    name += strncmp(name, FILE_SCHEME, strlen(FILE_SCHEME)) == 0 ? strlen(FILE_SCHEME) : 0;
    if (snprintf(slashed, sizeof slashed, "%s", name) >= PATH_MAX)
        return false;
    for (char *c = slashed; (c = strchr(c, '\\'));)
        *c = '/';
    if (attempt > 0 && !leads_elsewhere(slashed))
        return false;
    const char *tail = slashed;
    for (size_t folders = count_slashes(tail); attempt > 0 && *tail; attempt -= folders <= MAX_TRIED_FOLDERS) {
        for (tail = strchrnul(tail, '/'); *tail == '/'; tail++)
            folders--;
    }
    return *tail && path_beside(path, file, tail, &(myr_error){0});
}

// The index of its listing, which is empty if the folder cannot be read.
static size_t list_folder(folder_memo *memo, const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(memo->listings); i++)
        if (memo->listings[i].count > 0 && strcmp(memo->listings[i].items, folder) == 0)
            return i;
    size_t i = memo->next++ % COUNT_OF(memo->listings);
    myr_error ignored;
    memo->listings[i].count = 0;
    DIR *entries = ARRAY_APPEND(memo->listings[i], folder, strlen(folder) + 1, &ignored) ? opendir(folder) : NULL;
    if (!entries)
        return i;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (!ARRAY_APPEND(memo->listings[i], entry->d_name, strlen(entry->d_name) + 1, &ignored))
            break;
    closedir(entries);
    return i;
}

void folder_memo_free(folder_memo *memo)
{
    for (size_t i = 0; i < COUNT_OF(memo->listings); i++)
        free(memo->listings[i].items);
    *memo = (folder_memo){0};
}

// Respells `part`, the end of `path`, as its folder does. Of several matches the first in byte order wins.
static bool match_part(folder_memo *memo, char *path, char *part)
{
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(part - path), path);
    size_t index = list_folder(memo, folder);
    const char *names = memo->listings[index].items;
    bool matched = false;
    for (size_t at = strlen(folder) + 1; at < memo->listings[index].count; at += strlen(names + at) + 1) {
        if (strcasecmp(names + at, part) == 0 && (!matched || strcmp(names + at, part) < 0)) {
            memcpy(part, names + at, strlen(part));
            matched = true;
        }
    }
    return matched;
}

bool folder_memo_match(folder_memo *memo, char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode);
    bool exists = true;
    for (char *part = path, *end; exists && *part; part = end + (*end == '/')) {
        end = strchrnul(part, '/');
        char separator = *end;
        *end = '\0';
        exists = !*part || access(path, F_OK) == 0 || match_part(memo, path, part);
        *end = separator;
    }
    return exists && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_find(char path[PATH_MAX], const char *file, const char *name, const myr_observer *observer, myr_error *error)
{
    folder_memo memo = {0};
    bool is_found = false;
    uint32_t tried = 0, attempts = name[0] && name[1] == ':' ? UINT32_MAX : 1;
    while (!is_found && tried < attempts && path_candidate(path, file, name, tried++))
        is_found = folder_memo_match(&memo, path);
    folder_memo_free(&memo);
    if (is_found && tried > 1)
        report_warning(observer, "%s: " STAND_IN_WARNING, file, name, path);
    return is_found || path_beside(path, file, name, error);
}

static bool fail_changed(const char *path, myr_error *error)
{
    return FAIL(error, MYR_ERROR_IO, "%s: it changed while it was being read", path);
}

// The copy takes the mapping's place.
static bool copy_mapping(int descriptor, const char *path, bytes file, myr_error *error)
{
    uint8_t *copy = mmap((void *)file.data, file.size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0);
    if (copy == MAP_FAILED)
        return FAIL(error, MYR_ERROR_MEMORY, "%s: out of memory", path);
    for (size_t done = 0; done < file.size;) {
        ssize_t count = pread(descriptor, copy + done, file.size - done, (off_t)done);
        if (count == 0)
            return fail_changed(path, error);
        if (count < 0 && errno != EINTR)
            return FAIL(error, MYR_ERROR_IO, "%s: cannot read: %s", path, strerror(errno));
        done += count > 0 ? count : 0;
    }
    return true;
}

int file_read_open(const char *path, bytes *file, myr_error *error)
{
    int descriptor = file_map_open(path, file, error);
    if (descriptor < 0 || file->size == 0 || file->size > MAX_COPIED_BYTES ||
        copy_mapping(descriptor, path, *file, error))
        return descriptor;
    file_unmap(file);
    close(descriptor);
    return -1;
}

uint64_t file_version(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    uint64_t state[] = {status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return XXH3_64bits(state, sizeof state) | 1;
}

bool file_check_version(const char *path, uint64_t version, myr_error *error)
{
    return file_version(path) == version || fail_changed(path, error);
}

double allowance_limit(double stored)
{
    return BASE_ALLOWANCE_MIB * MIB + MAX_UNPACKING_RATIO * stored;
}

bool allowance_take(allowance *account, double size, myr_error *error)
{
    account->unpacked += size;
    return account->unpacked <= allowance_limit(account->stored) ||
           FAIL(error, MYR_ERROR_LIMIT,
                "it would unpack to %.0f MiB, and the limit is %d MiB plus %d times its size of %.0f bytes",
                account->unpacked / MIB, BASE_ALLOWANCE_MIB, MAX_UNPACKING_RATIO, account->stored);
}
