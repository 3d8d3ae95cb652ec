#include "post/post.h"

#include "post/bloom.h"
#include "post/focus.h"
#include "post/meter.h"
#include "shaders.h"

void post_choose_effects(myr_frame_desc *desc, bool is_linear)
{
    uint32_t show = find_view(desc->show);
    myr_effects_desc all = desc->effects, *effects = &desc->effects;
    if (show != SHOW_FINAL || is_linear) {
        effects->brightness = effects->contrast = 0;
        effects->lut = NULL;
        effects->overlay = NULL;
        effects->dither = false;
    }
    if (is_linear || (show != SHOW_FINAL && show != SHOW_BLOOM))
        desc->tonemap = MYR_TONEMAP_NONE;
    if (show == SHOW_FINAL)
        return;
    effects->distortion = effects->chromatic_aberration = effects->vignette = 0;
    effects->auto_exposure = all.auto_exposure && view_needs_radiance(show);
    effects->f_number = show == SHOW_FOCUS || show == SHOW_BLOOM ? all.f_number : 0;
    effects->bloom = show == SHOW_BLOOM ? all.bloom : 0;
}

bool post_collects(const post_state *post)
{
    const myr_effects_desc *effects = &post->desc.effects;
    return post->desc.temporal || effects->f_number > 0 ||
           finish_steps(effects) & (FINISH_BLOOM | FINISH_DISTORTION | FINISH_ABERRATION);
}

static void swap_buffers(post_buffers *buffers, post_buffer first, post_buffer second, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        gpu_buffer *held = buffers->held[first + i];
        buffers->held[first + i] = buffers->held[second + i];
        buffers->held[second + i] = held;
    }
}

static void pass_history_on(post_state *post, history_relay relay)
{
    if (post->desc.cut || relay == RELAY_NONE)
        post->spare_frames = 0;
    if (relay == RELAY_TAKE_SPARE && post->spare_frames > 0) {
        swap_buffers(&post->buffers, POST_DETAILS, POST_SPARE, HISTORY_BUFFERS);
        post->history_frames = post->spare_frames;
        post->spare_frames = 0;
    }
    post->history_frames = post->desc.cut ? 1 : MAX(post->history_frames + 1, 1U);
    post->spare_frames =
        relay == RELAY_START_SPARE && !post->desc.cut ? 1 : post->spare_frames + (post->spare_frames > 0);
    if (!post->desc.temporal)
        return;
    swap_buffers(&post->buffers, POST_DETAILS, POST_PAST_DETAILS, HISTORY_PLANES);
    swap_buffers(&post->buffers, POST_SPARE, POST_SPARE + HISTORY_PLANES, HISTORY_PLANES);
}

static bool hold_pictures(post_state *post, myr_device *device, bool has_spare, myr_error *error)
{
    uint64_t size = post_collects(post) ? plane_bytes((plane){0, post->desc.width, post->desc.height}) : 0;
    post_buffers *buffers = &post->buffers;
    bool is_temporal = post->desc.temporal;
    for (uint32_t i = 0; i < HISTORY_BUFFERS; i++)
        if (!post_hold(buffers, device, POST_DETAILS + i, is_temporal || i == 0 ? size : 0, error) ||
            !post_hold(buffers, device, POST_SPARE + i, is_temporal && has_spare ? size : 0, error))
            return false;
    return post_hold(buffers, device, POST_LIGHT, size, error);
}

bool post_begin(post_state *post, frame_context *context, const myr_frame_desc *desc, bool is_linear,
                history_relay relay, myr_error *error)
{
    const myr_effects_desc *effects = &desc->effects;
    const myr_frame_desc *last = &post->desc;
    uint32_t show = find_view(desc->show);
    bool follows = last->temporal && !desc->cut && show == post->show && last->width == desc->width &&
                   last->height == desc->height && last->transparent == desc->transparent;
    post->exposure_change = follows ? exp2f(CLAMP(desc->exposure - last->exposure, -16, 16)) : 0;
    post->desc = *desc;
    post->show = show;
    post->is_linear = is_linear;
    pass_history_on(post, relay);
    post_buffers *buffers = &post->buffers;
    myr_device *device = context->device;
    return hold_pictures(post, device, relay != RELAY_NONE, error) &&
           focus_hold(buffers, device, desc, effects->f_number > 0, error) &&
           post_hold(buffers, device, POST_BLOOM, effects->bloom > 0 ? bloom_bytes(desc->width, desc->height) : 0,
                     error) &&
           finish_upload(&post->tables, buffers, context, effects, error);
}

