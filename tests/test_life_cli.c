// `myriad life`, and video, as a user runs them.
#include "base/memory.h"
#include "myriad/life.h"
#include "support/program.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TINY "life", "--count", "300", "--size", "65x37"

static myr_life_rules rules;

static int enter_scratch_folder(void **state)
{
    (void)state;
    return chdir(scratch_path("."));
}

static bool same_files(const char *left, const char *right)
{
    myr_error error;
    bytes a, b;
    assert_ok(file_map(left, &a, &error) && file_map(right, &b, &error));
    bool same = a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
    file_unmap(&a);
    file_unmap(&b);
    return same;
}

static void a_count_grows_the_world_unless_the_rules_size_it(void **state)
{
    (void)state;
    myr_error error;
    outcome result = RUN(0, "life", "--count", "1048576", "--seed", "7", "--save-rules", "grown.json", "--print-link");
    assert_contains(result.out, "width=4096&height=2304&seed=7\n");
    RUN(0, "life", "grown.json", "--count", "10", "--law", "tent", "--save-rules", "kept.json");
    assert_ok(myr_life_read_rules("kept.json", &rules, &error));
    assert_true(rules.particle_count == 10 && rules.size[0] == 4096 && rules.law == MYR_LIFE_LAW_TENT);
    RUN(0, "life", "https://example.org/?speciesCount=3&width=100", "--count", "10", "--save-rules", "link.json");
    assert_ok(myr_life_read_rules("link.json", &rules, &error));
    assert_true(rules.species_count == 3 && rules.size[0] == 100 && rules.size[1] == 576);
}

static void two_particles_move_as_the_formula_says(void **state)
{
    (void)state;
    scratch_text("pair.json",
                 "{\"particleCount\": 9, \"simulationSize\": [64, 64], \"friction\": \"0\", \"species\": [{"
                 "\"color\": [1, 1, 1, 1], \"forces\": [{\"strength\": 40, \"radius\": 16, "
                 "\"collisionStrength\": 0, \"collisionRadius\": 0}]}]}");
    scratch_text("pair.csv", "x,y,vx,vy,species\n8,1,0,2,0\n0,1,0,0,0\n");
    RUN(0, "life", "pair.json", "--load-state", "pair.csv", "--steps", "1", "--dt", "0.5", "--save-state", "pair.csv");
    char text[256];
    read_text("pair.csv", text, sizeof text);
    assert_string_equal(text, "x,y,vx,vy,species\n3,2,-10,2,0\n5,1,10,0,0\n");
}

static void a_resumed_run_and_a_resumed_sequence_match_whole_ones(void **state)
{
    (void)state;
#define ANNEALED TINY, "--3d", "--anneal", "1", "--final-friction", "50"
    RUN(0, ANNEALED, "--steps", "2", "--frames", "3,0,2", "--fps", "30", "-o", "f##.png", "--save-state", "six.life");
    RUN(0, "life", "--load-state", "six.life", "--steps", "2", "--size", "65x37", "-o", "eight.png", "--stats",
        "s.json");
    assert_true(same_files("f03.png", "eight.png"));
    assert_false(same_files("f03.png", "f02.png"));
    char text[4096];
    read_text("s.json", text, sizeof text);
    assert_contains(text, "\"forces\"");
    scratch_text("f00.png", "kept");
    RUN(0, ANNEALED, "--steps", "9", "-o", "f##.png", "--skip-existing");
    assert_true(same_files("f08.png", "eight.png") && !exists("f09.png"));
    read_text("f00.png", text, sizeof text);
    assert_string_equal(text, "kept");
}

