// A lamp of a model, where one of the model's instances has it now.
#pragma once

#include "import/model.h"

typedef struct placed_lamp {
    const model_lamp *lamp;
    dvec3 position, direction; // in the world; it shines along this unit vector
} placed_lamp;
