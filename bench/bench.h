// `myriad bench`: each benchmark measures Myriad beside its baselines, through the public API.
#pragma once

#include "settings.h"

#include <jansson.h>
#include <limits.h>

int bench_command(int argc, char **argv);

typedef struct bench_run {
    const char *name; // of the benchmark in progress
    device_settings device_choice;
    myr_load_desc load;
    const char *picture_folder, *scene_path, *row_pattern;
    bool json, full_size;
    bool named;         // the user chose the benchmarks
    myr_device *device; // opened by bench_device
    json_t *rows;
} bench_run;

typedef bool benchmark(bench_run *run, myr_error *error);

benchmark bench_bunnies, bench_dragons, bench_flight, bench_frame, bench_valley;
benchmark bench_particles, bench_life, bench_life_gallery, bench_life_vast;
benchmark bench_build, bench_build_large, bench_pack_size, bench_first_picture, bench_commands;

myr_device *bench_device(bench_run *run, myr_error *error);

// Whether to do the full work. The CPU driver does a small version, unless asked.
bool bench_is_full_size(const bench_run *run);

// Of the public models; NULL if MYRIAD_TEST_DATA is unset.
const char *bench_data_folder(void);

// The path of a public model. False, with the benchmark reported as skipped, if MYRIAD_TEST_DATA is unset.
bool bench_data_path(bench_run *run, const char *name, char path[PATH_MAX]);

// Adds a row of results, and takes over `figures`: an object whose keys end in their units.
void bench_report(bench_run *run, const char *variant, json_t *figures);

// Writes PICTURE_FOLDER/bench-NAME.png.
bool bench_save_picture(const bench_run *run, const char *name, const myr_image *picture, myr_error *error);

// The value below which `share` of the samples lie. Sorts them.
double percentile(double *samples, size_t count, double share);
