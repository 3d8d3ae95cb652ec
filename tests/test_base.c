#include "base/jobs.h"
#include "base/maths.h"
#include "base/runs.h"
#include "support/test.h"

#include <string.h>
#include <unistd.h>

static bool square_or_fail(void *context, size_t index, uint32_t worker, myr_error *error)
{
    size_t *squares = context;
    squares[index] = index * index;
    return (worker < 4 && index % 500 != 499) || FAIL(error, MYR_ERROR_FORMAT, "job %zu", index);
}

static void jobs_all_run_and_the_first_failure_wins(void **state)
{
    (void)state;
    myr_error error;
    size_t squares[2000] = {0};
    assert_ok(parallel_for(4, 499, square_or_fail, squares, &error));
    for (size_t i = 0; i < 499; i++)
        assert_int_equal(squares[i], i * i);
    assert_fails(parallel_for(4, 2000, square_or_fail, squares, &error), MYR_ERROR_FORMAT, "job 499");
}

static void an_output_appears_only_when_committed(void **state)
{
    (void)state;
    myr_error error;
    output_file file;
    bytes written;
    const char *path = scratch_path("output");
    assert_ok(output_open(&file, path, &error) && output_write(&file, "new", 3, &error));
    assert_int_not_equal(access(path, F_OK), 0);
    assert_ok(output_commit(&file, &error));
    assert_ok(output_open(&file, path, &error) && output_write(&file, "newer", 5, &error));
    output_discard(&file);
    assert_ok(file_map(path, &written, &error));
    assert_int_equal(written.size, 3);
    file_unmap(&written);
    assert_fails(myr_write_file(scratch_path("absent/x"), "", 0, &error), MYR_ERROR_IO, "absent/x");
    assert_fails(file_map(scratch_path("."), &written, &error), MYR_ERROR_IO, "not a regular file");
}

static void messages_stay_on_one_line(void **state)
{
    (void)state;
    myr_error error;
    error_set(&error, MYR_ERROR_FORMAT, "bad %s", "\x1b[2J\n");
    error_prefix(&error, "%s", "100%s.ply");
    assert_string_equal(error.message, "100%s.ply: bad ?[2J?");
}

static dvec3 random_vector(uint32_t *seed)
{
    double x = random_unit(seed), y = random_unit(seed), z = random_unit(seed);
    return (dvec3){4 * x - 2, 4 * y - 2, 4 * z - 2};
}

static void transforms_bound_what_they_move(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (int round = 0; round < 200; round++) {
        double axis[3];
        dvec3_store(axis, random_vector(&seed));
        myr_transform turn = myr_transform_make(axis, axis, round * 7, 1);
        myr_transform stretch = transform_compose(random_vector(&seed), (double[]){0, 0, 0, 1}, random_vector(&seed));
        myr_transform both = transform_multiply(&stretch, &turn);
        dvec3 point = random_vector(&seed);
        dvec3 moved = transform_point(&stretch, transform_point(&turn, point));
        assert_true(dvec3_length(dvec3_sub(moved, transform_point(&both, point))) < 1e-12);
        assert_true(fabs(transform_determinant(&turn) - 1) < 1e-12);
        assert_true(dvec3_length(transform_direction(&both, point)) <=
                    transform_max_scale(&both) * dvec3_length(point));
        box bounds = transform_box(&both, (box){{-2, -2, -2}, {2, 2, 2}});
        box with_point = box_include(bounds, moved);
        assert_true(dvec3_length(box_size(bounds)) == dvec3_length(box_size(with_point)));
    }
}

static void runs_never_overlap_and_their_table_stays_short(void **state)
{
    (void)state;
    enum { LIVE = 20, LONGEST = 9, ROOM = 2 * LIVE * LONGEST };
    run_pool pool = {0};
    free_run held[LIVE] = {0};
    bool taken[ROOM] = {0};
    uint32_t seed = 5;
    for (int turn = 0; turn < 20000; turn++) {
        free_run *run = &held[random_next(&seed) % LIVE];
        run_give_back(&pool, run->first, run->count);
        memset(taken + run->first, false, run->count);
        run->count = random_next(&seed) % (LONGEST + 1);
        run->first = run_take(&pool, run->count);
        assert_true(run->first + run->count <= pool.length && pool.length <= ROOM);
        assert_null(memchr(taken + run->first, true, run->count));
        memset(taken + run->first, true, run->count);
    }
    for (int i = 0; i < LIVE; i++)
        run_give_back(&pool, held[i].first, held[i].count);
    assert_true(pool.holes.count == 1 && pool.holes.items[0].count == pool.length);
    run_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_all_run_and_the_first_failure_wins),
        cmocka_unit_test(an_output_appears_only_when_committed),
        cmocka_unit_test(runs_never_overlap_and_their_table_stays_short),
        cmocka_unit_test(messages_stay_on_one_line),
        cmocka_unit_test(transforms_bound_what_they_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
