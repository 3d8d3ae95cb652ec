// Writing states as CSV, a block of rows to each thread.
#include "base/jobs.h"
#include "base/memory.h"
#include "life/float_text.h"
#include "life/state.h"

#include <string.h>

enum { BLOCK_ROWS = 16384, BLOCK_BYTES = BLOCK_ROWS * 7 * (FLOAT_TEXT_BYTES + 1) };

typedef struct csv_blocks {
    const myr_life_state *state;
    size_t first_row; // of the blocks under way
    char *letters;
    size_t *sizes;
} csv_blocks;

static char *print_cells(char *out, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        out = print_float(out, values[i]);
        *out++ = ',';
    }
    return out;
}

static bool print_block(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const csv_blocks *blocks = context;
    int axes = is_deep(blocks->state->rules) ? 3 : 2;
    char *start = blocks->letters + index * BLOCK_BYTES, *out = start;
    size_t first = blocks->first_row + index * BLOCK_ROWS;
    for (size_t row = first; row < MIN(first + BLOCK_ROWS, blocks->state->count); row++) {
        const myr_life_particle *particle = &blocks->state->particles[row];
        out = print_cells(print_cells(out, particle->position, axes), particle->velocity, axes);
        out = print_float(out, (float)particle->species);
        *out++ = '\n';
    }
    blocks->sizes[index] = out - start;
    return true;
}

bool csv_write_state(const myr_life_state *state, output_file *file, myr_error *error)
{
    const char *header = is_deep(state->rules) ? "x,y,z,vx,vy,vz,species\n" : "x,y,vx,vy,species\n";
    uint32_t threads = thread_count(0);
    csv_blocks blocks = {.state = state};
    bool ok = ALLOCATE(blocks.letters, (size_t)threads * BLOCK_BYTES, error) &&
              ALLOCATE(blocks.sizes, threads, error) && output_write(file, header, strlen(header), error);
    for (; ok && blocks.first_row < state->count; blocks.first_row += (size_t)threads * BLOCK_ROWS) {
        size_t count = MIN(DIVIDE_UP(state->count - blocks.first_row, BLOCK_ROWS), threads);
        ok = parallel_for(threads, count, print_block, &blocks, error);
        for (size_t i = 0; ok && i < count; i++)
            ok = output_write(file, blocks.letters + i * BLOCK_BYTES, blocks.sizes[i], error);
    }
    free(blocks.letters);
    free(blocks.sizes);
    return ok;
}
