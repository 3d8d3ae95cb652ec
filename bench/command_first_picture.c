// Whole commands, from a box and from a big PLY file to a 1080p PNG.
#include "build_mesh.h"
#include "command.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum { TRIANGLES = 14000000, RUNS = 3 };

static const char box[] =
    "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 6\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n"
    "4 0 1 3 2\n4 4 6 7 5\n4 0 4 5 1\n4 2 3 7 6\n4 0 2 6 4\n4 1 5 7 3\n";

typedef struct contest {
    bench_run *run;
    scratch_folder folder;
    char model[PATH_MAX], pack[PATH_MAX], picture[PATH_MAX];
    command_cost f3d; // zero without it
} contest;

static bool time_f3d(const contest *work, const char *input, command_cost *cost, myr_error *error)
{
    char output[PATH_MAX + 32];
    snprintf(output, sizeof output, "--output=%s/bench-first-picture-f3d.png", work->run->picture_folder);
    const char *const arguments[] = {"xvfb-run", "-a", "f3d", "--resolution=1920,1080", output, "--", input, NULL};
    return time_command(&work->folder, arguments, cost, error);
}

static bool time_myriad(const contest *work, const char *input, command_cost *cost, myr_error *error)
{
    const char *device = work->run->device_choice.name ? work->run->device_choice.name : "cpu";
    const char *const arguments[] = {THIS_PROGRAM, "render", "-o",  work->picture, "--device",
                                     device,       "--",     input, NULL};
    return time_command(&work->folder, arguments, cost, error);
}

// The quickest of a few runs. A new time on the file makes it one that has not been seen.
static bool time_best(const contest *work, bool is_f3d, const char *input, command_cost *best, myr_error *error)
{
    for (int i = 0; i < RUNS; i++) {
        command_cost cost;
        utimensat(AT_FDCWD, input, NULL, 0);
        if (!(is_f3d ? time_f3d : time_myriad)(work, input, &cost, error))
            return false;
        *best = i == 0 || cost.seconds < best->seconds ? cost : *best;
    }
    return true;
}

static bool report(const contest *work, const char *variant, command_cost cost)
{
    json_t *figures = json_pack("{sf sf}", "time_s", cost.seconds, "peak_mib", cost.peak_mib);
    if (work->f3d.seconds > 0)
        json_object_set_new(figures, "speed_vs_f3d", json_real(work->f3d.seconds / cost.seconds));
    bench_report(work->run, variant, figures);
    return true;
}

static bool time_peer(contest *work, const char *variant, myr_error *error)
{
    if (can_run("f3d") && can_run("xvfb-run"))
        return time_best(work, true, work->model, &work->f3d, error) && report(work, variant, work->f3d);
    bench_report(work->run, variant, json_pack("{ss}", "skipped", "f3d or xvfb-run is not on PATH"));
    return true;
}

// The first run of each kind compiles its shaders, and so is not the quickest.
static bool compete(contest *work, myr_error *error)
{
    command_cost cost;
    return myr_write_file(work->model, box, sizeof box - 1, error) && time_peer(work, "f3d, a box", error) &&
           time_best(work, false, work->model, &cost, error) && report(work, "a box", cost) &&
           ring_write(ring_of(TRIANGLES), false, work->model, error) && time_peer(work, "f3d", error) &&
           time_best(work, false, work->model, &cost, error) && report(work, "unseen", cost) &&
           myr_build_pack(work->model, work->pack, &work->run->load, error) &&
           time_best(work, false, work->pack, &cost, error) && report(work, "from a pack", cost);
}

bool bench_first_picture(bench_run *run, myr_error *error)
{
    contest work = {.run = run};
    if (!scratch_create(run, &work.folder, error))
        return false;
    scratch_name(&work.folder, "model.ply", work.model);
    scratch_name(&work.folder, "model.myr", work.pack);
    snprintf(work.picture, sizeof work.picture, "%s/bench-first-picture.png", run->picture_folder);
    bool ok = compete(&work, error);
    scratch_remove(&work.folder);
    return ok;
}
