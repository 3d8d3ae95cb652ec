// The sun follows the Earth's elliptic orbit in a mean year. The moon keeps to the ecliptic, ahead by its phase.
#include "scene/almanac.h"

static const double days_per_year = 365.2422, days_per_month = 29.5306, obliquity = 23.437 * RADIANS_PER_DEGREE;

// Angles are in radians.
static dvec3 on_sphere(double longitude, double latitude)
{
    return (dvec3){cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
}

static dvec3 combine(dvec3 first, double first_share, dvec3 second, double second_share)
{
    return dvec3_add(dvec3_scale(first, first_share), dvec3_scale(second, second_share));
}

// In equatorial axes, which have +Z at the north pole and +X at the March equinox.
static dvec3 on_ecliptic(double longitude)
{
    return (dvec3){cos(longitude), sin(longitude) * cos(obliquity), sin(longitude) * sin(obliquity)};
}

static double sun_longitude(double day)
{
    const double perihelion_day = 3.9, perihelion_longitude = 283.3 * RADIANS_PER_DEGREE, eccentricity = 0.0167;
    double anomaly = 2 * M_PI * (day - perihelion_day) / days_per_year;
    return perihelion_longitude + anomaly + 2 * eccentricity * sin(anomaly);
}

// From equatorial axes to the scene's. `sidereal_angle` is the right ascension that is on the meridian.
static myr_transform horizon_transform(const myr_sky_desc *sky, double sidereal_angle)
{
    double turn = sky->north * RADIANS_PER_DEGREE, latitude = sky->latitude * RADIANS_PER_DEGREE;
    dvec3 up = {0, 1, 0}, north = {-sin(turn), 0, -cos(turn)}, east = dvec3_cross(north, up);
    dvec3 meridian = combine(up, cos(latitude), north, -sin(latitude));
    dvec3 x = combine(meridian, cos(sidereal_angle), east, -sin(sidereal_angle));
    dvec3 y = combine(meridian, sin(sidereal_angle), east, cos(sidereal_angle)), z = dvec3_cross(x, y);
    return (myr_transform){{{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}}};
}

static dvec3 unit_or(dvec3 direction, dvec3 otherwise)
{
    return dvec3_length(direction) > 1e-100 ? dvec3_normalize(direction) : otherwise;
}

// The unit direction at right angles to `axis` that is nearest to `direction`.
static dvec3 across(dvec3 axis, dvec3 direction)
{
    dvec3 normal = dvec3_cross(axis, direction);
    if (dvec3_length(normal) < 1e-9)
        normal = dvec3_cross(axis, fabs(axis.y) < 0.5 ? (dvec3){0, 1, 0} : (dvec3){1, 0, 0});
    return dvec3_normalize(dvec3_cross(normal, axis));
}

heavens find_heavens(const myr_sky_desc *sky, double seconds)
{
    double days_passed = sky->hours_per_second * CLAMP(seconds, -1e15, 1e15) / 24, days = sky->hour / 24 + days_passed;
    double longitude = sun_longitude(sky->day + days);
    double elongation = 2 * M_PI * (sky->moon_phase + days_passed / days_per_month);
    dvec3 sun = on_ecliptic(longitude);
    myr_transform to_scene = horizon_transform(sky, atan2(sun.y, sun.x) + 2 * M_PI * (days - 0.5));
    heavens above = {.sun = unit_or(dvec3_load(sky->sun_direction), transform_direction(&to_scene, sun)),
                     .moon = unit_or(dvec3_load(sky->moon_direction),
                                     transform_direction(&to_scene, on_ecliptic(longitude + elongation))),
                     .galactic_center = transform_direction(
                         &to_scene, on_sphere(266.405 * RADIANS_PER_DEGREE, -28.936 * RADIANS_PER_DEGREE)),
                     .galactic_pole = transform_direction(
                         &to_scene, on_sphere(192.859 * RADIANS_PER_DEGREE, 27.128 * RADIANS_PER_DEGREE))};
    above.moon_north = across(above.moon, transform_direction(&to_scene, (dvec3){0, 0, 1}));
    above.sun_from_moon = combine(above.moon, cos(elongation), across(above.moon, above.sun), fabs(sin(elongation)));
    return above;
}
