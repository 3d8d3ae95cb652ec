ARRAY_AT_ADDRESS(Pasts, actor_past, 16);

#define PAST(index) Pasts(view.motion.pasts).items[index]

bool is_newborn(posing at)
{
    return int(POSE(at).birth - MOMENT(MOMENT_BEFORE).pose_revision) > 0;
}

// Turns `at` back to the last frame, and returns how its transform differed.
affine rewind(inout posing at, uint instance)
{
    uint index = INSTANCE_ACTOR(INSTANCE(instance).traits);
    affine shift = affine(vec4(0), vec4(0), vec4(0), vec3(0));
    posing then = at;
    if (PAST(index).frame == view.motion.frame) {
        shift = affine(PAST(index).shift[0], PAST(index).shift[1], PAST(index).shift[2], vec3(0));
        then.role = actor(PAST(index).pose_index, PAST(index).phase, PAST(index).rate, 0);
        then.placed = affine(at.placed.x + shift.x, at.placed.y + shift.y, at.placed.z + shift.z, vec3(0));
    }
    if (HAS(FEATURES_THAT_BEND) && then.role.pose_index != 0 && !is_newborn(then)) {
        at = then;
        at.when = MOMENT_BEFORE;
        at.poses = Poses(MOMENT(MOMENT_BEFORE).poses);
        at.kinds = POSE(at).kinds;
    }
    catch_wind(at, instance);
    return shift;
}

// Where a point of a surface was in the last frame, relative to this frame's eye.
vec3 previous_position(surface_point point)
{
    uint instance = point.owner.instance_index;
    vec3 place = point.positions * point.weights, shifted = vec3(0);
    if (view.motion.has_changed != 0 && INSTANCE_ACTOR(INSTANCE(instance).traits) != 0) {
        posing at = pose_now(instance);
        affine shift = rewind(at, instance);
        if (HAS(FEATURES_THAT_BEND))
            place += (posed_corners(at, point.owner, point.corners) - point.positions) * point.weights;
        shifted = transform_point(shift, place);
    }
    return transform_point(point.to_eye, place) + shifted;
}
