// Jansson, given the whole text, is the reference.
#include "base/maths.h"
#include "import/json_pieces.h"
#include "support/test.h"

static const char sample[] =
    "{\"asset\": {\"a\": [1, 2], \"b\": 3}, \"nodes\": [{\"n\": \"],\\\",[\\\\\"}, [4, 5], 6, \"{\"],\n"
    " \"none\": [], \"scene\": 0, \"meshes\": [7, {\"\": [8, 9]}, 10], \"nodes\": [11, 12, 13]}";

// Returns the number of pieces that it was read in.
static size_t check_against_whole(bytes text, size_t piece_bytes)
{
    json_error_t expected_cause, cause;
    json_pieces pieces = {0};
    json_t *expected = json_loadb((const char *)text.data, text.size, 0, &expected_cause);
    json_t *found = json_load_in_pieces(text, 0, piece_bytes, 1, &pieces, &cause);
    if (expected) {
        assert_true(json_equal(found, expected));
    } else {
        assert_null(found);
        assert_string_equal(cause.text, expected_cause.text);
        assert_int_equal(cause.position, expected_cause.position);
    }
    size_t count = pieces.count;
    json_decref(expected);
    json_decref(found);
    json_pieces_free(&pieces, 2);
    return count;
}

static void any_cut_gives_the_same_values(void **state)
{
    (void)state;
    bytes text = {(const uint8_t *)sample, strlen(sample)};
    assert_int_equal(check_against_whole(text, 1), 8);
    for (size_t piece_bytes = 2; piece_bytes <= text.size; piece_bytes++)
        check_against_whole(text, piece_bytes);
}

static void faults_are_found_where_they_are(void **state)
{
    (void)state;
    const char *odd[] = {"{\"a\": [1, ]}", "{\"a\": [ , 1]}",  "{\"a\": [1, , 2]}",         "{\"\": [1, 2], \"a\": 3}",
                         "[[1, 2], [3]]",  "{\"a\": [1, \"\\", "{\"a\": [1, 2], \"\": [3]}"};
    for (size_t i = 0; i < COUNT_OF(odd); i++)
        check_against_whole((bytes){(const uint8_t *)odd[i], strlen(odd[i])}, 1);
    uint32_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        uint8_t changed[sizeof sample];
        memcpy(changed, sample, sizeof sample);
        for (int j = 0; j <= i % 2; j++)
            changed[random_next(&seed) % strlen(sample)] = "[]{},:\"\\ 1"[random_next(&seed) % 10];
        check_against_whole((bytes){changed, strlen(sample)}, 1 + i % 30);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cut_gives_the_same_values),
        cmocka_unit_test(faults_are_found_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
