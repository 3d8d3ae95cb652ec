#include "scene/materials.h"

void scene_materials_free(scene_materials *materials)
{
    (void)materials;
}
