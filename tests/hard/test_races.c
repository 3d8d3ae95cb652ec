// For ThreadSanitizer: everything that reads, builds, caches and streams on several threads. See races.cmake.
#include "import/import.h"
#include "myriad/myriad.h"
#include "pack/build.h"
#include "pack/preview.h"
#include "support/shape_files.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CORES = 8, POOL_BYTES = 4 << 20 };

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names
int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores);
void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);

int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores)
{
    (void)process;
    CPU_ZERO_S(size, cores);
    for (int core = 0; core < CORES; core++)
        CPU_SET_S(core, size, cores);
    return 0;
}

// Mapping a spilled array over itself keeps its contents, but the sanitizer would count it as writing all of them.
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    if (!(flags & MAP_FIXED))
        return __real_mmap(address, size, protection, flags, file, offset);
    return syscall(SYS_mmap, address, size, protection, flags, file, offset) == -1 ? MAP_FAILED : address;
}
// NOLINTEND(bugprone-reserved-identifier)

// Callbacks never run two at once, so they need no lock.
static void count_progress(void *user, const char *task, double fraction)
{
    (void)task, (void)fraction;
    ++*(int *)user;
}

static void readers_share_their_work(void **state)
{
    (void)state;
    myr_error error;
    const char *names[] = {"pebbles.ply", "pebbles.stl", "pebbles.obj"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        int reports = 0;
        const myr_load_desc desc = {.cache_dir = scratch_path("spill"),
                                    .observer = {NULL, count_progress, &reports},
                                    .build_memory_mib = i % 2};
        model read;
        assert_ok(import_model(write_shape(names[i / 2], shape_many_parts(200, 1)), &desc, &read, &error));
        assert_true(reports > 0 && spill_has_overflowed(read.spill) == i % 2);
        assert_int_equal(read.meshes.items[0].triangle_count, 200 * 48);
        model_free(&read);
    }
}

static void a_model_of_many_meshes_and_textures_is_built(void **state)
{
    (void)state;
    myr_error error;
    model parts = {0};
    pack_sink sink = {0};
    for (uint32_t seed = 0; seed < 12; seed++)
        shape_add_to_model(&parts, shape_terrain(40, seed));
    assert_ok(pack_build(&parts, &(myr_load_desc){0}, (bytes){0}, &sink, &error));
    free(sink.memory.items);
    model_free(&parts);
    assert_ok(myr_build_pack(test_data_path("gltf/TextureCoordinateTest/glTF-Binary/TextureCoordinateTest.glb"),
                             scratch_path("textured.myr"), NULL, &error));
}

static void a_mesh_of_several_chunks_is_built_in_and_out_of_core(void **state)
{
    (void)state;
    myr_error error;
    int reports = 0;
    myr_load_desc desc = {.observer = {NULL, count_progress, &reports}};
    write_shape("ball.ply", shape_sphere(76, 0.1F));
    assert_ok(myr_build_pack(scratch_path("ball.ply"), scratch_path("ball.myr"), &desc, &error));
    desc.build_memory_mib = 1;
    assert_ok(myr_build_pack(scratch_path("ball.ply"), scratch_path("capped.myr"), &desc, &error));
    model read;
    assert_ok(import_model(scratch_path("ball.ply"), NULL, &read, &error));
    pack *preview = pack_preview(&read, "ball", 0, &error);
    assert_ok(preview);
    pack_close(preview);
}

typedef struct opening {
    const char *path, *cache;
    uint64_t triangles;
} opening;

static void *open_twice(void *argument)
{
    opening *work = argument;
    myr_error error;
    for (int i = 0; i < 2; i++) {
        myr_scene *scene = myr_scene_open(work->path, &(myr_load_desc){2, work->cache}, &error);
        work->triangles += scene ? myr_scene_info(scene).triangles : 0;
        myr_scene_destroy(scene);
    }
    return NULL;
}

static void threads_share_one_cache(void **state)
{
    (void)state;
    const opening same = {write_shape("small.ply", shape_sphere(10, 0.1F)), scratch_path("cache")};
    opening work[CORES];
    pthread_t threads[CORES];
    for (int i = 0; i < CORES; i++) {
        work[i] = same;
        assert_int_equal(pthread_create(&threads[i], NULL, open_twice, &work[i]), 0);
    }
    for (int i = 0; i < CORES; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(work[i].triangles, 2 * 1200);
    }
}

static myr_model place_ball(stage *set, int place)
{
    myr_error error;
    myr_model ball = myr_scene_load_model(set->scene, scratch_path("ball.myr"), &error);
    assert_ok(ball.id);
    stage_place(set, ball, moved_and_scaled((dvec3){10.0 * place, 0, 0}, 1));
    return ball;
}

// Each look at another ball evicts the pages of those before it.
static void pages_stream_while_models_come_and_go(void **state)
{
    (void)state;
    myr_error error;
    myr_device *device = myr_device_create(&(myr_device_desc){"cpu"}, &error);
    assert_ok(device);
    stage set = stage_open(device, NULL, 32, 24, POOL_BYTES);
    myr_model balls[6];
    for (int i = 0; i < 6; i++)
        balls[i] = place_ball(&set, i);
    set.frame.lod_error = 0;
    int removed_in_flight = 0;
    for (int frame = 0; frame < 36; frame++) {
        int place = frame / 3 % 6;
        stage_look(&set, (dvec3){10.0 * place, 0, 3}, (dvec3){10.0 * place, 0, 0}, 45);
        set.frame.interactive = frame % 9 != 4;
        const myr_frame_stats *stats = stage_draw(&set);
        assert_true(covered_pixels(&set.picture) > 100 && stats->geometry_memory <= POOL_BYTES);
        if (frame % 6 == 0) {
            removed_in_flight += stats->missing_pages > 0;
            assert_ok(myr_scene_remove_model(set.scene, balls[place], &error));
            balls[place] = place_ball(&set, place);
        }
    }
    assert_true(removed_in_flight >= 3);
    stage_look(&set, (dvec3){0, 0, 3}, (dvec3){0}, 45);
    assert_true(stage_draw(&set)->missing_pages > 0); // so the renderer is destroyed with loads in flight
    stage_close(&set);
    myr_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_share_their_work),
        cmocka_unit_test(a_model_of_many_meshes_and_textures_is_built),
        cmocka_unit_test(a_mesh_of_several_chunks_is_built_in_and_out_of_core),
        cmocka_unit_test(threads_share_one_cache),
        cmocka_unit_test(pages_stream_while_models_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
