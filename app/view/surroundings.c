#include "surroundings.h"

#include "paths.h"
#include "ui.h"

#include <stdio.h>
#include <string.h>

#define SUN(member) FIELD(myr_sun, member)
#define ENVIRONMENT(member) FIELD(myr_environment_desc, member)
#define SKY(member) FIELD(myr_sky_desc, member)
#define FOG(member) FIELD(myr_fog_desc, member)
#define WIND(member) FIELD(myr_wind_desc, member)

static const control sun_controls[] = {
    {SUN(direction), "Direction", CONTROL_DIRECTION, -10},
    {SUN(intensity), "Intensity", CONTROL_FACTOR, 0.03, 100, "%.2f"},
    {SUN(color), "Colour", CONTROL_COLOR},
    {SUN(angular_diameter), "Softness", CONTROL_FACTOR, 0.1, 30, "%.2f°"},
    {SUN(cascades), "Shadow maps", CONTROL_WHOLE, 0, MYR_MAX_CASCADES},
    {SUN(shadow_distance)},
    {0},
};

// A map has no use for those after the first two.
enum { MAP_CONTROLS = 2 };

static const control environment_controls[] = {
    {ENVIRONMENT(intensity), "Intensity", CONTROL_FACTOR, 0.01, 100, "%.2f"},
    {ENVIRONMENT(rotation), "Rotation", CONTROL_NUMBER, -180, 180, "%.0f°"},
    {ENVIRONMENT(zenith), "Zenith", CONTROL_COLOR},
    {ENVIRONMENT(horizon), "Horizon", CONTROL_COLOR},
    {ENVIRONMENT(ground), "Ground", CONTROL_COLOR},
    {0},
};

// The first places the sun, or else the next four do. The scene tells the fields that are not here.
enum { CLOCK_CONTROLS = 4 };

static const control sky_controls[] = {
    {SKY(sun_direction), "Direction", CONTROL_DIRECTION, -60},
    {SKY(hour), "Hour", CONTROL_NUMBER, 0, 24},
    {SKY(day), "Day of the year", CONTROL_NUMBER, 1, 366, "%.0f"},
    {SKY(latitude), "Latitude", CONTROL_NUMBER, -90, 90, "%.0f°"},
    {SKY(north), "North", CONTROL_NUMBER, -180, 180, "%.0f°"},
    {SKY(haze), "Haze", CONTROL_FACTOR, 0.1, 50, "%.1f"},
    {SKY(cloud_coverage), "Clouds", CONTROL_NUMBER, 0, 1},
    {SKY(cloud_height), "Cloud height", CONTROL_FACTOR, 100, 10000, "%.0f m"},
    {SKY(cirrus_coverage), "Cirrus", CONTROL_NUMBER, 0, 1},
    {SKY(moon_phase), "Moon's phase", CONTROL_NUMBER, 0, 1},
    {SKY(level)},
    {SKY(meters_per_unit)},
    {SKY(cloud_shadow)},
    {0},
};

static const control fog_controls[] = {
    {FOG(density), "Density", CONTROL_DENSITY, 0.03, 100},
    {FOG(height), "Height", CONTROL_HEIGHT, -0.5, 1.5},
    {FOG(falloff), "Falloff", CONTROL_LENGTH, 0.0005, 2},
    {FOG(color), "Colour", CONTROL_COLOR},
    {FOG(anisotropy), "Glow towards lights", CONTROL_NUMBER, -0.9, 0.9},
    {FOG(noise), "Patchiness", CONTROL_NUMBER, 0, 1},
    {FOG(noise_size), "Size of patches", CONTROL_LENGTH, 0.001, 1},
    {FOG(wind), .kind = CONTROL_VECTOR},
    {FOG(distance)},
    {FOG(sunlight)},
    {FOG(ambient_light)},
    {FOG(lamplight)},
    {0},
};

static const control wind_controls[] = {
    {WIND(direction), "Direction", CONTROL_BEARING},
    {WIND(strength), "Strength", CONTROL_NUMBER, 0, 1},
    {WIND(gusts), "Gusts", CONTROL_NUMBER, 0, 1},
    {WIND(gust_spacing)},
    {WIND(gust_seconds)},
    {0},
};

static const struct {
    const char *key;
    size_t offset;
    const char *title;
    const control *controls;
} parts[PART_COUNT] = {
    {FIELD(surroundings, sun), "Sun", sun_controls},
    {FIELD(surroundings, environment), "Environment", environment_controls},
    {FIELD(surroundings, sky), "Sky", sky_controls},
    {FIELD(surroundings, fog), "Fog", fog_controls},
    {FIELD(surroundings, wind), "Wind", wind_controls},
};

static surroundings usual_surroundings(void)
{
    return (surroundings){myr_sun_default_desc(), myr_environment_default_desc(), myr_sky_default_desc(),
                          myr_fog_default_desc(), myr_wind_default_desc()};
}

static void fit_fog(myr_fog_desc *fog, const myr_info *scene)
{
    double size = scene_size(scene);
    fog->density = 2 / size;
    fog->height = scene->bounds_min[1];
    fog->falloff = size / 10;
    fog->noise_size = size / 5;
    for (int axis = 0; axis < 3; axis++)
        fog->wind[axis] *= size / 200;
}

