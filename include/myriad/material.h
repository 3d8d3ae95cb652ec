// Textures, materials and decals.
#pragma once

#include "myriad/scene.h"
