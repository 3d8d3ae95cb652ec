// Reflection probes and irradiance volumes.
#pragma once

#include "myriad/scene.h"
