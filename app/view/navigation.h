// Moving a camera. Drags are shares of the picture's height, rightwards and downwards.
#pragma once

#include "myriad/scene.h"

#define DEGREES (180 / M_PI) // in a radian

// The scene follows the pointer. The eye stops short of the poles.
void navigate_orbit(myr_camera *camera, double across, double down);
// Turns the eye where it is.
void navigate_look(myr_camera *camera, double across, double down);
void navigate_roll(myr_camera *camera, double across);
void navigate_pan(myr_camera *camera, double across, double down);
// Above 1 comes closer.
void navigate_zoom(myr_camera *camera, double factor);
// Keeps what is at that place from the picture's centre where it is.
void navigate_zoom_at(myr_camera *camera, double factor, double across, double down);
// By lengths to the right, along `up` and forwards.
void navigate_fly(myr_camera *camera, const double move[3]);
// Looks at the target from that direction.
void navigate_face(myr_camera *camera, const double from[3]);
// Puts `point` in the middle, a little nearer than it was, as the centre of orbits.
void navigate_focus(myr_camera *camera, const double point[3]);
// What is at the target keeps its size.
void navigate_toggle_orthographic(myr_camera *camera);

double camera_distance(const myr_camera *camera);
// How much the picture spans at the target.
double camera_span(const myr_camera *camera);
// At the target's depth, and that place from the picture's centre.
void camera_point_at(const myr_camera *camera, double across, double down, double point[3]);
myr_camera camera_between(const myr_camera *from, const myr_camera *to, double share);