void surroundings_read(surroundings *around, const myr_scene *scene, const char *path, const json_t *document)
{
    *around = usual_surroundings();
    for (int i = 0; i < PART_COUNT; i++) {
        const json_t *object = json_object_get(document, parts[i].key);
        around->is_on[i] = object != NULL;
        controls_read(parts[i].controls, object, (char *)around + parts[i].offset);
    }
    around->is_on[PART_SKY] = myr_scene_get_sky(scene, &around->sky);
    myr_info info = myr_scene_info(scene);
    if (!around->is_on[PART_FOG])
        fit_fog(&around->fog, &info);
    const char *map = json_string_value(json_object_get(json_object_get(document, "environment"), "path"));
    if (map)
        path_beside_file(around->map, path, map);
}

static void mark_edited(surroundings *around, part which)
{
    around->is_edited[which] = around->is_pending[which] = true;
}

void surroundings_use_map(surroundings *around, const char *path)
{
    snprintf(around->map, sizeof around->map, "%s", path);
    around->environment = myr_environment_default_desc();
    for (part i = PART_SUN; i <= PART_SKY; i++) {
        around->is_on[i] = i == PART_ENVIRONMENT;
        mark_edited(around, i);
    }
}

static bool edit_environment(surroundings *around, const myr_info *scene)
{
    if (!around->map[0]) {
        bool changed = controls_edit(environment_controls, &around->environment, scene);
        ui_text(UI_DIM, "Drop an .hdr or .exr file to light by it.");
        return changed;
    }
    control of_map[MAP_CONTROLS + 1] = {0};
    memcpy(of_map, environment_controls, sizeof(control[MAP_CONTROLS]));
    ui_pair("Map", file_name(around->map));
    bool changed = controls_edit(of_map, &around->environment, scene);
    if (!ui_button("Use a gradient", false))
        return changed;
    around->map[0] = '\0';
    return true;
}

static bool edit_sky(myr_sky_desc *sky, const myr_info *scene)
{
    double *sun = sky->sun_direction, placed[3], moon[3];
    bool follows_clock = sun[0] == 0 && sun[1] == 0 && sun[2] == 0;
    myr_error error;
    bool changed = ui_switch("The clock places the sun", &follows_clock);
    if (changed && follows_clock)
        memset(sun, 0, sizeof sky->sun_direction);
    else if (changed && myr_sky_directions(sky, 0, placed, moon, &error))
        memcpy(sun, placed, sizeof placed);
    if (follows_clock)
        return controls_edit(sky_controls + 1, sky, scene) || changed;
    changed |= controls_edit((const control[]){sky_controls[0], {0}}, sky, scene);
    return controls_edit(sky_controls + 1 + CLOCK_CONTROLS, sky, scene) || changed;
}

void surroundings_edit(surroundings *around, part which, const myr_info *scene)
{
    bool is_outshone = which < PART_SKY && around->is_on[PART_SKY];
    ui_begin_group(parts[which].key, !is_outshone);
    bool changed = ui_heading(parts[which].title, &around->is_on[which]);
    if (is_outshone)
        ui_hint("The sky lights the scene");
    else if (around->is_on[which] && which == PART_ENVIRONMENT)
        changed |= edit_environment(around, scene);
    else if (around->is_on[which] && which == PART_SKY)
        changed |= edit_sky(&around->sky, scene);
    else if (around->is_on[which])
        changed |= controls_edit(parts[which].controls, (char *)around + parts[which].offset, scene);
    ui_end_group();
    if (changed)
        mark_edited(around, which);
}

static bool apply_part(const surroundings *around, part which, myr_scene *scene, myr_error *error)
{
    const void *desc = around->is_on[which] ? (const char *)around + parts[which].offset : NULL;
    myr_environment_desc environment = around->environment;
    environment.path = around->map[0] ? around->map : NULL;
    switch (which) {
    case PART_SUN:
        return myr_scene_set_sun(scene, desc, error);
    case PART_ENVIRONMENT:
        return myr_scene_set_environment(scene, desc ? &environment : NULL, error);
    case PART_SKY:
        return myr_scene_set_sky(scene, desc, error);
    case PART_FOG:
        return myr_scene_set_fog(scene, desc, error);
    default:
        return myr_scene_set_wind(scene, desc, error);
    }
}

bool surroundings_apply(surroundings *around, myr_scene *scene, bool is_dragging, bool *changed, myr_error *error)
{
    for (part i = 0; i < PART_COUNT; i++) {
        if (!around->is_pending[i] || (i == PART_ENVIRONMENT && around->map[0] && is_dragging))
            continue;
        around->is_pending[i] = false;
        *changed = true;
        if (!apply_part(around, i, scene, error))
            return false;
    }
    return true;
}

static bool write_part(const surroundings *around, part which, json_t *document)
{
    const char *key = parts[which].key;
    if (!around->is_on[which]) {
        json_object_del(document, key);
        return true;
    }
    const surroundings usual = usual_surroundings();
    size_t offset = parts[which].offset;
    return (json_object_get(document, key) || json_object_set_new(document, key, json_object()) == 0) &&
           controls_write(parts[which].controls, (const char *)around + offset, (const char *)&usual + offset,
                          json_object_get(document, key));
}

bool surroundings_write(const surroundings *around, json_t *document, const char *path)
{
    for (part i = 0; i < PART_COUNT; i++)
        if (around->is_edited[i] && !write_part(around, i, document))
            return false;
    json_t *environment = json_object_get(document, "environment");
    json_object_del(environment, "path");
    return !environment || !around->map[0] ||
           json_object_set_new(environment, "path", path_to_json(path, around->map)) == 0;
}