// The pixels of the picture that a tile of the drawn size stands for.
static pixel_area enlarged(const view_request *request, const myr_frame_desc *desc)
{
    tile kept = request->kept;
    uint32_t left = kept.left * desc->width / request->picture_width;
    uint32_t top = kept.top * desc->height / request->picture_height;
    return (pixel_area){left, top, (kept.left + kept.width) * desc->width / request->picture_width - left,
                        (kept.top + kept.height) * desc->height / request->picture_height - top};
}

static history_planes planes_from(const post_buffers *buffers, post_buffer details)
{
    return (history_planes){post_address(buffers, details), post_address(buffers, details + 1),
                            post_address(buffers, details + 2), post_address(buffers, details + 3)};
}

static bool covers_every_sample(const post_state *post, const drawable_scene *scene)
{
    return post->show == SHOW_FINAL && !post->desc.transparent &&
           (scene->sky->has_sky || scene->lights->environment.pixels);
}

static void declare_temporal(const post_state *post, const screen *on, graph_resource light, post_buffer history,
                             bool follows)
{
    const post_buffers *buffers = &post->buffers;
    const graph_resource *next = buffers->resources + history, *past = next + HISTORY_PLANES;
    temporal_parameters parameters = {{post_address(buffers, POST_LIGHT), post->desc.width, post->desc.height},
                                      planes_from(buffers, history),
                                      planes_from(buffers, history + HISTORY_PLANES),
                                      enlarged(on->request, &post->desc),
                                      describe_lens(&post->desc),
                                      (float)on->request->picture_height / (float)post->desc.height,
                                      follows ? post->exposure_change : 0};
    graph_add(on->frame,
              &(graph_pass){"temporal antialiasing",
                            .uses = {SCREEN_USES(on), READS(light), READS(on->distances), READS(on->motion),
                                     READS(past[0]), READS(past[1]), READS(past[2]), READS(past[3]),
                                     WRITES(buffers->resources[POST_LIGHT]), WRITES(next[0]), WRITES(next[1]),
                                     WRITES(next[2]), WRITES(next[3]), READS(on->unrest ? on->unrest : on->distances)},
                            PARAMETERS(parameters),
                            .kernel = {&shader_temporal_comp,
                                       NULL,
                                       {post->desc.tonemap, on->unrest != 0, covers_every_sample(post, on->scene)}},
                            POST_GROUPS(parameters.area)});
}

// With one sample nothing is summed, but something must be bound.
static graph_use use_of_sums(const post_state *post, const screen *on, post_buffer which)
{
    graph_resource sums = post->buffers.resources[which];
    return sums ? (graph_use)WRITES(sums) : (graph_use)READS(on->distances);
}

static void declare_collection(const post_state *post, const screen *on, graph_resource light)
{
    held_picture target = post_picture(&post->buffers, POST_DETAILS, &post->desc);
    collect_parameters parameters = {target.planes, area_of(on->request->kept), describe_lens(&post->desc)};
    graph_add(
        on->frame,
        &(graph_pass){"collect samples",
                      .uses = {SCREEN_USES(on), READS(light), READS(on->distances), use_of_sums(post, on, POST_SUMS),
                               use_of_sums(post, on, POST_DETAIL_SUMS), WRITES(target.light), WRITES(target.details)},
                      PARAMETERS(parameters), .kernel = {&shader_collect_comp, NULL, {post->desc.tonemap}},
                      POST_GROUPS(parameters.kept)});
}

static uint32_t steps_of(const post_state *post)
{
    uint32_t behind = post->desc.transparent ? FINISH_TRANSPARENT : post->show == SHOW_FINAL ? FINISH_BACKDROP : 0;
    return finish_steps(&post->desc.effects) | behind | (post->is_linear ? FINISH_LINEAR : 0) |
           (post->show == SHOW_BLOOM ? FINISH_SHOWS_GLOW : 0);
}

