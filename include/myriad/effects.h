// Effects on the picture.
#pragma once

#include "myriad/scene.h"