static void exploring_ranks_seeds_and_links_them(void **state)
{
    (void)state;
    myr_error error;
    outcome result =
        RUN(0, TINY, "--explore", "3", "--seed", "5", "--steps", "30", "-o", "a <b>.png", "--save-rules", "best.json");
    char page[4096];
    read_text("a <b>.png.html", page, sizeof page);
    assert_contains(page, "src=\"a%20%3Cb%3E.png\"");
    double last_score = 1;
    uint32_t seeds = 0;
    char *row = strchr(result.out, '\n');
    for (unsigned long rank = 1; rank <= 3; rank++) {
        assert_int_equal(strtoul(row, &row, 10), rank);
        unsigned long seed = strtoul(row, &row, 10);
        double score = strtod(row, &row);
        assert_true(score <= last_score);
        last_score = score;
        seeds |= 1U << seed;
        char *link = strstr(row, "https://");
        row = strchr(link, '\n');
        *row++ = '\0';
        assert_contains(page, link);
        assert_ok(rank == 1 ? myr_life_read_rules("best.json", &rules, &error)
                            : myr_life_parse_link(link, &rules, &error));
        assert_int_equal(rules.seed, seed);
    }
    assert_int_equal(seeds, 7 << 5);
}

static void faults_are_named_and_write_nothing(void **state)
{
    (void)state;
    scratch_text("far.csv", "x,y,vx,vy,species\n0,0,0,0,0\n9000,0,0,0,0\n");
    const struct {
        int code;
        const char *message, *arguments[9];
    } cases[] = {
#define LIFE "myriad", "life", "-o", "no.png"
        {2, "--turntable needs -o", {"myriad", "life", "--turntable", "2"}},
        {2, "--count", {LIFE, "--count", "99999999999"}},
        {2, "WIDTHxHEIGHT", {LIFE, "--world", "10x"}},
        {2, "--anneal needs", {LIFE, "--anneal", "2"}},
        {2, "--count differs", {LIFE, "--load-state", "far.csv", "--count", "3"}},
        {2, "same name", {LIFE, "--save-state", "no.png"}},
        {1, "far.csv: particle 2 of 2: x is 9000", {LIFE, "--load-state", "far.csv"}},
        {1, "particleCount", {LIFE, "?particleCount=-1"}},
        {2, "far.csv: this is a state, not rules: give it with --load-state", {LIFE, "far.csv"}},
        {1, "missing.json", {LIFE, "missing.json"}},
        {1, "folder nowhere", {LIFE, "--save-state", "nowhere/state.csv"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        outcome result = run_program(cases[i].code, cases[i].arguments);
        assert_contains(result.err, cases[i].message);
        assert_false(exists("no.png"));
    }
}

static void a_missing_or_failing_encoder_is_reported_and_keeps_the_old_file(void **state)
{
    (void)state;
    char text[16];
    setenv("MYRIAD_FFMPEG", scratch_path("ffmpeg"), 1);
    scratch_text("old.mp4", "old");
    outcome missing = RUN(1, TINY, "-o", "old.mp4");
    chmod(scratch_text("ffmpeg", "#!/bin/sh\necho half; echo no such codec >&2; exit 1\n"), 0700);
    outcome failing = RUN(1, TINY, "-o", "old.mp4", "--steps", "60");
    unsetenv("MYRIAD_FFMPEG");
    assert_contains(missing.err, "old.mp4: video needs ffmpeg");
    assert_contains(failing.err, "old.mp4: ffmpeg failed: no such codec");
    read_text("old.mp4", text, sizeof text);
    assert_string_equal(text, "old");
}

static void a_full_temporary_folder_is_named_and_keeps_the_old_file(void **state)
{
    (void)state;
    // The real encoder meets a full device, then a cap on a file's size. The last hides its failure, as old ones do.
    static const char *const cases[][2] = {
        {"exec ffmpeg \"$@\" >/dev/full", "No space left on device"},
        {"ulimit -c 0; ulimit -f 1; exec ffmpeg \"$@\"", "File too large"},
        {"cat >/dev/null; echo half; echo 'Error writing trailer: Disk quota exceeded' >&2", "Disk quota exceeded"},
    };
    char text[128];
    assert_int_equal(mkdir("small", 0700), 0);
    setenv("TMPDIR", "small", 1);
    setenv("MYRIAD_FFMPEG", scratch_path("cramped"), 1);
    scratch_text("old.mp4", "old");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(text, sizeof text, "#!/bin/sh\n%s\n", cases[i][0]);
        chmod(scratch_text("cramped", text), 0700);
        snprintf(text, sizeof text, "old.mp4: ffmpeg cannot write in the temporary folder small: %s", cases[i][1]);
        assert_contains(RUN(1, TINY, "-o", "old.mp4", "--frames", "0-1").err, text);
    }
    assert_int_equal(rmdir("small"), 0);
    assert_contains(RUN(1, TINY, "-o", "old.mp4").err, "old.mp4: cannot write in the temporary folder small: No such");
    unsetenv("MYRIAD_FFMPEG");
    unsetenv("TMPDIR");
    read_text("old.mp4", text, sizeof text);
    assert_string_equal(text, "old");
}

// Of each channel, over the 65x37 pixels inside any padding.
static void mean_color(const uint8_t *pixels, size_t width, double mean[3])
{
    for (size_t y = 0; y < 37; y++)
        for (size_t x = 0; x < 65; x++)
            for (size_t channel = 0; channel < 3; channel++)
                mean[channel] += pixels[(y * width + x) * 4 + channel] / (65.0 * 37);
}

// Returns the number of frames. `mean` is that of the last.
static int decode_video(const char *name, size_t width, size_t height, double mean[3])
{
    assert_int_equal(rename(name, "video"), 0);
    // NOLINTNEXTLINE(bugprone-command-processor): the text is fixed
    FILE *decoder = popen("ffmpeg -v error -i video -f rawvideo -pix_fmt rgba -", "r");
    if (!decoder)
        fail_test(__FILE__, __LINE__, "cannot start ffmpeg");
    uint8_t pixels[66 * 38 * 4] = {0};
    int frames = 0;
    while (fread(pixels, width * 4, height, decoder) == height)
        frames++;
    assert_int_equal(pclose(decoder), 0);
    mean_color(pixels, width, mean);
    return frames;
}

static void videos_have_the_frames_and_the_colours_whatever_their_names(void **state)
{
    (void)state;
    myr_error error;
    myr_image still;
    double expected[3] = {0};
    RUN(0, TINY, "--species", "1", "--frames", "4", "--fps", "20", "-o", "still.png");
    assert_ok(myr_image_read("still.png", &still, &error));
    mean_color(still.pixels, still.width, expected);
    myr_image_free(&still);
    const char *const names[] = {"-y:a b%d.MP4", "pipe:1.webm", "$(x).gif"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double mean[3] = {0};
        RUN(0, TINY, "--species", "1", "--steps", "15", "--fps", "20", "-o", names[i]);
        assert_int_equal(decode_video(names[i], i == 2 ? 65 : 66, i == 2 ? 37 : 38, mean), 5);
        for (int channel = 0; channel < 3; channel++)
            assert_double_equal(mean[channel], expected[channel], 4);
    }
    scratch_text("triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    RUN(0, "render", "triangle.obj", "--size", "66x38", "--samples=1", "--turntable", "1", "--fps", "3", "-o",
        "turn.mkv");
    assert_int_equal(decode_video("turn.mkv", 66, 38, (double[3]){0}), 3);
}

// The decoder repeats a frame that is held for longer than the others.
static void a_gif_of_a_high_rate_plays_evenly(void **state)
{
    (void)state;
    RUN(0, TINY, "--steps", "6", "--fps", "60", "-o", "quick.gif");
    assert_int_equal(decode_video("quick.gif", 65, 37, (double[3]){0}), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_grows_the_world_unless_the_rules_size_it),
        cmocka_unit_test(two_particles_move_as_the_formula_says),
        cmocka_unit_test(a_resumed_run_and_a_resumed_sequence_match_whole_ones),
        cmocka_unit_test(exploring_ranks_seeds_and_links_them),
        cmocka_unit_test(faults_are_named_and_write_nothing),
        cmocka_unit_test(a_missing_or_failing_encoder_is_reported_and_keeps_the_old_file),
        cmocka_unit_test(a_full_temporary_folder_is_named_and_keeps_the_old_file),
        cmocka_unit_test(videos_have_the_frames_and_the_colours_whatever_their_names),
        cmocka_unit_test(a_gif_of_a_high_rate_plays_evenly),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
