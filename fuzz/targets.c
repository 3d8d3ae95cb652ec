#include "targets.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

const fuzz_target fuzz_targets[] = {
    {"gltf", fuzz_model, "input.gltf", true, "second.bin"},
    {"ply", fuzz_model, "input.ply", true},
    {"stl", fuzz_model, "input.stl", true},
    {"obj", fuzz_model, "input.obj", true, "second.mtl"},
    {"hdr", fuzz_hdr, "input.hdr"},
    {"image", fuzz_image, "", true},
    {"cube", fuzz_cube, "input.cube"},
    {"pack", fuzz_pack, "input.myr", true},
    {"scene", fuzz_scene, "input.json", false, "second.json"},
    {"life_rules", fuzz_life_rules, "input.json", true},
    {"life_link", fuzz_life_link, "the link", true},
    {"life_csv", fuzz_life_csv, "input.csv", true},
    {"life_state", fuzz_life_state, "input.state", true},
    {"options", fuzz_options, "", true},
    {0},
};

const myr_load_desc fuzz_load_desc = {.threads = 1, .cache_dir = ".", .no_cache = true, .build_memory_mib = 1024};

void fuzz_abort(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
    abort();
}

void fuzz_enter(const char *folder)
{
    REQUIRE(chdir(folder) == 0 && symlink(MYRIAD_SOURCE_DIR "/fuzz/seeds", "seeds") == 0);
}

char *fuzz_text(bytes input)
{
    char *text = strndup((const char *)input.data, input.size);
    REQUIRE(text);
    return text;
}

void fuzz_save(const char *path, bytes contents)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(descriptor >= 0 && write(descriptor, contents.data, contents.size) == (ssize_t)contents.size);
    close(descriptor);
}

bool fuzz_run(const fuzz_target *target, bytes input, myr_error *error)
{
    if (target->second_path) {
        const uint8_t *end = input.data + input.size;
        const uint8_t *mark = memmem(input.data, input.size, SECOND_FILE_MARK, strlen(SECOND_FILE_MARK));
        const uint8_t *second = mark ? mark + strlen(SECOND_FILE_MARK) : end;
        fuzz_save(target->second_path, (bytes){second, end - second});
        input.size = (mark ? mark : end) - input.data;
    }
    if (!target->in_memory)
        fuzz_save(target->path, input);
    *error = (myr_error){0};
    if (target->run(target->path, input, error))
        return true;
    REQUIRE(error->status != MYR_OK && error->message[0]);
    return false;
}
