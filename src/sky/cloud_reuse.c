#include "sky/cloud_reuse.h"

#include "base/maths.h"

static const float margin_share = 0.04F; // of the map's size, on each side
// A wide map costs more than an exact one, so it must promise to last this long.
static const float fewest_frames = 3;

// In kilometres, from where the cumulus are to where they were.
static vec3 drift_between(const cloud_values *then, const cloud_values *now)
{
    return (vec3){WEATHER_PERIOD * remainderf(now->weather_offset.x - then->weather_offset.x, 1),
                  then->base - now->base,
                  WEATHER_PERIOD * remainderf(now->weather_offset.y - then->weather_offset.y, 1)};
}

// True if they differ only by a drift of up to `angle`, as it would look straight overhead.
static bool look_alike(const cloud_values *then, const cloud_values *now, double angle)
{
    double drift = dvec3_length(dvec3_from(drift_between(then, now)));
    double cirrus_rise = fabsf((then->cirrus_height - then->base) - (now->cirrus_height - now->base));
    return dvec3_length(dvec3_from(vec3_sub(then->light.direction, now->light.direction))) == 0 &&
           dvec3_length(dvec3_from(vec3_sub(then->light.irradiance, now->light.irradiance))) == 0 &&
           then->thickness == now->thickness && then->threshold == now->threshold &&
           then->extinction == now->extinction && then->cirrus_threshold == now->cirrus_threshold &&
           drift + cirrus_rise <= angle * MIN(now->base, now->cirrus_height / 2);
}

bool ambient_map_will_do(const cloud_values *drawn, const cloud_values *now)
{
    return look_alike(drawn, now, M_PI / AMBIENT_MAP_HEIGHT / 12);
}

// By whole texels, so that those of the picture stay where they are.
static cloud_view widen(cloud_view view, float share)
{
    uint32_t width = view.width + 2 * (uint32_t)ceilf((float)view.width * share + CLOUD_MAP_REACH + 1);
    uint32_t height = view.height + 2 * (uint32_t)ceilf((float)view.height * share + CLOUD_MAP_REACH + 1);
    view.right = vec3_scale(view.right, (float)width / (float)view.width);
    view.up = vec3_scale(view.up, (float)height / (float)view.height);
    view.width = width;
    view.height = height;
    view.kind = CLOUD_MAP_WIDE;
    return view;
}

cloud_view widest_cloud_map(cloud_view view)
{
    return view.kind == CLOUD_MAP_EXACT ? widen(view, margin_share) : view;
}

static double texel_angle(const cloud_view *view)
{
    return 2 * dvec3_length(dvec3_from(view->up)) / view->height;
}

// Whether the ray, and the texels that are read around it, lie within the map along one of its axes.
static bool is_within(dvec3 ray, vec3 forward, vec3 axis, uint32_t texels)
{
    dvec3 along = dvec3_from(axis);
    double room = 1 - 2.0 * (CLOUD_MAP_REACH + 1) / texels;
    return fabs(dvec3_dot(ray, along)) <= room * dvec3_dot(along, along) * dvec3_dot(ray, dvec3_from(forward));
}

static bool covers(const cloud_view *map, const cloud_view *view)
{
    for (int corner = 0; corner < 4; corner++) {
        vec3 across = vec3_add(vec3_scale(view->right, corner & 1 ? 1 : -1), vec3_scale(view->up, corner & 2 ? 1 : -1));
        dvec3 ray = dvec3_from(vec3_add(view->forward, across));
        if (!is_within(ray, map->forward, map->right, map->width) ||
            !is_within(ray, map->forward, map->up, map->height))
            return false;
    }
    return !map->orthographic && !view->orthographic && map->step_scale == view->step_scale &&
           texel_angle(map) < 1.1 * texel_angle(view);
}

// Low clouds are farther away, and so drift more slowly, than those overhead.
static bool stands_in(const cloud_picture *then, const cloud_picture *now, double texels)
{
    const cloud_view *view = &now->view;
    double highest = CLAMP(view->forward.y + fabsf(view->up.y) + fabsf(view->right.y), 0.1, 1);
    return then->view.kind == CLOUD_MAP_WIDE && covers(&then->view, view) &&
           look_alike(&then->clouds, &now->clouds, texels * texel_angle(view) / highest);
}

cloud_view choose_cloud_map(const cloud_picture *now, const cloud_picture *last, const cloud_picture *drawn,
                            bool has_cumulus)
{
    if (drawn && stands_in(drawn, now, 1)) {
        cloud_view kept = drawn->view;
        kept.kind = CLOUD_MAP_KEPT;
        kept.reaches_scene = now->view.reaches_scene;
        if (has_cumulus)
            kept.slide = vec3_scale(drift_between(&drawn->clouds, &now->clouds),
                                    1 / (now->clouds.base + now->clouds.thickness / 4));
        return kept;
    }
    bool would_last = last->view.width > 0 &&
                      stands_in(&(cloud_picture){widen(last->view, margin_share / fewest_frames), last->clouds}, now,
                                1 / fewest_frames);
    return would_last ? widest_cloud_map(now->view) : now->view;
}
