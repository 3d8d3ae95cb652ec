// From an emitter's description to what its shaders read.
#include "geometry/materials.h"
#include "life/simulation.h"
#include "particles/emitters.h"

_Static_assert(EMITTER_ITEMS == MYR_MAX_EMITTER_ITEMS && EMIT_MESH == MYR_EMIT_MESH && ON_LIFE == MYR_ON_LIFE &&
                   BLEND_PREMULTIPLIED == MYR_BLEND_PREMULTIPLIED && GPU_MAX_TEXTURES < NO_IMAGE &&
                   sizeof(particle_pass) <= GPU_MAX_PARAMETER_BYTES,
               "see particles/layout.h");

static uvec2 frames_of(const myr_emitter_desc *desc)
{
    uint32_t built_in = desc->sprite == MYR_SPRITE_PUFF ? PUFF_FRAMES_ACROSS : 1;
    return desc->texture.id ? (uvec2){desc->flipbook[0], desc->flipbook[1]} : (uvec2){built_in, built_in};
}

static bool has_children(const emitter_set *set, const running_emitter *run)
{
    for (const running_emitter *other = run + 1; other < set->running.items + set->running.count; other++)
        if (other->parent == run)
            return true;
    return false;
}

uint32_t emitter_features(const emitter_set *set, const running_emitter *run, const drawable_scene *scene,
                          particle_setting setting)
{
    const myr_emitter_desc *desc = &run->source->desc;
    bool has_surfaces = scene->cell_count > 0, is_fogged = desc->fogged && setting.has_air;
    bool meets_scene = desc->scene_collision > 0 && has_surfaces && !desc->life;
    bool hides = desc->blend != MYR_BLEND_ADDITIVE;
    uvec2 frames = frames_of(desc);
    const struct {
        uint32_t feature;
        bool applies;
    } rules[] = {
        // Its last step can run with the drawing, which saves reading it again.
        {PARTICLES_STEP, !run->parent && !desc->life && !desc->lit && !is_fogged && !has_children(set, run)},
        {PARTICLES_CHILD, run->parent},
        {PARTICLES_MORTAL, desc->lifetime[1] > 0},
        {PARTICLES_NOISE, desc->noise > 0},
        {PARTICLES_COLLIDE, (desc->collider_count && !desc->life) || meets_scene},
        {PARTICLES_SCENE_DEPTH, meets_scene},
        {PARTICLES_LIFE, desc->life},
        {PARTICLES_LIT | SPRITES_SHADED, desc->lit},
        {PARTICLES_FOGGED, is_fogged},
        {PARTICLES_SORTED, hides || (set->hides && desc->sorted)},
        {PARTICLES_VARIED, desc->size[0] != desc->size[1] || desc->size_key_count || desc->color_key_count ||
                               desc->tint[0] != 1 || desc->tint[1] != 1 || desc->tint[2] != 1},
        {SPRITES_TEXTURED, run->source->texture.id},
        {SPRITES_FLIP, frames.x * frames.y > 1},
        {SPRITES_TURN, desc->stretch > 0 || desc->rotation[0] != 0 || desc->rotation[1] != 0 || desc->spin[0] != 0 ||
                           desc->spin[1] != 0},
        {SPRITES_MEET_SURFACES, has_surfaces},
        {SPRITES_IN_AIR, is_fogged && hides},
    };
    uint32_t features = 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        features |= rules[i].applies ? rules[i].feature : 0;
    return features;
}

static vec2 range_of(const double range[2], double scale)
{
    return (vec2){(float)(range[0] * scale), (float)(range[1] * scale)};
}

static vec3 vector_of(const double values[3])
{
    return vec3_from(dvec3_load(values));
}

static vec3 direction_of(const double values[3])
{
    return vec3_from(dvec3_normalize(dvec3_load(values)));
}

static vec3 place_of(const running_emitter *run, const double position[3])
{
    return vec3_from(dvec3_sub(dvec3_load(position), run->anchor));
}

static particle_lifetimes lifetimes_of(const running_emitter *run)
{
    const myr_emitter_desc *desc = &run->source->desc;
    // Emitters that have the same seed still differ.
    uint32_t state = desc->seed + run->id * 0x632be5abU;
    return (particle_lifetimes){desc->lifetime[1] > 0
                                    ? range_of(desc->lifetime, run->root->source->desc.steps_per_second)
                                    : (vec2){FOR_EVER, FOR_EVER},
                                random_next(&state), desc->dies_on_collision};
}

