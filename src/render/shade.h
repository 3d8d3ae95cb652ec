// The passes that turn surfaces and lights into radiance.
#pragma once

#include "sky/sky.h"

// `show` is the final picture, or one of the terms that make it up. Returns a target like the screen's radiance.
graph_resource declare_opaque_shading(const lighting *lights, const sky_state *sky, const screen *on, uint32_t show);

// Puts the listed fragments over the screen's radiance, or for that view shows how many there are.
void declare_layers(const lighting *lights, const sky_state *sky, screen *on);

// Pixels that glass looks beyond its own.
uint32_t refraction_margin(const scene_store *store, uint32_t picture_height);
