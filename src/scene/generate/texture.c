#include "scene/generate/texture.h"

#include "scene/generate/shapes.h"

typedef struct canvas {
    const texture_recipe *plan;
    uint8_t *pixels;
    float *heights; // in texels
} canvas;

static bool paint_row(void *context, size_t row, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const canvas *sheet = context;
    size_t side = sheet->plan->side;
    for (size_t column = 0; column < side; column++) {
        texel painted =
            paint_pattern(sheet->plan, ((double)column + 0.5) / (double)side, ((double)row + 0.5) / (double)side);
        uint32_t color = encode_color(painted.color);
        uint8_t *pixel = &sheet->pixels[4 * (row * side + column)];
        for (int i = 0; i < 3; i++)
            pixel[i] = (uint8_t)(color >> 8 * i);
        pixel[3] = (uint8_t)lround(255 * (1 - painted.clearness));
        sheet->heights[row * side + column] = (float)(painted.height * (double)side);
    }
    return true;
}

// As in glTF, green points to the top of the picture.
static bool derive_normals(void *context, size_t row, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const canvas *sheet = context;
    size_t side = sheet->plan->side;
    const float *here = &sheet->heights[row * side], *above = &sheet->heights[(row + side - 1) % side * side];
    const float *below = &sheet->heights[(row + 1) % side * side];
    for (size_t column = 0; column < side; column++) {
        double normal[3];
        dvec3_store(normal, dvec3_normalize((dvec3){here[(column + side - 1) % side] - here[(column + 1) % side],
                                                    below[column] - above[column], 2}));
        uint8_t *pixel = &sheet->pixels[4 * ((side + row) * side + column)];
        for (int i = 0; i < 3; i++)
            pixel[i] = (uint8_t)lround(127.5 * (1 + normal[i]));
        pixel[3] = 255;
    }
    return true;
}

bool generate_texture(const texture_recipe *plan, uint32_t threads, myr_image *both, myr_error *error)
{
    size_t count = (size_t)plan->side * plan->side;
    canvas sheet = {plan};
    bool ok = ALLOCATE(sheet.pixels, 8 * count, error) && ALLOCATE(sheet.heights, count, error) &&
              parallel_for(threads, plan->side, paint_row, &sheet, error) &&
              parallel_for(threads, plan->side, derive_normals, &sheet, error);
    free(sheet.heights);
    *both = (myr_image){plan->side, 2 * plan->side, sheet.pixels};
    if (!ok)
        myr_image_free(both);
    return ok;
}
