#include "sky/daylight.h"

#include "base/curves.h"
#include "scene/almanac.h"
#include "scene/sky.h"

static const double sun_irradiance = 5, real_disc_radius = 0.267 * RADIANS_PER_DEGREE;
// A little blue, so that it is nearly white after the air at noon.
static const dvec3 sun_color = {0.96, 1, 1.05};
// Added to that of direct light in the golden hour.
static const dvec3 golden_shift = {0.08, -0.14, -0.42};
// The moon and the night are far brighter than in nature, and as blue as they seem to the eye in the dark.
static const dvec3 full_moon_irradiance = {0.8, 1.12, 1.9}, night_glow = {0.022, 0.028, 0.044};
static const double moon_share_in_air = 0.07;
// The sun's elevation in degrees at which the moon takes over. Both are dark at that moment.
static const double handover = -5;

// As the sun sinks it is made brighter, like an eye that adapts but never fully.
static double adaptation(double elevation)
{
    static const struct {
        double elevation, stops;
    } keys[] = {{-90, 13}, {-14, 13}, {-10, 11.2}, {-6, 7.3}, {-3, 4.3},
                {0, 2.35}, {4, 1.2},  {12, 0.5},   {35, 0},   {91, 0}};
    size_t next = 1;
    while (keys[next].elevation < elevation)
        next++;
    double share = (elevation - keys[next - 1].elevation) / (keys[next].elevation - keys[next - 1].elevation);
    return exp2(keys[next - 1].stops + share * (keys[next].stops - keys[next - 1].stops));
}

// The host's transmittance_to_space, for one ray.
static dvec3 transmittance(const air_optics *optics, double height, double rise)
{
    enum { STEPS = 64 };
    double radius = PLANET_RADIUS + height, top = PLANET_RADIUS + AIR_HEIGHT;
    double horizon = -sqrt(1 - pow(PLANET_RADIUS / radius, 2)), risen = smoothstep(-0.006, 0.006, rise - horizon);
    rise = MAX(rise, horizon);
    double reach = sqrt(MAX(radius * radius * (rise * rise - 1) + top * top, 0)) - radius * rise;
    dvec3 depth = {0};
    for (int i = 0; i < STEPS && reach > 0; i++) {
        double along = (i + 0.5) / STEPS, distance = reach * along * along;
        double at = sqrt(radius * radius + distance * (2 * radius * rise + distance)) - PLANET_RADIUS;
        dvec3 extinction = dvec3_add(dvec3_add(dvec3_scale(dvec3_from(optics->rayleigh), RAYLEIGH_DENSITY(at)),
                                               dvec3_scale(dvec3_from(optics->haze), HAZE_DENSITY(at))),
                                     dvec3_scale(dvec3_from(optics->ozone), OZONE_DENSITY(at)));
        depth = dvec3_add(depth, dvec3_scale(extinction, 2 * reach * along / STEPS));
    }
    return dvec3_scale((dvec3){exp(-depth.x), exp(-depth.y), exp(-depth.z)}, risen);
}

static double height_above_ground(const myr_sky_desc *sky, double y)
{
    return CLAMP((sky->altitude + meters_above_level(sky, y)) / 1000, 0.01, 20000);
}

static air_values describe_air(const myr_sky_desc *sky, double eye_y)
{
    // Heights go in steps too small to see, so that a camera which walks about keeps its tables.
    double height = exp2(round(log2(height_above_ground(sky, eye_y)) * 32) / 32);
    return (air_values){.optics = {.rayleigh = {6.2e-3F, 13e-3F, 31e-3F},
                                   .haze = vec3_scale((vec3){0.018F, 0.023F, 0.03F}, (float)sky->haze),
                                   .ozone = {2.1e-3F, 1.75e-3F, 0.08e-3F},
                                   .ground = vec3_from(dvec3_load(sky->ground))},
                        .eye_height = (float)height,
                        .horizon = (float)-acos(PLANET_RADIUS / (PLANET_RADIUS + height)),
                        .multiple_scattering = (float)sky->multiple_scattering,
                        .overcast = (float)pow(sky->cloud_coverage, 2),
                        .ceiling = (float)((sky->altitude + sky->cloud_height + sky->cloud_thickness / 2) / 1000)};
}

static distant_light shine(dvec3 direction, dvec3 color, double factor)
{
    return (distant_light){vec3_from(direction), vec3_from(dvec3_scale(color, factor))};
}

static heaven_values describe_heavens(const myr_sky_desc *sky, const heavens *above, double elevation)
{
    // The discs are far dimmer than they should be, or a setting sun would still be white and bloom drown the picture.
    float sun = (float)(sky->intensity * (150 + 150 * smoothstep(0, 15, elevation)));
    float moon = (float)(sky->intensity * (0.4 + 0.8 * smoothstep(3, -8, elevation)));
    return (heaven_values){.sun_radiance = {sun, sun, sun},
                           .moon_radiance = {moon * 0.88F, moon, moon * 1.3F},
                           .moon_north = vec3_from(above->moon_north),
                           .sun_from_moon = vec3_from(above->sun_from_moon),
                           .galactic_center = vec3_from(above->galactic_center),
                           .galactic_pole = vec3_from(above->galactic_pole),
                           .sun_radius = (float)(real_disc_radius * sky->sun_size),
                           .moon_radius = (float)(real_disc_radius * sky->moon_size),
                           .starlight = (float)(sky->intensity * sky->stars * pow(smoothstep(-3, -14, elevation), 2))};
}

daylight find_daylight(const myr_sky_desc *sky, double seconds, double eye_y, double scene_y)
{
    heavens above = find_heavens(sky, seconds);
    double elevation = asin(CLAMP(above.sun.y, -1, 1)) / RADIANS_PER_DEGREE;
    double sun = sky->intensity * sun_irradiance * adaptation(elevation) * smoothstep(-20, -14, elevation);
    double night = sky->intensity * sky->night_intensity,
           lit_share = (1 - dvec3_dot(above.moon, above.sun_from_moon)) / 2;
    double moon = night * lit_share * smoothstep(handover, handover - 5, elevation);

    daylight light = {describe_air(sky, eye_y), describe_heavens(sky, &above, elevation)};
    light.air.lights[0] = shine(above.sun, sun_color, sun);
    light.air.lights[1] = shine(above.moon, full_moon_irradiance, moon * moon_share_in_air);
    light.air.night_glow = vec3_from(dvec3_scale(night_glow, night * smoothstep(0, -9, elevation)));
    light.air.fill = (float)(MAX(smoothstep(25, 3, elevation), 0.8 * light.air.overcast) +
                             2 * smoothstep(3, -2, elevation) + 2 * smoothstep(-2, -9, elevation));
    light.heavens.sun_glare = vec3_from(dvec3_scale(sun_color, MIN(sun, 20 * sky->intensity)));
    light.heavens.moon_glare = vec3_from(dvec3_scale(full_moon_irradiance, 0.2 * moon));
    bool is_day = elevation > handover;
    double golden = smoothstep(28, 9, elevation) * smoothstep(-3, 6, elevation);
    dvec3 beam_color = dvec3_add(sun_color, dvec3_scale(golden_shift, golden));
    light.key = is_day ? shine(above.sun, beam_color, sun * smoothstep(handover, handover + 1.5, elevation))
                       : shine(above.moon, full_moon_irradiance, moon);
    dvec3 share = transmittance(&light.air.optics, height_above_ground(sky, scene_y), light.key.direction.y);
    vec3 outside = light.key.irradiance;
    light.key_irradiance = (dvec3){outside.x * share.x, outside.y * share.y, outside.z * share.z};
    return light;
}
