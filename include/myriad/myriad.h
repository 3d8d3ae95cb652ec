// Myriad: a real-time rendering engine for very large scenes. This header includes the whole API but vulkan.h.
#pragma once

#include "myriad/animation.h"
#include "myriad/core.h"
#include "myriad/device.h"
#include "myriad/effects.h"
#include "myriad/image.h"
#include "myriad/lamps.h"
#include "myriad/life.h"
#include "myriad/life_edit.h"
#include "myriad/light.h"
#include "myriad/material.h"
#include "myriad/particles.h"
#include "myriad/probes.h"
#include "myriad/render.h"
#include "myriad/scene.h"
#include "myriad/scene_file.h"
#include "myriad/sky.h"
