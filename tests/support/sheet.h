// A sheet that bends in known ways, as an animated model and as rigid meshes of its poses worked out here.
#pragma once

#include "myriad/animation.h"

enum { SHEET_SIDE = 33, SHEET_VERTICES = SHEET_SIDE * SHEET_SIDE, SHEET_TRIANGLES = 2 * 32 * 32, FLAG_FRAMES = 8 };

// At rest it covers x from -1 to 1 and y from 0 to 2, and faces +Z.
typedef struct sheet {
    float positions[SHEET_VERTICES][3], normals[SHEET_VERTICES][3];
} sheet;

myr_model sheet_add(myr_scene *scene, const sheet *posed);

// Writes a GLB with two joints, a morph target and a lamp on the upper joint. Its clip "bow" turns that joint from 0
// to 1.5 radians about Z and the weight from 0 to 1, over 2 seconds and with this interpolation; cubic tangents are
// flat. Its clip "slide" moves the lower joint 4 along X in 1 second, and holds the weight at 0. The default pose has
// an angle of 0.3 and a weight of 0.25.
const char *sheet_write_puppet(const char *method);
void sheet_pose_puppet(sheet *posed, double angle, double weight, double slide);

// FLAG_FRAMES at 4 a second, the first of them flat.
myr_model sheet_add_flag(myr_scene *scene);
void sheet_pose_flag(sheet *posed, double frame);
