#include "life_explore.h"

#include "console.h"
#include "outputs.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOTION_STEPS = 30, GUTTER = 4, GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, GLYPH_SCALE = 2, CAPTION = 26 };

typedef struct trial {
    uint32_t seed;
    myr_life_measure measure;
    myr_image picture;
    char link[MYR_LIFE_MAX_LINK];
} trial;

typedef struct sheet {
    uint32_t columns, tile_width, tile_height; // a tile is a picture, its caption and the gutter to their right
    myr_image image;
} sheet;

static bool run_trial(myr_device *device, const exploration *plan, const myr_life_rules *rules, trial *result,
                      myr_error *error)
{
    myr_life_state before = {0}, after = {0};
    result->seed = rules->seed;
    myr_life *life = myr_life_create(device, rules, NULL, error);
    bool ok = life && myr_life_step(life, &(myr_life_step_desc){.steps = plan->steps}, error) &&
              myr_life_draw(life, &plan->view, &result->picture, error) && myr_life_get_state(life, &before, error) &&
              myr_life_step(life, &(myr_life_step_desc){.steps = MOTION_STEPS}, error) &&
              myr_life_get_state(life, &after, error) &&
              myr_life_measure_states(&before, &after, &result->measure, error) &&
              myr_life_format_link(rules, result->link, error);
    myr_life_free_state(&before);
    myr_life_free_state(&after);
    myr_life_destroy(life);
    return ok;
}

static int best_first(const void *left, const void *right)
{
    const trial *a = left, *b = right;
    if (a->measure.score != b->measure.score)
        return a->measure.score > b->measure.score ? -1 : 1;
    return (a->seed > b->seed) - (a->seed < b->seed);
}

static bool glyph_has(char letter, size_t x, size_t y)
{
    // Rows from the top, with the leftmost pixel in the highest bit.
    static const uint8_t digits[10][GLYPH_HEIGHT] = {
        {14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},    {14, 17, 1, 2, 4, 8, 31},   {30, 1, 1, 14, 1, 1, 30},
        {2, 6, 10, 18, 31, 2, 2},     {31, 16, 30, 1, 1, 17, 14}, {6, 8, 16, 30, 17, 17, 14}, {31, 1, 2, 4, 8, 8, 8},
        {14, 17, 17, 14, 17, 17, 14}, {14, 17, 17, 15, 1, 2, 12}};
    if (letter == '.')
        return x == 1 && y == GLYPH_HEIGHT - 1;
    return isdigit((unsigned char)letter) && x < GLYPH_WIDTH && digits[letter - '0'][y] >> (GLYPH_WIDTH - 1 - x) & 1;
}

static void draw_tile(sheet *page, uint32_t rank, const trial *entry)
{
    const myr_image *picture = &entry->picture;
    size_t stride = (size_t)page->image.width * 4, advance = (GLYPH_WIDTH + 1) * GLYPH_SCALE;
    uint8_t *corner = page->image.pixels + (GUTTER + rank / page->columns * page->tile_height) * stride +
                      (GUTTER + rank % page->columns * page->tile_width) * 4;
    for (size_t y = 0; y < picture->height; y++)
        memcpy(corner + y * stride, picture->pixels + y * picture->width * 4, picture->width * 4);
    char caption[32];
    size_t width = snprintf(caption, sizeof caption, "%u. %u", rank + 1, entry->seed) * advance;
    corner += (picture->height + 5) * stride;
    for (uint32_t y = 0; y < GLYPH_HEIGHT * GLYPH_SCALE; y++)
        for (uint32_t x = 0; x < width && x < picture->width; x++)
            if (glyph_has(caption[x / advance], x % advance / GLYPH_SCALE, y / GLYPH_SCALE))
                memset(corner + y * stride + x * 4, 210, 3);
}

