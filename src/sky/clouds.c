#include "sky/clouds.h"

#include "base/curves.h"
#include "geometry/camera.h"
#include "scene/sky.h"

enum { SAMPLES_OF_A_FINE_STILL = 8 };

vec3 place_in_pattern(dvec3 place, double period)
{
    return (vec3){fract(place.x / period), fract(place.y / period), fract(place.z / period)};
}

// The value that about that share of a normal distribution lies above.
static float threshold_for(double coverage)
{
    double share = CLAMP(coverage, 1e-3, 0.998);
    return (float)(log((1 - share) / share) / 1.7);
}

cloud_values describe_clouds(const myr_sky_desc *sky, double seconds, dvec3 eye, distant_light light)
{
    uint32_t state = sky->seed;
    dvec3 place = dvec3_scale(eye, sky->meters_per_unit / 1000);
    double eye_height = place.y = meters_above_level(sky, eye.y) / 1000;
    place.x += random_unit(&state) * 1000;
    place.z += random_unit(&state) * 1000;
    dvec3 drift = dvec3_scale((dvec3){sky->wind[0], 0, sky->wind[1]}, seconds / 1000);
    dvec3 carried = dvec3_sub(place, drift);
    // Billows well up through a cloud as it drifts, and the small ones faster.
    double risen = dvec3_length(drift) * 0.15;
    vec3 weather = place_in_pattern(carried, WEATHER_PERIOD);
    vec3 cirrus = place_in_pattern(dvec3_sub(carried, drift), CIRRUS_PERIOD);
    return (cloud_values){
        .light = light,
        .weather_offset = {weather.x, weather.z},
        .cirrus_offset = {cirrus.x, cirrus.z},
        .billow_offset = place_in_pattern((dvec3){carried.x, carried.y - risen, carried.z}, BILLOW_PERIOD),
        .detail_offset = place_in_pattern((dvec3){carried.z, carried.x, carried.y - 2 * risen}, DETAIL_PERIOD),
        .base = (float)(sky->cloud_height / 1000 - eye_height),
        .thickness = (float)(sky->cloud_thickness / 1000),
        .threshold = threshold_for(sky->cloud_coverage),
        .extinction = (float)(30 * sky->cloud_density),
        .shadow = (float)(sky->cloud_shadow * (1 + (1 - sky->cloud_shadow) * pow(sky->cloud_coverage, 4))),
        .cirrus_height = (float)(sky->cirrus_height / 1000 - eye_height),
        .cirrus_threshold = threshold_for(sky->cirrus_coverage)};
}

// Clouds are soft enough for fewer texels than the picture has pixels, the more so the larger it is.
static double cloud_map_scale(const myr_frame_desc *desc, uint32_t samples)
{
    static const double scales_at_1080p[] = {
        [MYR_QUALITY_HIGH] = 0.5, [MYR_QUALITY_MEDIUM] = 0.375, [MYR_QUALITY_LOW] = 0.25};
    double size = sqrt((double)desc->width * desc->height / (1920 * 1080));
    return MIN(scales_at_1080p[desc->quality] * (samples >= SAMPLES_OF_A_FINE_STILL ? 2 : 1) * pow(size, -0.55), 1);
}

cloud_view describe_cloud_map(const myr_sky_desc *sky, const myr_frame_desc *desc, uint32_t samples, box scene_bounds)
{
    static const float step_scales[] = {[MYR_QUALITY_HIGH] = 1, [MYR_QUALITY_MEDIUM] = 1.4F, [MYR_QUALITY_LOW] = 2};
    const myr_camera *camera = &desc->camera;
    camera_axes axes = camera_get_axes(camera);
    bool orthographic = camera->ortho_height > 0;
    double half_height =
        orthographic ? camera->ortho_height * sky->meters_per_unit / 2000 : tan(camera->fov * RADIANS_PER_DEGREE / 2);
    double scale = cloud_map_scale(desc, samples);
    double lowest = MIN(sky->cloud_coverage > 0 ? sky->cloud_height : INFINITY, sky->cirrus_height);
    return (cloud_view){.forward = vec3_from(axes.forward),
                        .right = vec3_from(dvec3_scale(axes.right, half_height * desc->width / desc->height)),
                        .up = vec3_from(dvec3_scale(axes.up, half_height)),
                        .orthographic = orthographic,
                        .width = (uint32_t)ceil(desc->width * scale),
                        .height = (uint32_t)ceil(desc->height * scale),
                        .step_scale = step_scales[desc->quality] * (samples > 1 ? 0.65F : 1),
                        .reaches_scene = meters_above_level(sky, MAX(scene_bounds.max.y, camera->eye[1])) > lowest};
}
