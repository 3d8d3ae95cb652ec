// Whole commands of every kind, start-up and writing included, on a usual input and on ten times that.
#include "build_mesh.h"
#include "command.h"
#include "json_output.h"

#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_WORDS = 12, RUNS = 2 };

// The usual sizes. The CPU driver takes a tenth of each.
enum { TRIANGLES = 14000000, INSTANCES = 1000000, LAMPS = 6400, PARTICLES = 1600000, FRAMES = 240 };

// A word that starts with @ is a file in the scratch folder, one with & an example, and one with = a size.
typedef struct surveyed_command {
    const char *name, *words[MOST_WORDS];
    bool scales; // it is timed again on ten times the input
} surveyed_command;

static const surveyed_command commands[] = {
    {"info of a PLY", {"info", "@ring.ply"}, true},
    {"a PLY never seen", {"render", "@ring.ply", "-o", "@picture.png"}, true},
    {"build", {"build", "@ring.ply", "-o", "@ring.myr"}},
    {"its pack", {"render", "@ring.myr", "-o", "@picture.png"}},
    {"its pack, to OpenEXR", {"render", "@ring.myr", "-o", "@picture.exr"}},
    {"its pack, at 8K", {"render", "@ring.myr", "-o", "@picture.png", "--size", "7680x4320"}},
    {"its pack, with sky and lens", {"render", "@ring.myr", "-o", "@picture.png", "--sky=18", "--f-number=2"}},
    {"its turntable, to PNG files", {"render", "@ring.myr", "-o", "@###.png", "--turntable=4", "--frames", "=frames"}},
    {"instances", {"render", "@instances.json", "-o", "@picture.png"}, true},
    {"lamps", {"render", "@lamps.json", "-o", "@picture.png"}, true},
    {"sprites", {"render", "@sprites.json", "-o", "@picture.png"}, true},
    {"the fire", {"render", "&fire.json", "-o", "@picture.png"}},
    {"the valley", {"render", "&valley.json", "-o", "@picture.png"}},
    {"life, 10 steps to a picture", {"life", "--count", "=particles", "--steps=10", "-o", "@picture.png"}, true},
    {"life, a step to CSV", {"life", "--count", "=particles", "--steps=1", "--save-state", "@state.csv"}, true},
};

typedef struct survey {
    bench_run *run;
    scratch_folder folder;
    double scale; // of the usual sizes
    char examples[PATH_MAX / 2], frames[32], particles[32];
} survey;

// Takes over `scene`, and adds its version.
static bool write_scene(const survey *work, const char *name, json_t *scene, myr_error *error)
{
    char path[PATH_MAX];
    json_object_set_new(scene, "version", json_integer(1));
    return write_json(scene, scratch_name(&work->folder, name, path), error);
}

static bool write_inputs(survey *work, myr_error *error)
{
    char path[PATH_MAX];
    double scale = work->scale;
    int rows = (int)(INSTANCES * scale / 1000), lamp_side = (int)sqrt(LAMPS * scale);
    snprintf(work->frames, sizeof work->frames, "0-%.0f", FRAMES * scale - 1);
    snprintf(work->particles, sizeof work->particles, "%.0f", PARTICLES * scale);
    return ring_write(ring_of((uint32_t)(TRIANGLES * scale)), false, scratch_name(&work->folder, "ring.ply", path),
                      error) &&
           write_scene(work, "instances.json",
                       json_pack("{s{s{ss}} s[{ss s[iii] si}]}", "models", "rock", "generate", "rock", "grids", "model",
                                 "rock", "count", 100, 10, rows, "spacing", 2),
                       error) &&
           write_scene(work, "lamps.json",
                       json_pack("{s{s{ss si}} s[{ss}] s[{s[iii] s[iii] si si}]}", "models", "floor", "generate",
                                 "plane", "size", 2 * lamp_side, "instances", "model", "floor", "lamps", "position", 0,
                                 1, 0, "count", lamp_side, 1, lamp_side, "spacing", 2, "range", 6),
                       error) &&
           write_scene(work, "sprites.json",
                       json_pack("{s[{si ss sf sf}]}", "particles", "count", (int)(PARTICLES * scale), "shape",
                                 "sphere", "size", 0.002, "alpha", 0.05),
                       error);
}

static const char *expand(const survey *work, const char *word, char path[PATH_MAX])
{
    if (word[0] == '&')
        snprintf(path, PATH_MAX, "%s/%s", work->examples, word + 1);
    if (word[0] == '=')
        return strcmp(word, "=frames") == 0 ? work->frames : work->particles;
    return word[0] == '@' ? scratch_name(&work->folder, word + 1, path) : word[0] == '&' ? path : word;
}

// The first run also compiles shaders and generates models.
static bool time_runs(const survey *work, const surveyed_command *command, bool is_tenfold, myr_error *error)
{
    char paths[MOST_WORDS][PATH_MAX], model[PATH_MAX], name[128];
    const char *arguments[MOST_WORDS + 4] = {THIS_PROGRAM}, *device = work->run->device_choice.name;
    int count = 0;
    for (; command->words[count]; count++)
        arguments[count + 1] = expand(work, command->words[count], paths[count]);
    if (device && count > 0 && (strcmp(arguments[1], "render") == 0 || strcmp(arguments[1], "life") == 0)) {
        arguments[count + 1] = "--device";
        arguments[count + 2] = device;
    }
    command_cost costs[RUNS];
    for (int i = 0; i < RUNS; i++) {
        utimensat(AT_FDCWD, scratch_name(&work->folder, "ring.ply", model), NULL, 0); // so it has not been seen
        if (!time_command(&work->folder, arguments, &costs[i], error))
            return false;
    }
    snprintf(name, sizeof name, "%s%s", command->name, is_tenfold ? ", ten times the size" : "");
    bench_report(work->run, name,
                 json_pack("{sf sf sf}", "first_s", costs[0].seconds, "again_s", costs[1].seconds, "peak_mib",
                           costs[1].peak_mib));
    return true;
}

bool bench_commands(bench_run *run, myr_error *error)
{
    if (!run->named && !run->full_size) {
        bench_report(run, "all", json_pack("{ss}", "skipped", "needs 5 GB of disk; name it, or add --full-size"));
        return true;
    }
    survey work = {.run = run};
    char scene[sizeof work.examples];
    snprintf(scene, sizeof scene, "%s", run->scene_path);
    snprintf(work.examples, sizeof work.examples, "%s", dirname(scene));
    if (!bench_device(run, error) || !scratch_create(run, &work.folder, error))
        return false;
    bool ok = true;
    for (int is_tenfold = 0; is_tenfold < 2 && ok; is_tenfold++) {
        work.scale = (bench_is_full_size(run) ? 1 : 0.1) * (is_tenfold ? 10 : 1);
        ok = write_inputs(&work, error);
        for (size_t i = 0; i < sizeof commands / sizeof *commands && ok; i++)
            ok = (is_tenfold && !commands[i].scales) || time_runs(&work, &commands[i], is_tenfold, error);
    }
    scratch_remove(&work.folder);
    return ok;
}
