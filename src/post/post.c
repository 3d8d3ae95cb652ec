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

static bool hold_pictures(post_state *post, myr_device *device, myr_error *error)
{
    uint64_t pixels = post_collects(post) ? (uint64_t)post->desc.width * post->desc.height : 0;
    post_buffers *buffers = &post->buffers;
    bool is_temporal = post->desc.temporal;
    for (post_buffer which = POST_LIGHT; which <= POST_SLOPES; which += 2) {
        gpu_buffer *written = buffers->held[which];
        buffers->held[which] = buffers->held[which + is_temporal];
        buffers->held[which + is_temporal] = written;
        uint64_t size = pixels * (which == POST_DETAILS ? sizeof(uint32_t) : sizeof(uvec2));
        if (!post_hold(buffers, device, which, is_temporal || which <= POST_DETAILS ? size : 0, error) ||
            !post_hold(buffers, device, which + 1, is_temporal ? size : 0, error))
            return false;
    }
    return true;
}

bool post_begin(post_state *post, frame_context *context, const myr_frame_desc *desc, bool is_linear, myr_error *error)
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
    post_buffers *buffers = &post->buffers;
    myr_device *device = context->device;
    return hold_pictures(post, device, error) && focus_hold(buffers, device, desc, effects->f_number > 0, error) &&
           post_hold(buffers, device, POST_BLOOM, effects->bloom > 0 ? bloom_bytes(desc->width, desc->height) : 0,
                     error) &&

           finish_upload(&post->tables, buffers, context, effects, error);
}

static sample_curve curve_like(myr_tonemap tonemap)
{
    return (const sample_curve[]){[MYR_TONEMAP_NEUTRAL] = {0.76F, 0.24F},
                                  [MYR_TONEMAP_ACES] = {0.25F, 0.45F},
                                  [MYR_TONEMAP_REINHARD] = {0, 1},
                                  [MYR_TONEMAP_NONE] = {1e5F, 1}}[tonemap];
}

// `age` is 1 for the last frame's.
static held_picture collected(const post_state *post, int age)
{
    return post_picture(&post->buffers, POST_LIGHT + age, POST_DETAILS + age, &post->desc);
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

static void declare_temporal(const post_state *post, const screen *on, graph_resource light)
{
    const post_buffers *buffers = &post->buffers;
    held_picture target = collected(post, 0), history = collected(post, 1);
    temporal_parameters parameters = {target.planes,
                                      history.planes,
                                      post_address(buffers, POST_TRACKS),
                                      post_address(buffers, POST_OTHER_TRACKS),
                                      post_address(buffers, POST_SLOPES),
                                      post_address(buffers, POST_OTHER_SLOPES),
                                      enlarged(on->request, &post->desc),
                                      curve_like(post->desc.tonemap),
                                      (float)on->request->picture_height / (float)post->desc.height,
                                      post->exposure_change};
    graph_add(on->frame,
              &(graph_pass){
                  "temporal antialiasing",
                  .uses = {SCREEN_USES(on), READS(light), READS(on->distances), READS(on->motion), READS(history.light),
                           READS(history.details), READS(buffers->resources[POST_OTHER_TRACKS]),
                           READS(buffers->resources[POST_OTHER_SLOPES]), WRITES(target.light), WRITES(target.details),
                           WRITES(buffers->resources[POST_TRACKS]), WRITES(buffers->resources[POST_SLOPES])},
                  PARAMETERS(parameters), .kernel.shader = &shader_temporal_comp, POST_GROUPS(parameters.area)});
}

// With one sample nothing is summed, but something must be bound.
static graph_use use_of_sums(const post_state *post, const screen *on, post_buffer which)
{
    graph_resource sums = post->buffers.resources[which];
    return sums ? (graph_use)WRITES(sums) : (graph_use)READS(on->distances);
}

static void declare_collection(const post_state *post, const screen *on, graph_resource light)
{
    held_picture target = collected(post, 0);
    collect_parameters parameters = {target.planes, area_of(on->request->kept), curve_like(post->desc.tonemap)};
    graph_add(
        on->frame,
        &(graph_pass){"collect samples",
                      .uses = {SCREEN_USES(on), READS(light), READS(on->distances), use_of_sums(post, on, POST_SUMS),
                               use_of_sums(post, on, POST_DETAIL_SUMS), WRITES(target.light), WRITES(target.details)},
                      PARAMETERS(parameters), .kernel.shader = &shader_collect_comp, POST_GROUPS(parameters.kept)});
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

bool post_declare_sample(post_state *post, const screen *on, graph_resource picture, myr_error *error)
{
    post->backdrop = on->backdrop;
    const myr_effects_desc *effects = &post->desc.effects;
    myr_device *device = on->context->device;
    uint64_t summed = on->request->sample_count > 1 ? tile_pixels(on->request->area) : 0;
    if (!post_hold(&post->buffers, device, POST_SUMS, summed * sizeof(vec4), error) ||
        !post_hold(&post->buffers, device, POST_DETAIL_SUMS, post_collects(post) ? summed * sizeof(vec2) : 0, error))
        return false;
    post_import(&post->buffers, on->frame);
    declare_meter(&post->buffers, on);
    screen source = *on;
    if ((post->show == SHOW_FOCUS && effects->f_number == 0) || (post->show == SHOW_BLOOM && effects->bloom == 0))
        show_buffer(&source, on->distances, (shown_buffer){ITEM_COUNT, .stride = 1});
    graph_resource light = source.shown ? source.shown : source.radiance;
    on->frame->stage = "antialiasing";
    if (post->desc.temporal)
        declare_temporal(post, on, light);
    else if (post_collects(post))
        declare_collection(post, on, light);
    else
        declare_output(post, on, light, picture);
    return true;
}

void post_declare_effects(post_state *post, graph *frame)
{
    const myr_effects_desc *effects = &post->desc.effects;
    post->finished = collected(post, 0);
    if (effects->f_number > 0)
        post->finished = declare_focus(&post->buffers, frame, &post->desc, &post->finished, post->show == SHOW_FOCUS);
    if (effects->bloom > 0)
        declare_bloom(&post->buffers, frame, &post->finished, effects->bloom_spread);
}

void post_declare_display(const post_state *post, graph *frame, tile band, graph_resource picture)
{
    const post_buffers *buffers = &post->buffers;
    const myr_effects_desc *effects = &post->desc.effects;
    display_parameters parameters = {describe_finish(buffers, &post->desc, band, post->backdrop),
                                     post->finished.planes,
                                     post_address(buffers, POST_BLOOM),
                                     (float)effects->bloom,
                                     (float)effects->distortion,
                                     (float)effects->chromatic_aberration};
    graph_resource light = buffers->resources[buffers->held[POST_FOCUSED] ? POST_FOCUSED : POST_LIGHT];
    frame->stage = "display";
    graph_add(
        frame,
        &(graph_pass){
            "display",
            .uses = {[1] = WRITES(picture), READS(light), READS(buffers->resources[POST_BLOOM]), FINISH_USES(buffers)},
            PARAMETERS(parameters), .kernel = {&shader_display_comp, NULL, {steps_of(post)}}, POST_GROUPS(band)});
}

void post_free(post_state *post, myr_device *device)
{
    post_release(&post->buffers, device);
    *post = (post_state){0};
}
