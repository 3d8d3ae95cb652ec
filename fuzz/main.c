// libFuzzer's entry points. They take no context, so this file has the only global state.
#include "base/memory.h"
#include "targets.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const fuzz_target *chosen;

// libFuzzer passes over options with two dashes. Its own paths must be absolute, as the folder changes.
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *name = "", *folder = NULL;
    for (int i = 1; i < *argc; i++) {
        const char *argument = (*argv)[i];
        name = strncmp(argument, "--target=", 9) == 0 ? argument + 9 : name;
        folder = strncmp(argument, "--in=", 5) == 0 ? argument + 5 : folder;
    }
    for (chosen = fuzz_targets; chosen->name && strcmp(chosen->name, name) != 0;)
        chosen++;
    if (!chosen->name || !folder) {
        fputs("usage: myriad-fuzz --target=NAME --in=EMPTY_FOLDER [libFuzzer's arguments]\n", stderr);
        exit(2);
    }
    fuzz_enter(folder);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    myr_error error;
    fuzz_run(chosen, (bytes){data, size}, &error);
    return 0;
}

// The linker sends the parsers' files through these. A path that an input makes up then opens nothing outside the
// folder, and reading past a file's end is caught although its last page is mapped whole.
typedef int file_opener(const char *path, bytes *file, myr_error *error);

static int open_guarded(file_opener *real, const char *path, bytes *file, myr_error *error)
{
    bool is_inside = path[0] != '/' && !strstr(path, "..");
    int descriptor = real(is_inside ? path : "", file, error);
    if (descriptor >= 0)
        ASAN_POISON_MEMORY_REGION(file->data + file->size, -file->size % (size_t)getpagesize());
    return descriptor;
}

#define GUARD(name)                                                                                                    \
    file_opener __real_##name, __wrap_##name;                                                                          \
    int __wrap_##name(const char *path, bytes *file, myr_error *error)                                                 \
    {                                                                                                                  \
        return open_guarded(__real_##name, path, file, error);                                                         \
    }

GUARD(file_map_open)  // NOLINT(bugprone-reserved-identifier)
GUARD(file_read_open) // NOLINT(bugprone-reserved-identifier)

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static bool is_in_number(uint8_t character)
{
    return (character >= '0' && character <= '9') || character == '.' || character == '-';
}

// Most changes to the bytes of a text only break its syntax, so one in three swaps a number for one at some limit.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char *const numbers[] = {
        "0",     "1",     "2",     "3",        "4",          "7",          "-1",         "0.5",
        "0.001", "1e-9",  "1e-45", "64",       "255",        "1000",       "65535",      "1e6",
        "1e9",   "1e12",  "-1e12", "3e38",     "1e308",      "4194304",    "2147483647", "4294967295",
        "65536", "16384", "-3e38", "67108864", "2147483648", "4294967296", "1400000000", "18446744073709551615"};
    const char *number = numbers[seed / 3 % COUNT_OF(numbers)];
    size_t start = size ? seed / 3 / COUNT_OF(numbers) % size : 0, length = strlen(number);
    while (start < size && !is_in_number(data[start]))
        start++;
    size_t end = start;
    while (end < size && is_in_number(data[end]))
        end++;
    while (start > 0 && is_in_number(data[start - 1]))
        start--;
    if (seed % 3 != 0 || chosen->run == fuzz_pack || start == end || size - (end - start) + length > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, number, length); // NOLINT(bugprone-not-null-terminated-result)
    return size - (end - start) + length;
}