static void declare_output(const post_state *post, const screen *on, graph_resource light, graph_resource picture)
{
    finish_settings settings = describe_finish(&post->buffers, &post->desc, on->request->kept, post->backdrop);
    on->frame->stage = "display";
    graph_add(on->frame, &(graph_pass){"display",
                                       .uses = {SCREEN_USES(on), READS(light), use_of_sums(post, on, POST_SUMS),
                                                WRITES(picture), FINISH_USES(&post->buffers)},
                                       PARAMETERS(settings), .kernel = {&shader_output_comp, NULL, {steps_of(post)}},
                                       POST_GROUPS(settings.area)});
}

static void declare_settled_output(const post_state *post, const screen *on, graph_resource picture)
{
    settled_output_parameters parameters = {
        describe_finish(&post->buffers, &post->desc, on->request->kept, post->backdrop), on->settled.list_address};
    on->frame->stage = "display";
    graph_add(on->frame,
              &(graph_pass){"display",
                            .uses = {SCREEN_USES(on), READS(on->settled.records), READS(on->settled.list),
                                     WRITES(picture), FINISH_USES(&post->buffers)},
                            PARAMETERS(parameters), .kernel = {&shader_output_settled_comp, NULL, {steps_of(post)}},
                            POST_GROUPS(parameters.finish.area)});
}

bool post_declare_sample(post_state *post, const screen *on, graph_resource picture, myr_error *error)
{
    post->backdrop = on->backdrop;
    const myr_effects_desc *effects = &post->desc.effects;
    myr_device *device = on->context->device;
    bool has_samples = on->settled.is_all_light && !post_collects(post); // so that they need no sums
    uint64_t summed = on->request->sample_count > 1 && !has_samples ? tile_pixels(on->request->area) : 0;
    if (!post_hold(&post->buffers, device, POST_SUMS, summed * sizeof(vec4), error) ||
        !post_hold(&post->buffers, device, POST_DETAIL_SUMS, post_collects(post) ? summed * sizeof(vec4) : 0, error))
        return false;
    post_import(&post->buffers, on->frame);
    declare_meter(&post->buffers, on);
    screen source = *on;
    if ((post->show == SHOW_FOCUS && effects->f_number == 0) || (post->show == SHOW_BLOOM && effects->bloom == 0))
        show_buffer(&source, on->distances, (shown_buffer){ITEM_FLOAT, .stride = 1});
    graph_resource light = source.shown ? source.shown : source.radiance;
    on->frame->stage = "antialiasing";
    if (post->desc.temporal && post->spare_frames > 0) // first, as both write the light
        declare_temporal(post, on, light, POST_SPARE, post->spare_frames > 1);
    if (post->desc.temporal)
        declare_temporal(post, on, light, POST_DETAILS, true);
    else if (post_collects(post))
        declare_collection(post, on, light);
    else if (!has_samples)
        declare_output(post, on, light, picture);
    else if (on->request->sample_index + 1 == on->request->sample_count)
        declare_settled_output(post, on, picture);
    return true;
}

void post_declare_effects(const post_state *post, graph *frame)
{
    const myr_effects_desc *effects = &post->desc.effects;
    held_picture picture = post_picture(&post->buffers, POST_DETAILS, &post->desc);
    if (effects->f_number > 0)
        picture = declare_focus(&post->buffers, frame, &post->desc, &picture, post->show == SHOW_FOCUS);
    if (effects->bloom > 0)
        declare_bloom(&post->buffers, frame, &picture, effects->bloom_spread);
}

void post_declare_display(const post_state *post, graph *frame, tile band, graph_resource picture)
{
    const post_buffers *buffers = &post->buffers;
    const myr_effects_desc *effects = &post->desc.effects;
    display_parameters parameters = {describe_finish(buffers, &post->desc, band, post->backdrop),
                                     {post_address(buffers, POST_LIGHT), post->desc.width, post->desc.height},
                                     post_address(buffers, POST_BLOOM),
                                     (float)effects->bloom,
                                     (float)effects->distortion,
                                     (float)effects->chromatic_aberration};
    frame->stage = "display";
    graph_add(frame, &(graph_pass){"display",
                                   .uses = {[1] = WRITES(picture),
                                            READS(buffers->resources[POST_LIGHT]),
                                            READS(buffers->resources[POST_BLOOM]),
                                            FINISH_USES(buffers)},
                                   PARAMETERS(parameters), .kernel = {&shader_display_comp, NULL, {steps_of(post)}},
                                   POST_GROUPS(band)});
}

void post_free(post_state *post, myr_device *device)
{
    post_release(&post->buffers, device);
    *post = (post_state){0};
}