static void describe_births(const running_emitter *run, emitter_values *values)
{
    const myr_emitter_desc *desc = &run->source->desc;
    double per_second = run->root->source->desc.steps_per_second;
    double power = 1.0 / (desc->shape == MYR_EMIT_CONE ? 2 : 3) + desc->concentration;
    myr_transform axes = emitter_axes(desc);
    for (int i = 0; i < 3; i++)
        values->axes[i] = vec3_from((dvec3){axes.rows[0][i], axes.rows[1][i], axes.rows[2][i]});
    values->triangles = run->triangles ? run->triangles->address : 0;
    values->triangle_count = (uint32_t)run->source->triangles.count;
    values->own = lifetimes_of(run);
    values->dt = (float)(1 / per_second);
    values->shape = desc->shape;
    values->extent = vector_of(desc->extent);
    values->hollow = (float)pow(desc->hollow, 1 / power);
    values->radius_power = (float)power;
    values->twist = (float)(desc->twist * RADIANS_PER_DEGREE);
    values->spread = (float)(desc->spread * RADIANS_PER_DEGREE);
    values->inherit = (float)desc->inherit;
    values->orbit = (float)desc->orbit;
    values->speed = range_of(desc->speed, 1);
    if (!run->parent)
        return;
    values->parent = lifetimes_of(run->parent);
    values->trigger = desc->trigger;
    values->slots_per_parent = run->multiple / run->parent->multiple;
    values->trail_rate = (float)(desc->rate / per_second);
}

// Particle Life borrows the fields of births: see load_life_particle.
static void describe_life(const running_emitter *run, emitter_values *values)
{
    const myr_emitter_desc *desc = &run->source->desc;
    const double *size = desc->life->size;
    values->species_colors = run->life->colors->address;
    values->shape = is_deep(desc->life);
    values->extent = vec3_scale(values->extent, (float)(2 / fmax(size[0], fmax(size[1], size[2]))));
    values->inherit = (float)(desc->life->dt * desc->steps_per_second);
}

static void describe_forces(const running_emitter *run, emitter_values *values)
{
    const myr_emitter_desc *desc = &run->source->desc;
    values->gravity = vector_of(desc->gravity);
    values->wind = vector_of(desc->wind);
    values->drag = (float)desc->drag;
    values->noise = (float)desc->noise;
    values->noise_frequency = (float)(1 / desc->noise_size);
    for (const myr_attractor *it = desc->attractors; it < desc->attractors + desc->attractor_count; it++)
        values->attractors[values->attractor_count++] = (stored_attractor){
            place_of(run, it->position), (float)it->strength, (float)it->least, (float)(it->softening * it->softening)};
    for (const myr_vortex *it = desc->vortices; it < desc->vortices + desc->vortex_count; it++)
        values->vortices[values->vortex_count++] =
            (stored_vortex){place_of(run, it->position), direction_of(it->axis), (float)it->strength, (float)it->pull,
                            (float)(1 / it->radius)};
    for (const myr_collider *it = desc->colliders; it < desc->colliders + desc->collider_count; it++)
        values->colliders[values->collider_count++] =
            (stored_collider){place_of(run, it->position), it->radius > 0 ? (vec3){0, 1, 0} : direction_of(it->normal),
                              (float)it->radius};
    values->collision_maps = run->collision_maps ? run->collision_maps->address : 0;
    values->maps_center = vec3_from(dvec3_sub(run->maps_center, run->anchor));
    values->maps_reach = (float)run->maps_reach;
    values->bounce = (float)desc->bounce;
    values->friction = (float)desc->friction;
}

// Shaders start from 1, and a ramp that is over before the birth brings that to the first key. A key is `width`
// doubles.
static uint32_t ramps_of(const void *keys, uint32_t count, size_t width, curve_ramp *ramps)
{
    double before[5] = {-2, 1, 1, 1, 1}, key[5] = {0};
    for (uint32_t i = 0; i < count; i++) {
        memcpy(key, (const char *)keys + i * width * sizeof *key, width * sizeof *key);
        ramps[i] = (curve_ramp){(float)before[0],
                                (float)(1 / (i ? fmax(key[0] - before[0], 1e-9) : 1)),
                                {(float)(key[1] - before[1]), (float)(key[2] - before[2]), (float)(key[3] - before[3]),
                                 (float)(key[4] - before[4])}};
        memcpy(before, key, sizeof key);
    }
    return count;
}

