// The built-in sprites: white pictures whose alpha has the shape.
#include "scene/generate/noise.h"
#include "scene/state.h"

enum { FRAME_SIDE = 128 };

// `place` is from -1 to 1 across a frame, and its z goes from 0 to 1 through the frames.
static double puff_alpha(dvec3 place)
{
    double radius = hypot(place.x, place.y);
    // The frames lie on a circle through the noise, so they loop.
    dvec3 at = {place.x * 1.6 + 0.3 * cos(2 * M_PI * place.z), place.y * 1.6, 0.5 * sin(2 * M_PI * place.z)};
    double billows = fractal_noise(7, at, 5, 0.6);
    double body = CLAMP(1.05 - 1.25 * radius + 0.8 * billows, 0, 1), rim = CLAMP((1 - radius) * 3, 0, 1);
    return body * body * (3 - 2 * body) * rim * rim * (3 - 2 * rim);
}

static double sprite_alpha(myr_sprite sprite, dvec3 place)
{
    double squared = place.x * place.x + place.y * place.y;
    if (sprite == MYR_SPRITE_DISC)
        return CLAMP((1 - sqrt(squared)) * FRAME_SIDE / 2 + 0.5, 0, 1);
    return sprite == MYR_SPRITE_PUFF ? puff_alpha(place) : pow(fmax(1 - squared, 0), 3);
}

bool sprite_texture(myr_scene *scene, myr_sprite sprite, myr_texture *texture, myr_error *error)
{
    *texture = scene->particles.sprites[sprite];
    if (texture->id || sprite == MYR_SPRITE_SQUARE || scene->count_only)
        return true;
    uint32_t across = sprite == MYR_SPRITE_PUFF ? PUFF_FRAMES_ACROSS : 1, side = across * FRAME_SIDE;
    myr_image image = {side, side};
    if (!ALLOCATE(image.pixels, (size_t)4 * side * side, error))
        return false;
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            uint32_t frame = y / FRAME_SIDE * across + x / FRAME_SIDE;
            dvec3 place = {(x % FRAME_SIDE + 0.5) * 2 / FRAME_SIDE - 1, (y % FRAME_SIDE + 0.5) * 2 / FRAME_SIDE - 1,
                           (double)frame / (across * across)};
            const uint8_t pixel[] = {255, 255, 255, (uint8_t)lround(255 * sprite_alpha(sprite, place))};
            memcpy(image.pixels + sizeof pixel * (y * side + x), pixel, sizeof pixel);
        }
    *texture = scene->particles.sprites[sprite] = myr_scene_add_texture(scene, &image, error);
    myr_image_free(&image);
    return texture->id != 0;
}
