// Whole commands of every kind, start-up and writing included, on a usual input and on ten times that.
#include "survey_inputs.h"
#include "video.h"

#include <fcntl.h>
#include <libgen.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WORDS = 12, CPU_FRAMES = 8 };

enum {
    TENFOLD = 1,     // it is timed again on ten times the input
    UNSEEN = 2,      // its input is new to both runs
    THEN_CACHED = 4, // two more runs follow: one that builds the input's pack, and one that finds it
    NEEDS_DATA = 8,
    NEEDS_FFMPEG = 16,
};

// Words are scaled as survey_scale_text says. One that starts with < is an input, with > an output, and with & an
// example. *N is a range of that many frames. A row with no command goes through the C API.
typedef struct survey_row {
    const char *name, *command;
    unsigned traits;
} survey_row;

static const survey_row rows[] = {
    {"info of a PLY", "info <ring.ply", TENFOLD | UNSEEN},
    {"a PLY never seen", "render <ring.ply -o >0001.png", TENFOLD | UNSEEN},
    {"build", "build <ring.ply -o >ring.myr", UNSEEN},
    {"a pack", "render <ring.myr -o >0001.png"},
    {"a pack through the C API"},
    {"a pack to OpenEXR", "render <ring.myr -o >0001.exr"},
    {"a pack at 8K", "render <ring.myr -o >0001.png --size 7680x4320"},
    {"a pack with sky and lens", "render <ring.myr -o >0001.png --sky 18 --f-number 2"},
    {"a turntable to PNG files", "render <ring.myr -o >####.png --turntable 4 --frames *240"},
    {"a turntable to OpenEXR files", "render <ring.myr -o >####.exr --turntable 4 --frames *240"},
    {"a turntable to video", "render <ring.myr -o >video.mp4 --turntable 4 --frames *240", NEEDS_FFMPEG},
    {"distinct parts", "render <parts.glb -o >0001.png", TENFOLD | UNSEEN | THEN_CACHED},
    {"a point cloud", "render <points.ply -o >0001.png", TENFOLD},
    {"a large texture", "render <poster.obj -o >0001.png", TENFOLD},
    {"instances", "render <instances.json -o >0001.png", TENFOLD},
    {"lamps", "render <lamps.json -o >0001.png", TENFOLD},
    {"sprites", "render <sprites.json -o >0001.png", TENFOLD},
    {"decals", "render <decals.json -o >0001.png", TENFOLD},
    {"glass", "render <glass.json -o >0001.png", TENFOLD},
    {"reflection probes", "render <probes.json -o >0001.png"},
    {"an irradiance volume", "render <volume.json -o >0001.png"},
    {"skins with their own poses", "render <skins.json -o >####.png --frames *240", TENFOLD | NEEDS_DATA},
    {"baked skins", "render <crowd.json -o >####.png --frames *240", TENFOLD | NEEDS_DATA},
    {"the fire", "render &fire.json -o >0001.png"},
    {"the valley", "render &valley.json -o >0001.png"},
    {"the valley to PNG files", "render &valley.json -o >####.png --frames *1200"},
    {"life to a picture", "life --count ~1600000 --steps 10 -o >0001.png", TENFOLD},
    {"life to CSV", "life --count ~1600000 --steps 1 --save-state >state.csv", TENFOLD},
    {"life explored", "life --explore ~36 --steps ~600 -o >0001.png"},
};

typedef struct survey {
    bench_run *run;
    survey_inputs inputs;
    char examples[PATH_MAX / 2];
} survey;

typedef struct expanded_command {
    char words[MOST_WORDS][PATH_MAX];
    const char *arguments[MOST_WORDS + 4];
} expanded_command;

static bool expand_word(const survey *work, const char *word, char result[PATH_MAX], myr_error *error)
{
    if (word[0] == '<' || word[0] == '>')
        scratch_name(&work->inputs.folder, word + 1, result);
    else if (word[0] == '&')
        snprintf(result, PATH_MAX, "%s/%s", work->examples, word + 1);
    else if (word[0] == '*')
        snprintf(result, PATH_MAX, "0-%ld",
                 (bench_is_full_size(work->run) ? strtol(word + 1, NULL, 10) : CPU_FRAMES) - 1);
    else
        survey_scale_text(&work->inputs, word, result, PATH_MAX);
    return word[0] != '<' || survey_provide(&work->inputs, word + 1, error);
}

static bool expand(const survey *work, const survey_row *row, expanded_command *command, myr_error *error)
{
    char text[256], *rest = text;
    snprintf(text, sizeof text, "%s", row->command);
    const char **argument = command->arguments, *device = work->run->device_choice.name;
    *argument++ = THIS_PROGRAM;
    for (int i = 0; rest && i < MOST_WORDS; i++) {
        if (!expand_word(work, strsep(&rest, " "), command->words[i], error))
            return false;
        *argument++ = command->words[i];
    }
    if (device && (strcmp(text, "render") == 0 || strcmp(text, "life") == 0)) {
        *argument++ = "--device";
        *argument++ = device;
    }
    *argument = NULL;
    return true;
}

