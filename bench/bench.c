#include "bench.h"

#include "json_output.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    benchmark *run;
} benchmarks[] = {
    {"bunnies", bench_bunnies},
    {"dragons", bench_dragons},
    {"flight", bench_flight},
    {"frame", bench_frame},
    {"valley", bench_valley},
    {"particles", bench_particles},
    {"life", bench_life},
    {"life-gallery", bench_life_gallery},
    {"life-vast", bench_life_vast},
    {"build", bench_build},
    {"build-large", bench_build_large},
    {"pack-size", bench_pack_size},
    {"first-picture", bench_first_picture},
    {"commands", bench_commands},
};

enum { BENCHMARK_COUNT = sizeof benchmarks / sizeof benchmarks[0] };

static const option bench_options[] = {
    {"--json", NULL, "Print the results as JSON, with each pass's time", parse_switch,
     .offset = offsetof(bench_run, json)},
    {"--pictures", "FOLDER", "Where a picture of each scene goes (default: here)", parse_text,
     .offset = offsetof(bench_run, picture_folder)},
    {"--scene", "FILE",
     "The scene that `valley` follows, and beside which `commands` finds the examples (default: examples/valley.json)",
     parse_text, .offset = offsetof(bench_run, scene_path)},
    {"--rows", "PATTERN", "Time only the rows of `commands` whose names match this regular expression", parse_text,
     .offset = offsetof(bench_run, row_pattern)},
    {"--full-size", NULL, "Do the full work on the CPU driver too", parse_switch,
     .offset = offsetof(bench_run, full_size)},
    {0},
};

myr_device *bench_device(bench_run *run, myr_error *error)
{
    if (!run->device && (run->device = open_device(&run->device_choice, error)) && !run->json)
        printf("%s (%s)\n", myr_device_get_info(run->device)->name, myr_device_get_info(run->device)->driver);
    return run->device;
}

bool bench_is_full_size(const bench_run *run)
{
    return run->full_size || !myr_device_get_info(run->device)->is_cpu;
}

const char *bench_data_folder(void)
{
    const char *folder = getenv("MYRIAD_TEST_DATA");
    return folder && folder[0] ? folder : NULL;
}

bool bench_data_path(bench_run *run, const char *name, char path[PATH_MAX])
{
    const char *folder = bench_data_folder();
    if (!folder) {
        bench_report(run, "all", json_pack("{ss}", "skipped", "MYRIAD_TEST_DATA is unset"));
        return false;
    }
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return true;
}

static void print_row(const char *name, const char *variant, json_t *figures)
{
    printf("%s, %s\n ", name, variant);
    const char *key;
    json_t *value;
    json_object_foreach(figures, key, value)
    {
        if (json_is_real(value))
            printf(" %s %.4g", key, json_real_value(value));
        else if (json_is_integer(value))
            printf(" %s %lld", key, json_integer_value(value));
        else if (json_is_string(value))
            printf(" %s: %s", key, json_string_value(value));
    }
    putchar('\n');
    fflush(stdout);
}

void bench_report(bench_run *run, const char *variant, json_t *figures)
{
    if (!run->json)
        print_row(run->name, variant, figures);
    json_t *row = json_pack("{ss ss}", "benchmark", run->name, "variant", variant);
    json_object_update_new(row, figures);
    json_array_append_new(run->rows, row);
}

bool bench_save_picture(const bench_run *run, const char *name, const myr_image *picture, myr_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bench-%s.png", run->picture_folder, name);
    return myr_image_write(picture, path, error);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double percentile(double *samples, size_t count, double share)
{
    qsort(samples, count, sizeof *samples, ascending);
    return samples[lround(share * (double)(count - 1))];
}

// Marks the benchmarks that are named, or all. Returns a name that is unknown, or NULL.
static const char *select_benchmarks(const command_line *line, bool selected[BENCHMARK_COUNT])
{
    for (int i = 0; i < BENCHMARK_COUNT; i++)
        selected[i] = line->operand_count == 0;
    for (int operand = 0; operand < line->operand_count; operand++) {
        int i = 0;
        while (i < BENCHMARK_COUNT && strcmp(line->operands[operand], benchmarks[i].name) != 0)
            i++;
        if (i == BENCHMARK_COUNT)
            return line->operands[operand];
        selected[i] = true;
    }
    return NULL;
}

int bench_command(int argc, char **argv)
{
    const char *names[BENCHMARK_COUNT + 1] = {0};
    char summary[512] = "Runs benchmarks, each beside its baselines. The names are:";
    for (int i = 0; i < BENCHMARK_COUNT; i++) {
        names[i] = benchmarks[i].name;
        snprintf(summary + strlen(summary), sizeof summary - strlen(summary), " %s", names[i]);
    }
    progress_line progress = {0};
    bench_run run = {.picture_folder = ".",
                     .scene_path = "examples/valley.json",
                     .row_pattern = "",
                     .load.observer = console_observer(&progress)};
    command_line line = {
        .usage = "[NAME...]",
        .summary = summary,
        .max_operands = INT_MAX,
        .operand_names = names,
        .groups = {{bench_options, &run}, {device_options, &run.device_choice}, {load_options, &run.load}}};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    bool selected[BENCHMARK_COUNT];
    const char *unknown = select_benchmarks(&line, selected);
    if (unknown)
        return unknown_name(argv[0], "benchmark", unknown, names);

    myr_error error;
    bool ok = true;
    run.named = line.operand_count > 0;
    run.rows = json_array();
    for (int i = 0; i < BENCHMARK_COUNT && ok; i++) {
        run.name = benchmarks[i].name;
        ok = !selected[i] || benchmarks[i].run(&run, &error);
    }
    const char *device = run.device ? myr_device_get_info(run.device)->name : NULL;
    if (ok && run.json)
        ok = write_json(json_pack("{ss? sO}", "device", device, "results", run.rows), NULL, &error);
    json_decref(run.rows);
    myr_device_destroy(run.device);
    return ok ? EXIT_SUCCESS : report_failure(&error);
}
