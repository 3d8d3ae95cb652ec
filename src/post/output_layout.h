// What the output pass shares with the host.
#ifndef MYRIAD_POST_OUTPUT_LAYOUT_H
#define MYRIAD_POST_OUTPUT_LAYOUT_H

#include "base/shared.h"

SHARED_STRUCT(output_parameters) {
    uint32_t tone_curve;
    uint32_t transparent, has_backdrop;
};

#endif