// The first run also compiles shaders, generates models and, unless the input stays unseen, builds its pack.
static bool time_runs(const survey *work, const survey_row *row, json_t *figures, myr_error *error)
{
    static const char *const keys[] = {"first_s", "again_s", "building_s", "cached_s"};
    expanded_command command;
    command_cost costs[4];
    if (!expand(work, row, &command, error))
        return false;
    // A small model's first run has built its pack already.
    bool builds_later = row->traits & THEN_CACHED && work->inputs.scale >= 1;
    for (int i = 0; i < (builds_later ? 4 : 2); i++) {
        if (row->traits & UNSEEN && i < 2)
            utimensat(AT_FDCWD, command.words[1], NULL, 0);
        if (!time_command(&work->inputs.folder, command.arguments, &costs[i], error))
            return false;
        json_object_set_new(figures, keys[i], json_real(costs[i].seconds));
    }
    json_object_update_new(figures,
                           json_pack("{sf sf}", "again_cpu_s", costs[1].cpu_seconds, "peak_mib", costs[1].peak_mib));
    return true;
}

// What examples/picture.c does, at 1080p, and then one more picture from the same renderer.
static bool time_pictures(const survey *work, double seconds[2], myr_error *error)
{
    char pack[PATH_MAX], picture[PATH_MAX];
    scratch_name(&work->inputs.folder, "0001.png", picture);
    double start = now_seconds();
    myr_scene *scene = myr_scene_open(scratch_name(&work->inputs.folder, "ring.myr", pack), NULL, error);
    myr_device *device =
        scene ? myr_device_create(&(myr_device_desc){.name = work->run->device_choice.name}, error) : NULL;
    myr_renderer *renderer = device ? myr_renderer_create(device, scene, NULL, error) : NULL;
    bool ok = renderer != NULL;
    for (int i = 0; i < 2 && ok; i++) {
        myr_image image = {0};
        myr_frame_desc frame = myr_scene_frame(scene, 1920, 1080);
        ok = myr_render(renderer, &frame, &image, error) && myr_image_write(&image, picture, error);
        myr_image_free(&image);
        seconds[i] = now_seconds() - start;
        start += seconds[i];
    }
    myr_renderer_destroy(renderer);
    myr_device_destroy(device);
    myr_scene_destroy(scene);
    return ok;
}

static bool time_library(const survey *work, json_t *figures, myr_error *error)
{
    double first[2], again[2];
    if (!survey_provide(&work->inputs, "ring.myr", error) || !time_pictures(work, first, error) ||
        !time_pictures(work, again, error))
        return false;
    json_object_update_new(
        figures, json_pack("{sf sf sf}", "first_s", first[0], "again_s", again[0], "next_picture_s", again[1]));
    return true;
}

// Not every command leaves a picture.
static void keep_picture(const survey *work, const char *name)
{
    char from[PATH_MAX], to[PATH_MAX];
    snprintf(to, sizeof to, "%s/bench-commands-%s.png", work->run->picture_folder, name);
    for (char *space = to + strlen(work->run->picture_folder); (space = strchr(space, ' '));)
        *space = '-';
    rename(scratch_name(&work->inputs.folder, "0001.png", from), to);
}

static const char *reason_to_skip(const survey *work, const survey_row *row)
{
    if (row->command && strchr(row->command, '&') && access(work->run->scene_path, R_OK) != 0)
        return "the examples are not here; give --scene with the path of valley.json";
    if (row->traits & NEEDS_DATA && !bench_data_folder())
        return "MYRIAD_TEST_DATA is unset";
    return row->traits & NEEDS_FFMPEG && !can_run(video_encoder()) ? "ffmpeg is missing; name one in MYRIAD_FFMPEG"
                                                                   : NULL;
}

static bool time_row(const survey *work, const survey_row *row, const char *name, myr_error *error)
{
    const char *skipped = reason_to_skip(work, row);
    json_t *figures = json_pack("{ss*}", "skipped", skipped);
    if (!skipped && !(row->command ? time_runs(work, row, figures, error) : time_library(work, figures, error))) {
        json_decref(figures);
        myr_error cause = *error;
        return FAIL(error, cause.status, "%s: %s", name, cause.message);
    }
    keep_picture(work, name);
    bench_report(work->run, name, figures);
    return true;
}

static bool time_rows(survey *work, const regex_t *wanted, myr_error *error)
{
    bool matched = false;
    for (int is_tenfold = 0; is_tenfold < 2; is_tenfold++) {
        survey_rescale(&work->inputs, (bench_is_full_size(work->run) ? 1 : 0.1) * (is_tenfold ? 10 : 1));
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
            char name[128];
            snprintf(name, sizeof name, "%s %s", rows[i].name, is_tenfold ? "x10" : "x1");
            if ((is_tenfold && !(rows[i].traits & TENFOLD)) || regexec(wanted, name, 0, NULL, 0) != 0)
                continue;
            matched = true;
            if (!time_row(work, &rows[i], name, error))
                return false;
        }
    }
    return matched || FAIL(error, MYR_ERROR_ARGUMENT, "--rows %s: no row matches", work->run->row_pattern);
}

bool bench_commands(bench_run *run, myr_error *error)
{
    if (!run->named && !run->full_size) {
        bench_report(run, "all", json_pack("{ss}", "skipped", "needs 15 GB of disk; name it, or add --full-size"));
        return true;
    }
    regex_t wanted;
    if (regcomp(&wanted, run->row_pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "--rows %s: not a regular expression", run->row_pattern);
    survey work = {.run = run};
    char scene[sizeof work.examples];
    snprintf(scene, sizeof scene, "%s", run->scene_path);
    snprintf(work.examples, sizeof work.examples, "%s", dirname(scene));
    bool ok = bench_device(run, error) && scratch_create(run, &work.inputs.folder, error);
    if (ok) {
        ok = time_rows(&work, &wanted, error);
        scratch_remove(&work.inputs.folder);
    }
    regfree(&wanted);
    return ok;
}
