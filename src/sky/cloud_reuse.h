// Clouds are far and slow, so temporal frames keep their maps for as long as that would not show.
#pragma once

#include "sky/sky_layout.h"

// A map of the picture's clouds, and what it shows. Zero is none.
typedef struct cloud_picture {
    cloud_view view;
    cloud_values clouds;
} cloud_picture;

bool ambient_map_will_do(const cloud_values *drawn, const cloud_values *now);

// As large as any map that choose_cloud_map makes of this one.
cloud_view widest_cloud_map(cloud_view view);

// `now` and `last` are the exact maps of this frame and the last. `drawn` is what the buffer holds, or NULL if its
// light is out of date.
cloud_view choose_cloud_map(const cloud_picture *now, const cloud_picture *last, const cloud_picture *drawn,
                            bool has_cumulus);