static void describe_look(const running_emitter *run, const myr_frame_desc *frame, emitter_values *values)
{
    const myr_emitter_desc *desc = &run->source->desc;
    vec3 color = vec3_from(dvec3_scale(dvec3_load(desc->color), run->life ? run->life->brightest : 1));
    values->anchor = vec3_from(dvec3_sub(run->anchor, dvec3_load(frame->camera.eye)));
    values->near = (float)fmax(frame->camera.near, 1e-20);
    values->exposure = exp2f(frame->exposure);
    values->lag = (float)run->lag;
    values->blend = desc->blend;
    values->size_in_pixels = desc->size_in_pixels;
    values->random_frame = desc->random_frame;
    values->is_shadowed = desc->shadowed;
    values->frame_rate = (float)desc->frame_rate;
    values->size = range_of(desc->size, 1);
    values->rotation = range_of(desc->rotation, RADIANS_PER_DEGREE);
    values->spin = range_of(desc->spin, RADIANS_PER_DEGREE);
    values->aspect = (float)desc->aspect;
    values->stretch = (float)desc->stretch;
    values->sharpness = (float)(1 / fmax(desc->softness, 1e-20));
    values->color = (vec4){color.x, color.y, color.z, (float)desc->alpha};
    values->tint = vector_of(desc->tint);
    values->size_ramp_count = ramps_of(desc->size_curve, desc->size_key_count, 2, values->size_ramps);
    values->color_ramp_count = ramps_of(desc->color_curve, desc->color_key_count, 5, values->color_ramps);
}

static bool measure_texture(running_emitter *run, const drawable_scene *scene, myr_error *error)
{
    myr_texture texture = run->source->texture;
    if (!texture.id || memcmp(&texture, &run->measured, sizeof texture) == 0)
        return true;
    pack_pixels pixels = {0};
    if (texture.model.id && !pack_read_image(scene->models[texture.model.id - 1], texture.id - 1, &pixels, error))
        return false;
    free(pixels.data);
    const myr_image *own = texture.model.id ? NULL : &scene->materials->textures.items[texture.id - 1].image;
    run->texture_size = own ? (uvec2){own->width, own->height} : (uvec2){pixels.width, pixels.height};
    run->measured = texture;
    return true;
}

static bool describe_texture(running_emitter *run, frame_context *context, const drawable_scene *scene,
                             emitter_values *values, myr_error *error)
{
    const myr_emitter_desc *desc = &run->source->desc;
    texture_cache *textures = material_textures(geometry_store(context->geometry));
    bool is_premultiplied = desc->blend == MYR_BLEND_PREMULTIPLIED && desc->texture.id;
    uint32_t index;
    if (!measure_texture(run, scene, error) ||
        !texture_cache_request(textures, run->source->texture, is_premultiplied ? READ_COLOR : READ_BLENDED, &index,
                               error) ||
        !texture_cache_flush(textures, scene, context->commands, error))
        return false;
    uvec2 frames = frames_of(desc);
    values->frame_side = (float)MAX(MAX(run->texture_size.x / frames.x, run->texture_size.y / frames.y), 1);
    values->image = (index & NO_IMAGE) | (frames.x - 1) << IMAGE_COLUMNS_SHIFT | (frames.y - 1) << IMAGE_ROWS_SHIFT |
                    (is_premultiplied ? IMAGE_IS_PREMULTIPLIED : 0) |
                    (run->features & SPRITES_IN_AIR ? IMAGE_IN_AIR : 0);
    return true;
}

bool upload_emitter(running_emitter *run, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, particle_setting setting, myr_error *error)
{
    emitter_values values = {.lamp_count = setting.lamp_count};
    describe_births(run, &values);
    if (run->life)
        describe_life(run, &values);
    describe_forces(run, &values);
    describe_look(run, desc, &values);
    if (!describe_texture(run, context, scene, &values, error) ||
        !gpu_buffer_reserve(context->device, &run->values, sizeof values, GPU_MEMORY_DEVICE, "an emitter", error))
        return false;
    gpu_write(context->commands, run->values, 0, &values, sizeof values);
    return true;
}
