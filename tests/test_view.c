// `myriad view`, in a real window. A saved view tells where the camera is.
#include "base/maths.h"
#include "support/desktop.h"
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 160, HEIGHT = 120, DISTANCE = 10 };

// A temporal picture and a still take different samples.
#define LIKE_A_STILL 1.5

#define SCENE(color, knot_position)                                                                                    \
    "{\"version\": 1, \"models\": {\"wall\": \"parts/wall.obj\", \"knot\": {\"generate\": \"knot\", "                  \
    "\"triangles\": 2000, \"size\": 2, \"color\": " color "}}, \"instances\": [{\"model\": \"wall\"}, "                \
    "{\"model\": \"knot\", \"position\": " knot_position "}], \"sun\": {\"cascades\": 0}, "                            \
    "\"camera\": {\"eye\": [0, 0, 10], \"target\": [0, 0, 0]}}"

static const char first_scene[] = SCENE("[0.8, 0.1, 0.1]", "[-1.5, 0, 1]");

static void write_scene(const char *text)
{
    mkdir("scenes", 0700);
    mkdir("scenes/parts", 0700);
    scratch_text("scenes/parts/wall.obj", "v 0 -2 -1\nv 3 -2 -1\nv 3 2 -1\nv 0 2 -1\nf 1 2 3 4\n");
    scratch_text("scenes/yard.json", text);
    scratch_text("scenes/stage.json", "\xef\xbb\xbf{\"version\": 1, \"extends\": \"yard.json\", \"time\": 2}");
}

static desktop *open_scene(void **state, const char *path)
{
    desktop *desk = *state;
    write_scene(first_scene);
    OPEN(desk, "view", path, "--size", "160x120", "--no-panel");
    desktop_await(desk, "frame ");
    return desk;
}

static void settle(desktop *desk)
{
    XDOTOOL("key", "Escape"); // a notice would cover the picture
    desktop_await(desk, "idle ");
}

// Returns the file's name.
static const char *save_view(desktop *desk)
{
    XDOTOOL("key", "ctrl+s");
    const char *name = desktop_await(desk, "Saved ");
    *strstr(desk->line, ". Render") = '\0';
    return name;
}

static myr_camera saved_camera(desktop *desk)
{
    myr_camera camera = {0};
    double *eye = camera.eye, *target = camera.target;
    json_t *document = json_load_file(save_view(desk), 0, NULL);
    assert_int_equal(json_unpack(document, "{s{s[FFF]s[FFF]s?F}}", "camera", "eye", eye, eye + 1, eye + 2, "target",
                                 target, target + 1, target + 2, "ortho_height", &camera.ortho_height),
                     0);
    json_decref(document);
    return camera;
}

static void assert_at(const double point[3], dvec3 expected, double tolerance)
{
    if (!(dvec3_length(dvec3_sub(dvec3_load(point), expected)) <= tolerance))
        fail_msg("(%g, %g, %g) is not (%g, %g, %g)", point[0], point[1], point[2], expected.x, expected.y, expected.z);
}

static void drag(const char *button, const char *across, const char *down)
{
    XDOTOOL("mousemove", "80", "60", "mousedown", button, "mousemove_relative", "--", across, down, "mouseup", button);
}

// What a pixel spans, that far from the eye.
static double pixel_size(double distance)
{
    return 2 * distance * tan(MYR_DEFAULT_FOV / 2.0 * RADIANS_PER_DEGREE) / HEIGHT;
}

static void orbit_zoom_and_pan(desktop *desk)
{
    // A drag of the picture's height is 200 degrees, and the scene follows the pointer.
    const double turn = 50 * RADIANS_PER_DEGREE, tilt = 25 * RADIANS_PER_DEGREE;
    const dvec3 side = {-sin(turn) * cos(tilt), sin(tilt), cos(turn) * cos(tilt)};
    drag("1", "30", "15");
    myr_camera camera = saved_camera(desk);
    assert_at(camera.eye, dvec3_scale(side, DISTANCE), 1e-9);
    assert_at(camera.target, (dvec3){0}, 0);

    XDOTOOL("click", "--repeat", "3", "--delay", "1", "4", "click", "5");
    assert_at(saved_camera(desk).eye, dvec3_scale(side, DISTANCE / (1.15 * 1.15)), 1e-9);

    XDOTOOL("key", "Return");
    assert_at(saved_camera(desk).eye, (dvec3){0, 0, DISTANCE}, 1e-9);
    drag("2", "20", "-10");
    camera = saved_camera(desk);
    assert_at(camera.target, dvec3_scale((dvec3){-20, -10, 0}, pixel_size(DISTANCE)), 1e-9);
    assert_at(camera.eye, (dvec3){camera.target[0], camera.target[1], DISTANCE}, 1e-9);
}

