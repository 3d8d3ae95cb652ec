// Bringing records of older packs up to date.
#pragma once

#include "import/material.h"

void migrate_material(material *surface);
