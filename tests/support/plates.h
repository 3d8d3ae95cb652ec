// Matt white squares that face along Z, and the light that lamps give them, by casting rays on the host.
#pragma once

#include "myriad/lamps.h"
#include "support/stage.h"

enum { MAX_PLATES = 32 };

typedef struct plate {
    dvec3 center;
    double half_side;
} plate;

typedef struct plate_stage {
    stage set;
    myr_device *device;
    myr_model square;
    plate plates[MAX_PLATES];
    uint32_t plate_count;
    ARRAY(myr_lamp_desc) lamps; // those that the reference knows of
} plate_stage;

// The final view, with no plates yet and no occlusion.
plate_stage plates_open(myr_device *device, uint32_t width, uint32_t height);
void plates_close(plate_stage *plates);
myr_instance plates_add(plate_stage *plates, dvec3 center, double half_side);
myr_lamp plates_add_lamp(plate_stage *plates, myr_lamp_desc lamp);

myr_lamp_desc point_lamp(dvec3 position, double intensity, double range);
myr_lamp_desc spot_lamp(myr_lamp_desc lamp, dvec3 direction, double inner_angle, double outer_angle);

// Compares a picture with the sum over all the lamps. Pixels within `penumbra` radians of a shadow's edge, as a lamp
// sees it, need only lie between light and dark. Returns how many pixels are lit.
size_t plates_check(plate_stage *plates, double penumbra);
