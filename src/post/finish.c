#include "post/finish.h"

#include "import/lut.h"
#include "post/blue_noise.h"
#include "post/display.h"

#include <assert.h>

static_assert(TONEMAP_NEUTRAL == MYR_TONEMAP_NEUTRAL && TONEMAP_ACES == MYR_TONEMAP_ACES &&
                  TONEMAP_REINHARD == MYR_TONEMAP_REINHARD && TONEMAP_NONE == MYR_TONEMAP_NONE,
              "shaders number the tone curves as the API does");
static_assert(sizeof(lut_domain) == LUT_DOMAIN_BYTES, "shaders find a LUT's parts by this size");
static_assert(sizeof(display_parameters) <= GPU_MAX_PARAMETER_BYTES, "the parameters are push constants");

static lut_domain domain_of(const lut_table *table)
{
    vec3 span = vec3_sub(table->high, table->low);
    float steps = (float)table->size - 1;
    return (lut_domain){table->low, {steps / span.x, steps / span.y, steps / span.z}, table->size};
}

static bool upload_lut(finish_tables *tables, post_buffers *buffers, frame_context *context, const myr_lut *lut,
                       myr_error *error)
{
    bool is_there = lut && buffers->held[POST_LUT] && tables->lut_hash == lut->hash;
    lut_domain domains[2];
    uint64_t color_bytes = lut ? lut_color_count(lut) * sizeof(vec3) : 0;
    if (!post_hold(buffers, context->device, POST_LUT, lut ? sizeof domains + color_bytes : 0, error))
        return false;
    if (!lut || is_there)
        return true;
    domains[0] = domain_of(&lut->curves);
    domains[1] = domain_of(&lut->cube);
    gpu_write(context->commands, buffers->held[POST_LUT], 0, domains, sizeof domains);
    gpu_write(context->commands, buffers->held[POST_LUT], sizeof domains, lut->colors, color_bytes);
    tables->lut_hash = lut->hash;
    return true;
}

static bool upload_noise(post_buffers *buffers, frame_context *context, bool dithers, myr_error *error)
{
    float thresholds[BLUE_NOISE_SIDE * BLUE_NOISE_SIDE];
    bool is_there = buffers->held[POST_NOISE] != NULL;
    if (!post_hold(buffers, context->device, POST_NOISE, dithers ? sizeof thresholds : 0, error))
        return false;
    if (dithers && !is_there) {
        blue_noise(thresholds);
        gpu_write(context->commands, buffers->held[POST_NOISE], 0, thresholds, sizeof thresholds);
    }
    return true;
}

static bool upload_overlay(finish_tables *tables, post_buffers *buffers, frame_context *context,
                           const myr_effects_desc *effects, myr_error *error)
{
    myr_image overlay = effects->overlay ? *effects->overlay : (myr_image){0};
    uint64_t size = (uint64_t)overlay.width * overlay.height * 4;
    bool is_there = effects->overlay_revision && effects->overlay_revision == tables->overlay_revision &&
                    overlay.pixels == tables->overlay.pixels && overlay.width == tables->overlay.width &&
                    overlay.height == tables->overlay.height;
    if (!post_hold(buffers, context->device, POST_OVERLAY, size, error))
        return false;
    if (size && !is_there)
        gpu_write(context->commands, buffers->held[POST_OVERLAY], 0, overlay.pixels, size);
    *tables = (finish_tables){tables->lut_hash, effects->overlay_revision, overlay};
    return true;
}

bool finish_upload(finish_tables *tables, post_buffers *buffers, frame_context *context,
                   const myr_effects_desc *effects, myr_error *error)
{
    return upload_lut(tables, buffers, context, effects->lut, error) &&
           upload_noise(buffers, context, effects->dither, error) &&
           upload_overlay(tables, buffers, context, effects, error);
}

uint32_t finish_steps(const myr_effects_desc *effects)
{
    const myr_lut *lut = effects->lut;
    return (effects->vignette > 0 ? FINISH_VIGNETTE : 0) |
           (effects->brightness != 0 || effects->contrast != 0 ? FINISH_LEVELS : 0) |
           (lut && lut->curves.size ? FINISH_CURVES : 0) | (lut && lut->cube.size ? FINISH_CUBE : 0) |
           (effects->dither ? FINISH_DITHER : 0) | (effects->overlay ? FINISH_OVERLAY : 0) |
           (effects->bloom > 0 ? FINISH_BLOOM : 0) | (effects->distortion != 0 ? FINISH_DISTORTION : 0) |
           (effects->chromatic_aberration > 0 ? FINISH_ABERRATION : 0);
}

finish_settings describe_finish(const post_buffers *buffers, const myr_frame_desc *desc, tile area, uint64_t backdrop)
{
    const myr_effects_desc *effects = &desc->effects;
    myr_image overlay = effects->overlay ? *effects->overlay : (myr_image){0};
    return (finish_settings){.overlay = {post_address(buffers, POST_OVERLAY), overlay.width, overlay.height},
                             .lut = post_address(buffers, POST_LUT),
                             .noise = post_address(buffers, POST_NOISE),
                             .backdrop = backdrop,
                             .area = area_of(area),
                             .picture_width = desc->width,
                             .picture_height = desc->height,
                             .tone_curve = desc->tonemap,
                             .vignette = (float)effects->vignette,
                             .brightness = (float)effects->brightness,
                             .contrast = (float)effects->contrast};
}
