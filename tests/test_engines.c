// Two engines in one process, each with its own device, scene and renderer, and what they leave of the process.
#include "myriad/myriad.h"
#include "support/device.h"
#include "support/stage.h"
#include "support/test.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ENGINES = 2, FRAMES = 4, SHORT_RUN = 2, WIDTH = 64, HEIGHT = 48 };

// cmocka cannot fail on another thread, so an engine keeps its error.
typedef struct engine {
    int number, frames_wanted, frames_drawn;
    myr_device *device;
    myr_scene *scene;
    myr_renderer *renderer;
    myr_instance mover;
    myr_image pictures[FRAMES];
    myr_error error;
} engine;

typedef struct process_state {
    void (*handlers[32])(int); // of the standard signals
    sigset_t blocked;
    size_t variable_count;
    const char *variables[1024];
    char locale[256], folder[PATH_MAX];
    locale_t thread_locale;
    mode_t mask;
    int rounding;
    bool keeps_tiny_numbers;
} process_state;

static engine alone[ENGINES];
static char model_path[PATH_MAX], cache_path[PATH_MAX];

// Both read one file through one cache, and differ in what they add to it.
static bool open_engine(engine *own)
{
    myr_error *error = &own->error;
    own->device = myr_device_create(&(myr_device_desc){test_device_name()}, error);
    own->scene = own->device ? myr_scene_open(model_path, &(myr_load_desc){.cache_dir = cache_path}, error) : NULL;
    if (!own->scene)
        return false;
    myr_mesh_desc flag = myr_mesh_default_desc();
    flag.vertex_count = 3;
    flag.triangle_count = 1;
    flag.positions = (const float[]){0, 0, 1, 0.6F, 0, 1, 0, 0.6F, 1};
    flag.color[own->number] = 0;
    myr_model added = myr_scene_add_mesh(own->scene, &flag, error);
    if (added.id)
        own->mover = myr_scene_add_instance(own->scene, added, NULL, error);
    own->renderer = own->mover.id ? myr_renderer_create(own->device, own->scene, NULL, error) : NULL;
    return own->renderer != NULL;
}

// Temporal, so that each picture also depends on those before it.
static bool draw_next(engine *own)
{
    double step = 0.1 * own->frames_drawn * (own->number ? -1 : 1);
    myr_transform place = myr_transform_make((double[]){step, 0, 0}, (double[]){0, 0, 1}, 90 * step, 1);
    myr_frame_desc frame = myr_scene_frame(own->scene, WIDTH + 8 * own->number, HEIGHT);
    frame.camera = (myr_camera){{2 * own->number - step, 1, 4}, {0.3, 0.3, 0.5}, {0, 1, 0}, 25};
    frame.temporal = true;
    return myr_scene_move_instance(own->scene, own->mover, &place, &own->error) &&
           myr_render(own->renderer, &frame, &own->pictures[own->frames_drawn++], &own->error);
}

static void close_engine(engine *own)
{
    myr_renderer_destroy(own->renderer);
    myr_scene_destroy(own->scene);
    myr_device_destroy(own->device);
}

static void *run_engine(void *argument)
{
    engine *own = argument;
    for (bool ok = open_engine(own); ok && own->frames_drawn < own->frames_wanted;)
        ok = draw_next(own);
    close_engine(own);
    return NULL;
}

static void free_pictures(engine *own)
{
    for (int i = 0; i < own->frames_drawn; i++)
        myr_image_free(&own->pictures[i]);
}

static void assert_as_alone(engine *own, int frames)
{
    assert_string_equal(own->error.message, "");
    assert_int_equal(own->frames_drawn, frames);
    for (int i = 0; i < frames; i++)
        assert_int_equal(differing_pixels(&own->pictures[i], &alone[own->number].pictures[i], 0), 0);
    free_pictures(own);
}

static void read_process_state(process_state *found)
{
    memset(found, 0, sizeof *found);
    for (int number = 1; number < (int)COUNT_OF(found->handlers); number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        found->handlers[number] = action.sa_handler;
    }
    pthread_sigmask(SIG_BLOCK, NULL, &found->blocked);
    for (; environ[found->variable_count] && found->variable_count < COUNT_OF(found->variables);
         found->variable_count++)
        found->variables[found->variable_count] = environ[found->variable_count];
    snprintf(found->locale, sizeof found->locale, "%s", setlocale(LC_ALL, NULL));
    assert_non_null(getcwd(found->folder, sizeof found->folder));
    found->thread_locale = uselocale(NULL);
    umask(found->mask = umask(0));
    found->rounding = fegetround();
    volatile float tiny = 1e-38F;
    found->keeps_tiny_numbers = tiny / 16 > 0;
}

// This is the first use of the library, and of the driver, in the process. The other tests compare with its pictures.
static void an_engine_leaves_the_process_as_it_was(void **state)
{
    (void)state;
    snprintf(cache_path, sizeof cache_path, "%s", scratch_path("cache"));
    snprintf(model_path, sizeof model_path, "%s",
             scratch_text("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"));
    process_state at_start, after;
    read_process_state(&at_start);
    for (int i = 0; i < ENGINES; i++) {
        alone[i] = (engine){i, FRAMES};
        run_engine(&alone[i]);
        assert_string_equal(alone[i].error.message, "");
        assert_true(differing_pixels(&alone[i].pictures[0], &alone[i].pictures[FRAMES - 1], 20) > 100);
    }
    read_process_state(&after);
    assert_memory_equal(&at_start, &after, sizeof after);
}

static void engines_take_turns_and_one_outlives_the_other(void **state)
{
    (void)state;
    engine first = {0}, second = {1};
    assert_true(open_engine(&first) && open_engine(&second));
    for (int i = 0; i < SHORT_RUN; i++)
        assert_true(draw_next(&first) && draw_next(&second));
    close_engine(&first);
    while (second.frames_drawn < FRAMES)
        assert_true(draw_next(&second));
    close_engine(&second);
    assert_as_alone(&first, SHORT_RUN);
    assert_as_alone(&second, FRAMES);
}

// From an empty cache, so both build the pack. One is destroyed while the other draws.
static void engines_run_on_two_threads_at_once(void **state)
{
    (void)state;
    snprintf(cache_path, sizeof cache_path, "%s", scratch_path("empty cache"));
    engine both[ENGINES] = {{0, FRAMES}, {1, SHORT_RUN}};
    pthread_t threads[ENGINES];
    for (int i = 0; i < ENGINES; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_engine, &both[i]), 0);
    for (int i = 0; i < ENGINES; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < ENGINES; i++)
        assert_as_alone(&both[i], both[i].frames_wanted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_engine_leaves_the_process_as_it_was),
        cmocka_unit_test(engines_take_turns_and_one_outlives_the_other),
        cmocka_unit_test(engines_run_on_two_threads_at_once),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (int i = 0; i < ENGINES; i++)
        free_pictures(&alone[i]);
    return failures;
}