static void focus_and_fly(desktop *desk)
{
    XDOTOOL("key", "Return");
    saved_camera(desk);
    // However slow the machine, the program finds both clicks together.
    kill(desk->program, SIGSTOP);
    XDOTOOL("mousemove", "110", "40", "click", "--repeat", "2", "--delay", "1", "1");
    kill(desk->program, SIGCONT);
    myr_camera camera = saved_camera(desk);
    const double size = pixel_size(DISTANCE + 1);
    assert_at(camera.target, (dvec3){30 * size, 20 * size, -1}, size / 10);

    XDOTOOL("key", "f");
    desktop_await(desk, "Flying");
    XDOTOOL("key", "w");
    myr_camera flown = saved_camera(desk);
    assert_true(flown.eye[2] < camera.eye[2]);
    assert_at(flown.eye, (dvec3){camera.eye[0], camera.eye[1], flown.eye[2]}, 1e-9);
    drag("1", "30", "0");
    camera = saved_camera(desk);
    assert_at(camera.eye, dvec3_load(flown.eye), 0);
    assert_true(camera.target[0] > flown.target[0] + 1);
}

static void the_pointer_and_the_keys_move_the_camera(void **state)
{
    desktop *desk = open_scene(state, "scenes/yard.json");
    orbit_zoom_and_pan(desk);
    focus_and_fly(desk);
    desktop_quit(desk, 0);
}

static void assert_same_pictures(const char *first, const char *second)
{
    myr_error error;
    myr_image a, b;
    assert_ok(myr_image_read(first, &a, &error));
    assert_ok(myr_image_read(second, &b, &error));
    assert_true(mean_difference(&a, &b) < 0.01);
    myr_image_free(&a);
    myr_image_free(&b);
}

static void a_resized_and_edited_view_renders_the_same_from_its_file(void **state)
{
    desktop *desk = open_scene(state, "scenes/stage.json");
    scratch_text("stage-1.png", "the user's own");
    drag("1", "-12", "8");
    XDOTOOL("search", "--name", "stage.json - Myriad", "windowsize", "420", "320");
    desktop_await(desk, "picture 420x320");
    XDOTOOL("key", "Tab");
    desktop_await(desk, "picture 100x320");
    desktop_await(desk, "idle ");
    XDOTOOL("mousemove", "200", "237", "click", "1"); // the sun's intensity, a third of the way along
    XDOTOOL("mousemove", "50", "50");
    desktop_await(desk, "frame ");
    char name[64], text[4096];
    snprintf(name, sizeof name, "%s", save_view(desk));
    json_t *document = json_load_file(name, 0, NULL);
    double intensity = json_number_value(json_object_get(json_object_get(document, "sun"), "intensity"));
    assert_true(intensity > 0.2 && intensity < 0.6);
    assert_true(json_number_value(json_object_get(document, "time")) == 2);
    json_decref(document);

    XDOTOOL("key", "F12");
    assert_string_equal(desktop_await(desk, "Saved "), "stage-2.png");
    settle(desk);
    RUN(0, "render", name, "--device", "cpu", "--size", "100x320", "-o", "saved.png");
    assert_same_pictures("stage-2.png", "saved.png");
    desktop_await_picture("saved.png", LIKE_A_STILL);
    read_text("stage-1.png", text, sizeof text);
    assert_string_equal(text, "the user's own");
    read_text("scenes/yard.json", text, sizeof text);
    assert_string_equal(text, first_scene);
    desktop_quit(desk, 0);
}

static void a_saved_view_keeps_what_the_flags_chose(void **state)
{
    desktop *desk = *state;
    scratch_text("high.obj", "v 0 900 0\nv 3 900 0\nv 3 904 0\nf 1 2 3\n");
    // A debug view spares the sky's shaders.
    OPEN(desk, "view", "high.obj", "--size", "64x64", "--no-panel", "--show", "albedo", "--sky", "17", "--unit", "0.5",
         "--samples", "2");
    desktop_await(desk, "frame ");
    XDOTOOL("key", "ctrl+s");
    assert_contains(desktop_await(desk, "Saved high-view-1.json"), "--samples 2");
    double hour, level, unit;
    json_t *document = json_load_file("high-view-1.json", 0, NULL);
    assert_int_equal(
        json_unpack(document, "{s{sF sF sF}}", "sky", "hour", &hour, "level", &level, "meters_per_unit", &unit), 0);
    assert_true(hour == 17 && fabs(level - 900) < 0.01 && unit == 0.5);
    json_decref(document);
    desktop_quit(desk, 0);
}

