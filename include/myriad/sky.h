// The sky and the air.
#pragma once

#include "myriad/scene.h"
