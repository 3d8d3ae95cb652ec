// The parsers under test. libFuzzer runs them, and the test suite replays what it found.
#pragma once

#include "base/file.h"
#include "myriad/scene.h"

// False with an error for input that is refused. It aborts if a result breaks a promise of its parser. `path` is in the
// current folder, and holds `input` unless the target is `in_memory`.
typedef bool fuzz_function(const char *path, bytes input, myr_error *error);

typedef struct fuzz_target {
    const char *name; // also of its folder of seeds and of findings, and of its dictionary
    fuzz_function *run;
    const char *path;
    bool in_memory;
    const char *second_path; // gets what follows SECOND_FILE_MARK in an input
} fuzz_target;

#define SECOND_FILE_MARK "\n=== second file ===\n"

// Ends with one that has no name.
extern const fuzz_target fuzz_targets[];

// Moves to an empty folder, and links fuzz/seeds into it so that inputs can name those files.
void fuzz_enter(const char *folder);

bool fuzz_run(const fuzz_target *target, bytes input, myr_error *error);

// One thread, and no cache.
extern const myr_load_desc fuzz_load_desc;

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_abort(const char *file, int line, const char *condition);

// A copy with a terminator, for the caller to free.
char *fuzz_text(bytes input);

void fuzz_save(const char *path, bytes contents);

fuzz_function fuzz_model, fuzz_hdr, fuzz_image, fuzz_cube, fuzz_pack, fuzz_scene, fuzz_life_rules, fuzz_life_link,
    fuzz_life_csv, fuzz_life_state, fuzz_options;