static void an_emitter_that_is_edited_while_paused_renders_the_same(void **state)
{
    desktop *desk = *state;
    scratch_text("sparks.json",
                 "{\"version\": 1, \"time\": 1, \"camera\": {\"eye\": [0, 0, 10], \"target\": [0, 0, 0]}, "
                 "\"particles\": [{\"rate\": 50, \"lifetime\": 2, \"speed\": 1, \"size\": 0.2}]}");
    OPEN(desk, "view", "sparks.json", "--size", "64x480");
    desktop_await(desk, "frame ");
    desktop_await(desk, "idle ");
    XDOTOOL("mousemove", "224", "117", "click", "1");
    desktop_await(desk, "idle ");
    XDOTOOL("mousemove", "330", "351", "click", "1", "mousemove", "30", "30"); // more births
    desktop_await(desk, "frame ");
    json_t *document = json_load_file(save_view(desk), 0, NULL);
    assert_true(json_number_value(json_object_get(json_array_get(json_object_get(document, "particles"), 0), "rate")) >
                100);
    json_decref(document);
    XDOTOOL("key", "F12");
    desktop_await(desk, "Saved ");
    RUN(0, "render", "sparks-view-1.json", "--device", "cpu", "--size", "64x480", "-o", "saved.png");
    assert_same_pictures("sparks-1.png", "saved.png");
    desktop_quit(desk, 0);
}

static void keys_that_arrive_together_all_count(void **state)
{
    desktop *desk = open_scene(state, "scenes/yard.json");
    kill(desk->program, SIGSTOP);
    XDOTOOL("key", "5", "key", "5", "key", "v", "key", "v");
    kill(desk->program, SIGCONT);
    assert_string_equal(desktop_await(desk, "Showing "), "normal");
    assert_true(saved_camera(desk).ortho_height == 0);
    desktop_quit(desk, 0);
}

static bool has_mapped(pid_t process, const char *name)
{
    char line[PATH_MAX];
    bool found = false;
    snprintf(line, sizeof line, "/proc/%d/maps", process);
    FILE *maps = fopen(line, "r");
    assert_non_null(maps);
    while (!found && fgets(line, sizeof line, maps))
        found = strstr(line, name);
    fclose(maps);
    return found;
}

