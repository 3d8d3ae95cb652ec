// What shaders know of point and spot lamps.
#ifndef MYRIAD_LIGHT_LAMP_LAYOUT_H
#define MYRIAD_LIGHT_LAMP_LAYOUT_H

#include "base/shared.h"

SHARED_STRUCT(lamp_values) {
    uint64_t items;
};

#endif
