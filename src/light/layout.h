// What shaders know of a frame's lights.
#ifndef MYRIAD_LIGHT_LAYOUT_H
#define MYRIAD_LIGHT_LAYOUT_H

#include "light/ambient_layout.h"
#include "light/lamp_layout.h"
#include "light/shadow_layout.h"

// Every shader that includes lights.glsl has these.
#define LIGHTS_BINDING 4
#define LAMP_TILES_BINDING 5

// Specialisation constants, so that a frame pays only for the lights that it has. 0 to 3 are a pass's own.
#define LIGHT_CONSTANT 4 // the flags below
#define SHADOW_CONSTANT 5
#define LAMP_CONSTANT 6
#define AMBIENT_CONSTANT 7
#define SKY_CONSTANT 8

#define LIGHT_SUN 1u
#define LIGHT_STUDIO 2u
#define LIGHT_SUN_IS_KEY 4u // it is the studio's, and gives no light but through it

#define REFLECTANCE_SIDE 32u
#define SMOOTHEST_SHEEN 0.01F // as a squared roughness

SHARED_STRUCT(frame_lights) {
    // Each is a multiple of 8 bytes long, as C and GLSL pad differently.
    shadow_values shadows;
    lamp_values lamps;
    ambient_values ambient;
    uint64_t backdrop; // see studio_backdrop
    vec3 sun_direction;
    float sun_radius; // in radians
    vec3 sun_irradiance;
    float exposure; // a factor
    uint32_t reflectance_image;
};

#endif
