#include "base/maths.h"
#include "base/memory.h"
#include "image/deflate.h"
#include "support/test.h"

#include <string.h>

// Render farms rely on equal files, and addresses differ from one process to the next.
static void the_bytes_do_not_depend_on_where_the_deflater_is(void **state)
{
    (void)state;
    enum { PLACES = 2000, SPACING = 1 << 16, MOST_BYTES = 600 };
    uint8_t input[MOST_BYTES], first[2 * MOST_BYTES], again[2 * MOST_BYTES];
    uint8_t *arena = malloc((size_t)PLACES * SPACING + sizeof(deflater));
    assert_non_null(arena);
    memset(input, 128, sizeof input);
    input[0] = 0;
    for (size_t size = 24; size <= MOST_BYTES; size *= 5) {
        size_t packed = deflate_bytes((deflater *)arena, input, size, DEFLATE_ZLIB, first, sizeof first);
        assert_true(packed > 0);
        for (size_t place = 1; place < PLACES; place++) {
            deflater *moved = (deflater *)(arena + place * SPACING);
            assert_int_equal(deflate_bytes(moved, input, size, DEFLATE_ZLIB, again, sizeof again), packed);
            assert_int_equal(memcmp(first, again, packed), 0);
        }
    }
    free(arena);
}

static void noise_fits_the_bound_but_not_its_own_size(void **state)
{
    (void)state;
    enum { MOST_BYTES = 1 << 18 };
    static deflater work;
    static uint8_t noise[MOST_BYTES], output[2 * MOST_BYTES];
    uint32_t seed = 1;
    for (size_t i = 0; i < MOST_BYTES; i++)
        noise[i] = (uint8_t)(random_next(&seed) >> 16);
    for (size_t size = 1; size <= MOST_BYTES; size += 1 + size / 4)
        for (deflate_form form = DEFLATE_ZLIB; form <= DEFLATE_LAST_PART; form++) {
            size_t room = deflate_bound(size);
            assert_uint_in_range(deflate_bytes(&work, noise, size, form, output, room), size + 1, room);
            assert_int_equal(deflate_bytes(&work, noise, size, form, output, size), 0);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_do_not_depend_on_where_the_deflater_is),
        cmocka_unit_test(noise_fits_the_bound_but_not_its_own_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