static void print_page(FILE *file, const sheet *page, const exploration *plan, const trial *trials)
{
    fputs("<!doctype html>\n<meta charset=utf-8>\n<title>Particle Life</title>\n<style>\n"
          "body { margin: 0; background: #000 } div { position: relative } img { display: block; width: 100% }\n"
          "a { position: absolute } a:hover, a:focus { outline: 2px solid #fff }\n</style>\n<div>\n"
          "<img alt=\"Contact sheet\" src=\"",
          file);
    for (const unsigned char *name = (const unsigned char *)(basename(plan->sheet_path)); *name; name++)
        fprintf(file, isalnum(*name) || *name == '.' ? "%c" : "%%%02X", *name);
    fputs("\">\n", file);
    double across = 100.0 * page->tile_width / page->image.width, down = 100.0 * page->tile_height / page->image.height;
    for (uint32_t rank = 0; rank < plan->count; rank++) {
        uint32_t column = rank % page->columns, row = rank / page->columns;
        fprintf(file,
                "<a href=\"%s\" title=\"Seed %u, score %.3f\" "
                "style=\"left: %.3f%%; top: %.3f%%; width: %.3f%%; height: %.3f%%\"></a>\n",
                trials[rank].link, trials[rank].seed, trials[rank].measure.score, column * across, row * down, across,
                down);
    }
    fputs("</div>\n", file);
}

static bool write_page(const char *path, const sheet *page, const exploration *plan, const trial *trials,
                       myr_error *error)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (file)
        print_page(file, page, plan, trials);
    bool ok = (file && fclose(file) == 0) || FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    ok = ok && myr_write_file(path, text, size, error);
    free(text);
    return ok;
}

static bool make_sheet(const exploration *plan, sheet *page, myr_error *error)
{
    *page = (sheet){(uint32_t)ceil(sqrt(plan->count)), plan->view.width + GUTTER, plan->view.height + CAPTION, {0}};
    myr_image *image = &page->image;
    image->width = GUTTER + page->columns * page->tile_width;
    image->height = GUTTER + (plan->count + page->columns - 1) / page->columns * page->tile_height;
    if (image->width > MYR_MAX_IMAGE_SIDE || image->height > MYR_MAX_IMAGE_SIDE)
        return FAIL(error, MYR_ERROR_LIMIT, "%s: the sheet would be %ux%u pixels, past %d a side; use a smaller --size",
                    plan->sheet_path, image->width, image->height, MYR_MAX_IMAGE_SIDE);
    size_t pixels = (size_t)image->width * image->height;
    if (!(image->pixels = calloc(pixels, 4)))
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < pixels; i++)
        image->pixels[4 * i + 3] = 255;
    return true;
}

static bool run_trials(myr_device *device, const exploration *plan, myr_life_rules *rules, trial *trials,
                       myr_error *error)
{
    progress_line progress = {0};
    for (uint32_t i = 0; i < plan->count; i++, rules->seed++) {
        show_progress(&progress, "Exploring", (double)i / plan->count);
        myr_life_generate_species(rules);
        if (!run_trial(device, plan, rules, &trials[i], error))
            return false;
    }
    show_progress(&progress, "Exploring", 1);
    qsort(trials, plan->count, sizeof *trials, best_first);
    rules->seed = trials[0].seed;
    myr_life_generate_species(rules);
    return true;
}

bool explore(myr_device *device, const exploration *plan, myr_life_rules *rules, myr_error *error)
{
    char page_path[PATH_MAX + 8];
    snprintf(page_path, sizeof page_path, "%s.html", plan->sheet_path);
    sheet page = {0};
    trial *trials = calloc(plan->count, sizeof *trials);
    if (!trials)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    bool ok = check_output(plan->sheet_path, NULL, error) && check_output(page_path, NULL, error) &&
              make_sheet(plan, &page, error) && run_trials(device, plan, rules, trials, error);
    if (ok)
        puts("rank        seed  score  structure  motion  link");
    for (uint32_t rank = 0; rank < plan->count && ok; rank++) {
        const trial *entry = &trials[rank];
        printf("%4u  %10u  %.3f      %.3f   %.3f  %s\n", rank + 1, entry->seed, entry->measure.score,
               entry->measure.structure, entry->measure.motion, entry->link);
        draw_tile(&page, rank, entry);
    }
    ok = ok && myr_image_write(&page.image, plan->sheet_path, error) &&
         write_page(page_path, &page, plan, trials, error);
    for (uint32_t i = 0; i < plan->count; i++)
        myr_image_free(&trials[i].picture);
    free(trials);
    free(page.image.pixels);
    return ok;
}
