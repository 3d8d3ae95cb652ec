// Point and spot lamps, and ambient occlusion.
#pragma once

#include "myriad/scene.h"
