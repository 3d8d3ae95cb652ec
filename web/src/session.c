// What the page calls: a simulation, its camera, and a draft of rules. page/simulator.js wraps each function.
//
// A call that fails returns false or NULL, and session_error tells why.
#include "gpu/webgpu/webgpu.h"
#include "life/simulation.h"
#include "myriad/life_edit.h"
#include "navigation.h"

#include <emscripten/em_macros.h>
#include <stdio.h>

#define EXPORT EMSCRIPTEN_KEEPALIVE
#define LEAST_SPAN 8.0        // world units from the top of the picture to its bottom
#define MOST_SPAN_IN_WORLDS 8 // and the most
#define MOST_FILL_ZOOM 4

typedef enum framing { FRAMING_FILL, FRAMING_WHOLE, FRAMING_FREE } framing;

typedef struct session {
    myr_device *device;
    myr_life *life;
    myr_life_rules draft;
    myr_camera camera;
    framing framing;
    double aspect; // of the last picture
    myr_life_stir stir;
    myr_error error;
    // What the last call lent to the page.
    char *file, link[MYR_LIFE_MAX_LINK];
    myr_life_state state;
} session;

EXPORT session *session_open(const char *name, bool is_cpu, double max_bound_bytes)
{
    // Browsers do not tell how much memory there is, so the failure of an allocation must.
    myr_device_info info = {.is_cpu = is_cpu, .memory = UINT64_MAX};
    snprintf(info.name, sizeof info.name, "%s", name);
    session *page = calloc(1, sizeof *page);
    if (page && (page->device = webgpu_device_open(&info, (uint64_t)max_bound_bytes, &page->error)))
        return page;
    free(page);
    return NULL;
}

EXPORT const char *session_error(const session *page)
{
    return page->error.message;
}

EXPORT const char *session_preset_name(const session *page, uint32_t index)
{
    (void)page;
    return myr_life_preset_name(index);
}

EXPORT bool session_read_preset(session *page, const char *name)
{
    return myr_life_preset(name, &page->draft, &page->error);
}

EXPORT bool session_read_link(session *page, const char *link)
{
    return myr_life_parse_link(link, &page->draft, &page->error);
}

EXPORT bool session_read_file(session *page, const char *json)
{
    return rules_from_json((bytes){(const uint8_t *)json, strlen(json)}, &page->draft, &page->error);
}

EXPORT const char *session_write_file(session *page)
{
    free(page->file);
    return page->file = rules_to_json(&page->draft, &page->error);
}

// Empty if no link describes the draft.
EXPORT const char *session_write_link(session *page)
{
    if (!myr_life_species_are_generated(&page->draft))
        return "";
    return myr_life_format_link(&page->draft, page->link, &page->error) ? page->link : NULL;
}

EXPORT void session_generate_species(session *page, uint32_t seed)
{
    page->draft.seed = seed;
    myr_life_generate_species(&page->draft);
}

EXPORT void session_set_species_count(session *page, uint32_t count)
{
    myr_life_set_species_count(&page->draft, count);
}

EXPORT void session_set_symmetry(session *page, bool symmetric)
{
    myr_life_set_symmetry(&page->draft, symmetric);
}

EXPORT void session_fit_world(session *page)
{
    myr_life_fit_world(&page->draft, is_deep(&page->draft) ? 3 : 2);
}

static bool restart(session *page, const myr_life_rules *rules, const myr_life_state *state)
{
    myr_life *fresh = myr_life_create(page->device, rules, state, &page->error);
    if (!fresh)
        return false;
    myr_life_destroy(page->life);
    page->life = fresh;
    return true;
}

// Puts the draft into effect, on the particles that exist or on new ones.
EXPORT bool session_apply(session *page, bool restarts)
{
    for (int axis = 0; axis < 3 && page->framing == FRAMING_FREE; axis++)
        if (page->draft.size[axis] != page->life->rules.size[axis])
            page->framing = FRAMING_FILL;
    if (page->life && !restarts)
        return myr_life_set_rules(page->life, &page->draft, &page->error);
    return restart(page, &page->draft, NULL);
}

