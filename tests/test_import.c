// What the readers share, and the public scans.
#include "import/polygon.h"
#include "import/text.h"
#include "import/weld.h"
#include "support/imported.h"

#include <float.h>
#include <stdio.h>

static bool parse(const char *word, double *value)
{
    return next_number(&(text){word, word + strlen(word)}, value);
}

static void numbers_agree_with_the_c_library(void **state)
{
    (void)state;
    char word[400];
    double value = 0;
    for (uint32_t seed = 1, i = 0; i < 20000; i++) {
        double number = (random_unit(&seed) - 0.5) * pow(10, 60 * random_unit(&seed) - 30);
        snprintf(word, sizeof word, i % 2 ? "%.*f" : "%+.*E", (int)(random_next(&seed) % 40), number);
        assert_true(parse(word, &value) && value == strtod(word, NULL));
        snprintf(word, sizeof word, "%.9g", (float)number);
        assert_true(parse(word, &value) && (float)value == (float)number);
    }
    assert_true(parse("-.5", &value) && value == -0.5 && parse("1e999999", &value) && isinf(value));
    assert_true(parse("-nan(ind)", &value) && isnan(value) && parse("1.#QNAN", &value) && isnan(value));
    static const char *const bad[] = {"",     "-",  ".",    "1e",     "1.2.3",  "1,5",
                                      "0x10", "e5", "nano", "1.234:", "1.2/45", "1.123\xff"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse(bad[i], &value));
}

// Halfway between two doubles, and just to either side: cut short, or with a last digit far out.
static void numbers_near_a_tie_round_as_in_the_c_library(void **state)
{
    (void)state;
    char digits[900], word[1000];
    double value = 0;
    for (uint32_t seed = 1, i = 0; i < 2000; i++) {
        int octave = i % 4 ? (int)(random_next(&seed) % 200) - 100 : (int)(random_next(&seed) % 2097) - 1074;
        double low = ldexp(1 + random_unit(&seed) + random_unit(&seed) * 0x1p-30, octave);
        snprintf(digits, sizeof digits, "%.800Le", ((long double)low + nextafter(low, INFINITY)) / 2);
        static const int lengths[] = {17, 18, 19, 20, 21, 22, 30, 802};
        for (size_t k = 0; k < 2 * COUNT_OF(lengths); k++) {
            snprintf(word, sizeof word, "%.*s%s%s", lengths[k / 2], digits, k % 2 ? "9" : "", strchr(digits, 'e'));
            if (!parse(word, &value) || value != strtod(word, NULL))
                fail_msg("%s is read as %a", word, value);
        }
    }
    assert_true(parse("9007199254740993", &value) && value == 0x1p53 && parse("0e999", &value) && value == 0);
    assert_true(parse("1.7976931348623157e308", &value) && value == DBL_MAX);
}

static void welding_numbers_items_as_they_first_appear(void **state)
{
    (void)state;
    enum { COUNT = 100003, VALUES = 30000 };
    static uint32_t items[COUNT], numbers[VALUES];
    for (uint32_t seed = 4, i = 0; i < COUNT; i++)
        items[i] = random_next(&seed) % VALUES;
    myr_error error;
    welding welded;
    assert_ok(weld(&INDEX_STREAM(items), 1, COUNT, 5, NULL, &welded, &error));
    uint32_t seen = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        if (!numbers[items[i]]) {
            assert_int_equal(welded.firsts[seen], i);
            numbers[items[i]] = ++seen;
        }
        assert_int_equal(welded.numbers[i], numbers[items[i]] - 1);
    }
    assert_int_equal(welded.distinct_count, seen);
    welding_free(&welded);
}

// Triangles that all wind as the outline does, and add up to its area, cover it exactly.
static void assert_covered(const vec3 *outline, uint32_t count)
{
    myr_error error;
    polygon shape = {0};
    dvec3 total = {0};
    for (uint32_t i = 0; i < count; i++) {
        assert_ok(ARRAY_PUSH(shape.vertices, i, &error));
        total = dvec3_add(total, dvec3_cross(dvec3_from(outline[i]), dvec3_from(outline[(i + 1) % count])));
    }
    assert_ok(polygon_triangulate(&shape, outline, &error));
    assert_int_equal(shape.corners.count, 3 * (count - 2));
    mesh cut = {.triangle_count = count - 2, .positions = (vec3 *)outline, .indices = shape.corners.items};
    for (uint32_t i = 0; i < count - 2; i++)
        assert_true(dvec3_dot(triangle_cross(&cut, i), total) >= 0);
    assert_true(fabs(2 * mesh_area(&cut) / dvec3_length(total) - 1) < 1e-9);
    polygon_free(&shape);
}

