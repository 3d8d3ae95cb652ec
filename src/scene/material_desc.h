// Between the public description of a material and the one in packs.
#pragma once

#include "import/material.h"
#include "myriad/material.h"

// `source` is one of the model's own.
myr_material_desc describe_material(const material *source, myr_model owner);

// Without its images and layers.
material material_from_desc(const myr_material_desc *desc);
