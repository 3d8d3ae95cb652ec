// Automatic exposure and focus. The host reads the meter after a frame, and applies it to the next.
#pragma once

#include "geometry/screen.h"
#include "post/buffers.h"

// Zero has seen nothing.
typedef struct meter {
    bool has_light, has_distance; // what the last frame measured
    bool saw_light, saw_surface;  // and whether it had anything to go by
    double wanted_stops, wanted_distance;
    double stops, distance; // as far as they have adapted
} meter;

static inline bool focuses_itself(const myr_effects_desc *effects)
{
    return effects->f_number > 0 && effects->focus_distance == 0;
}

static inline bool needs_meter(const myr_effects_desc *effects)
{
    return effects->auto_exposure || focuses_itself(effects);
}

bool meter_hold(post_buffers *buffers, myr_device *device, const myr_effects_desc *effects, myr_error *error);
// Does nothing unless the meter is held and this is a tile's first sample.
void declare_meter(const post_buffers *buffers, const screen *on);

// `desc` is the frame that was drawn with the meter, with its whole exposure.
void meter_read(meter *state, const post_buffers *buffers, const myr_frame_desc *desc);

// Moves towards the last reading; all the way for 0 seconds.
void meter_adapt(meter *state, const myr_effects_desc *effects, double seconds);