// Places and moves are in heights of the picture, rightwards and downwards from its centre.

// Stirs during the next call that steps.
EXPORT void session_stir(session *page, double across, double down, double moved_across, double moved_down)
{
    double now[3], before[3];
    camera_point_at(&page->camera, across, down, now);
    camera_point_at(&page->camera, across - moved_across, down - moved_down, before);
    page->stir = (myr_life_stir){{now[0], now[1]},
                                 {now[0] - before[0], now[1] - before[1]},
                                 camera_span(&page->camera) * MAX(page->aspect, 1) / 32};
}

EXPORT void session_pan(session *page, double across, double down)
{
    page->framing = FRAMING_FREE;
    navigate_pan(&page->camera, across, down);
}

EXPORT void session_orbit(session *page, double across, double down)
{
    page->framing = FRAMING_FREE;
    (is_deep(&page->life->rules) ? navigate_orbit : navigate_pan)(&page->camera, across, down);
}

EXPORT void session_zoom_at(session *page, double factor, double across, double down)
{
    const double *size = page->life->rules.size;
    double span = camera_span(&page->camera), most = MOST_SPAN_IN_WORLDS * MAX(MAX(size[0], size[1]), size[2]);
    page->framing = FRAMING_FREE;
    navigate_zoom_at(&page->camera, span / CLAMP(span / factor, MIN(LEAST_SPAN, span), MAX(most, span)), across, down);
}

// Shows the whole world, or if it already does, fills the picture.
EXPORT void session_toggle_framing(session *page)
{
    page->framing = page->framing == FRAMING_WHOLE ? FRAMING_FILL : FRAMING_WHOLE;
}

EXPORT bool session_step(session *page, uint32_t steps, myr_life_method method)
{
    myr_life_step_desc desc = {.steps = steps, .stir = page->stir, .method = method};
    for (int axis = 0; axis < 2; axis++)
        desc.stir.drag[axis] /= MAX(steps, 1);
    page->stir = (myr_life_stir){0};
    return myr_life_step(page->life, &desc, &page->error);
}

// The canvas may become a little wider than asked, for the page to crop on both sides.
EXPORT bool session_draw(session *page, const char *canvas, uint32_t width, uint32_t height, float exposure,
                         myr_tonemap tonemap)
{
    const myr_life_rules *rules = &page->life->rules;
    myr_life_view view = myr_life_default_view(rules, width, height);
    page->aspect = (double)width / height;
    if (page->framing == FRAMING_FILL && !is_deep(rules))
        view.camera.ortho_height =
            MAX(MIN(rules->size[1], rules->size[0] / page->aspect), view.camera.ortho_height / MOST_FILL_ZOOM);
    if (page->framing != FRAMING_FREE)
        page->camera = view.camera;
    view.camera = page->camera;
    view.width = DIVIDE_UP(width, WEBGPU_WIDTH_STEP) * WEBGPU_WIDTH_STEP;
    view.exposure = exposure;
    view.tonemap = tonemap;
    return myr_life_draw(page->life, &view, NULL, &page->error) &&
           webgpu_present(page->life->commands, canvas, page->life->picture, view.width, height, &page->error);
}

EXPORT const myr_life_particle *session_read_particles(session *page)
{
    myr_life_free_state(&page->state);
    return myr_life_get_state(page->life, &page->state, &page->error) ? page->state.particles : NULL;
}

EXPORT bool session_write_particles(session *page, myr_life_particle *particles, uint32_t count)
{
    return restart(page, &page->life->rules, &(myr_life_state){particles, count});
}

EXPORT uint32_t session_particle_count(const session *page)
{
    return page->life->rules.particle_count;
}