static void concave_polygons_are_covered_exactly(void **state)
{
    (void)state;
    enum { MOST = 20000 };
    static vec3 outline[MOST];
    for (uint32_t seed = 2, round = 0; round < 300; round++) {
        uint32_t count = round ? 4 + round % 50 : MOST;
        for (uint32_t i = 0; i < count; i++) {
            double radius = 0.1 + random_unit(&seed), angle = (round % 2 ? 2 : -2) * M_PI * i / count;
            float x = (float)(radius * cos(angle)), y = (float)(radius * sin(angle));
            outline[i] = (vec3[]){{x, y, 0}, {2, x, y}, {y, y, x}}[round % 3];
        }
        assert_covered(outline, count);
    }
    // A spiral has only two ears at a time.
    for (int i = 0; i < MOST / 2; i++) {
        float angle = 0.02F * (float)i;
        outline[i] = (vec3){(angle + 5) * cosf(angle), (angle + 5) * sinf(angle), 0};
        outline[MOST - 1 - i] = vec3_scale(outline[i], (angle + 2) / (angle + 5));
    }
    assert_covered(outline, MOST);
    // Skylines on a grid are full of repeated points and straight runs.
    for (uint32_t seed = 5, round = 0; round < 200; round++) {
        uint32_t columns = 2 + round % 20;
        outline[0] = (vec3){(float)columns, 0, 0}, outline[1] = (vec3){0};
        for (size_t i = 0; i < columns; i++) {
            float height = (float)(1 + random_next(&seed) % 3);
            outline[2 + 2 * i] = (vec3){(float)i, height, 0}, outline[3 + 2 * i] = (vec3){(float)i + 1, height, 0};
        }
        assert_covered(outline, 2 + 2 * columns);
    }
    static const vec3 frame[] = {{0, 0, 0}, {3, 0, 0}, {3, 3, 0}, {0, 3, 0}, {0, 0, 0},
                                 {1, 1, 0}, {1, 2, 0}, {2, 2, 0}, {2, 1, 0}, {1, 1, 0}};
    for (int start = 0; start < 10; start++) {
        for (int i = 0; i < 10; i++)
            outline[i] = frame[(start + i) % 10];
        assert_covered(outline, 10);
    }
}

typedef struct progress_log {
    const char *task;
    double fraction;
    int count;
    bool went_wrong;
} progress_log;

static void log_progress(void *user, const char *task, double fraction)
{
    progress_log *log = user;
    log->went_wrong |= log->task && (strcmp(task, log->task) == 0 ? fraction < log->fraction : log->fraction != 1);
    *log = (progress_log){task, fraction, log->count + 1, log->went_wrong};
}

static void scans_load_whole_and_smooth(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t triangle_count, vertex_count;
    } scans[] = {{"scans/dragon/dragon.ply", 871414, 437645},
                 {"scans/armadillo/armadillo.obj", 86482, 43243},
                 {"scans/pizza/pizza.obj", 49954, 48612},
                 {"scans/hammer/hammer.obj", 60160, 30082}};
    for (size_t i = 0; i < COUNT_OF(scans); i++) {
        myr_error error;
        model alone, together;
        progress_log log = {0};
        myr_load_desc desc = {.threads = 5, .observer = {.progress = log_progress, .user = &log}};
        assert_ok(import_model(test_data_path(scans[i].name), &desc, &together, &error));
        assert_ok(import_model(test_data_path(scans[i].name), &(myr_load_desc){.threads = 1}, &alone, &error));
        assert_true(log.count > 10 && log.fraction == 1 && !log.went_wrong);
        const mesh *scan = alone.meshes.items;
        assert_same_mesh(scan, together.meshes.items);
        assert_int_equal(scan->triangle_count, scans[i].triangle_count);
        assert_true(scan->vertex_count >= scans[i].vertex_count &&
                    scan->vertex_count <= scans[i].vertex_count * 1001 / 1000);
        double agreeing = 0;
        for (size_t k = 0; k < scan->triangle_count; k++)
            agreeing += dvec3_dot(triangle_cross(scan, k), dvec3_from(scan->normals[scan->indices[3 * k]])) / 2;
        assert_true(agreeing > 0.9 * mesh_area(scan));
        model_free(&alone);
        model_free(&together);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_with_the_c_library),
        cmocka_unit_test(numbers_near_a_tie_round_as_in_the_c_library),
        cmocka_unit_test(welding_numbers_items_as_they_first_appear),
        cmocka_unit_test(concave_polygons_are_covered_exactly),
        cmocka_unit_test(scans_load_whole_and_smooth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