static void a_model_that_is_saved_again_while_it_is_read_opens(void **state)
{
    desktop *desk = *state;
    const char triangle[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    FILE *file = fopen("exported.obj", "w");
    assert_non_null(file);
    fputs(triangle, file);
    for (int i = 0; i < 8000000; i++) // long enough to catch it reading
        fputs("v 1 2 3\n", file);
    fclose(file);
    OPEN(desk, "view", "exported.obj", "--size", "64x64", "--no-panel", "--show", "albedo", "--threads", "1");
    while (!has_mapped(desk->program, "exported.obj")) {
        if (desktop_has_news(desk) && strncmp(desktop_await(desk, ""), "opened ", 7) == 0)
            skip(); // it was too quick
        usleep(1000);
    }
    scratch_text("exported.obj", triangle);
    desktop_await(desk, "frame ");
    desktop_quit(desk, 0);
}

// Of all its threads, in ticks of the clock.
static unsigned long processor_time(pid_t process)
{
    char path[64], text[1024] = "", *field;
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    field = strrchr(text, ')');
    for (int skipped = 0; skipped < 12; skipped++)
        field = strchr(field + 1, ' ');
    unsigned long own = strtoul(field, &field, 10);
    return own + strtoul(field, NULL, 10);
}

static void render_yard(const char *output)
{
    RUN(0, "render", "scenes/yard.json", "--device", "cpu", "--size", "160x120", "-o", output);
}

static void an_idle_view_draws_nothing(void **state)
{
    desktop *desk = open_scene(state, "scenes/yard.json");
    desktop_await(desk, "idle ");
    assert_true(desk->scene_frames > 4);
    // The driver's threads may still be finishing, but soon a whole `render` passes with no time used.
    unsigned long before;
    int tries = 0;
    do {
        assert_true(tries++ < 5);
        before = processor_time(desk->program);
        render_yard("idle.png");
    } while (processor_time(desk->program) != before);
    desktop_await_picture("idle.png", LIKE_A_STILL);
    while (desktop_has_news(desk)) // of the window's being shown
        desktop_await(desk, "idle ");

    // The interface is drawn over the picture that is there.
    uint32_t frames = desk->scene_frames;
    XDOTOOL("mousemove", "20", "20", "mousemove", "100", "90", "key", "h");
    desktop_await(desk, "idle ");
    assert_int_equal(desk->scene_frames, frames);
    desktop_quit(desk, 0);
}

// An error is in red at the top.
static bool shows_error_over(const myr_image *screen, const void *old)
{
    const myr_image *picture = old;
    size_t red = 0, kept_from = (size_t)screen->width * (screen->height - 60) * 4;
    for (const uint8_t *pixel = screen->pixels; pixel < screen->pixels + (size_t)screen->width * 20 * 4; pixel += 4)
        red += pixel[0] > 230 && pixel[1] < 130;
    return red > 100 && mean_difference(&(myr_image){screen->width, 60, screen->pixels + kept_from},
                                        &(myr_image){screen->width, 60, picture->pixels + kept_from}) < LIKE_A_STILL;
}

static void a_broken_save_keeps_the_old_scene_and_a_good_one_replaces_it(void **state)
{
    desktop *desk = *state;
    myr_error error;
    myr_image old;
    write_scene(first_scene);
    OPEN(desk, "view", "scenes/yard.json", "--size", "240x200", "--no-panel", "--ui-scale", "0.75");
    RUN(0, "render", "scenes/yard.json", "--device", "cpu", "--size", "240x200", "-o", "old.png");
    assert_ok(myr_image_read("old.png", &old, &error));
    desktop_await(desk, "frame ");
    scratch_text("scenes/yard.json", "{\"version\": 1,");
    desktop_await(desk, "failed to open ");
    desktop_await_screen(old.width, old.height, shows_error_over, &old);
    myr_image_free(&old);

    // As many editors save. The camera stays where the user has put it.
    XDOTOOL("click", "4");
    scratch_text("scenes/next", SCENE("[0.1, 0.2, 0.9]", "[-1, 1, 1]"));
    assert_int_equal(rename("scenes/next", "scenes/yard.json"), 0);
    desktop_await(desk, "opened ");
    RUN(0, "render", "scenes/yard.json", "--device", "cpu", "--size", "240x200", "--eye", "0,0,8.695652", "--target",
        "0,0,0", "-o", "new.png");
    desktop_await_picture("new.png", LIKE_A_STILL);
    desktop_quit(desk, 0);
}

static void only_windows_need_a_display(void **state)
{
    (void)state;
    char display[16];
    snprintf(display, sizeof display, "%s", getenv("DISPLAY") ? getenv("DISPLAY") : "");
    write_scene(first_scene);
    unsetenv("DISPLAY");
    outcome view = RUN(1, "view", "scenes/yard.json"), life = RUN(1, "life");
    setenv("DISPLAY", display, true);
    assert_contains(view.err, "cannot open a window");
    assert_contains(life.err, "write a picture with -o");
    assert_contains(RUN(1, "view", "absent.glb").err, "absent.glb");
    assert_contains(RUN(2, "view", "--flie").err, "--fly");

    setenv("LD_TRACE_LOADED_OBJECTS", "1", true);
    outcome libraries = RUN(0, "--version");
    unsetenv("LD_TRACE_LOADED_OBJECTS");
    assert_contains(libraries.out, "libvulkan");
    assert_true(!strstr(libraries.out, "libX") && !strstr(libraries.out, "glfw") && !strstr(libraries.out, "imgui"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_windows_need_a_display),
        cmocka_unit_test(the_pointer_and_the_keys_move_the_camera),
        cmocka_unit_test(a_resized_and_edited_view_renders_the_same_from_its_file),
        cmocka_unit_test(a_saved_view_keeps_what_the_flags_chose),
        cmocka_unit_test(an_emitter_that_is_edited_while_paused_renders_the_same),
        cmocka_unit_test(keys_that_arrive_together_all_count),
        cmocka_unit_test(a_model_that_is_saved_again_while_it_is_read_opens),
        cmocka_unit_test(an_idle_view_draws_nothing),
        cmocka_unit_test(a_broken_save_keeps_the_old_scene_and_a_good_one_replaces_it),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
