// The sky and the air, for the passes that shade. Include lights.glsl first. Light is without the exposure.
layout(constant_id = SKY_CONSTANT) const uint SKY = 0;

bool has_sky()
{
    return false;
}

vec3 sky_background(uvec2 pixel, vec3 ray)
{
    return vec3(0);
}

// What the clouds let through of the sun.
vec3 sun_filter(vec3 position)
{
    return vec3(1);
}

// What lies between the eye and a point: the light that it adds, and the share that it lets through.
struct air_column {
    vec3 glow, clearness;
};

// `distance` is along the view direction, and NO_SURFACE for the background.
air_column air_before(uvec2 pixel, float distance)
{
    return air_column(vec3(0), vec3(1));
}
