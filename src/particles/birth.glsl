// Where and when particles are born.

const uint TRIANGLE_WORDS = 10; // see emitting_triangle

vec3 triangle_corner(uint triangle, uint corner)
{
    uint first = triangle * TRIANGLE_WORDS + 3 * corner;
    return uintBitsToFloat(uvec3(WORD_AT(emitter.triangles, first), WORD_AT(emitter.triangles, first + 1),
                                 WORD_AT(emitter.triangles, first + 2))) *
           emitter.extent;
}

vec3 point_on_mesh(vec3 shares, out vec3 normal)
{
    uint triangle = 0, count = emitter.triangle_count;
    for (uint stride = 1u << findMSB(count); stride > 0; stride /= 2)
        if (triangle + stride < count)
            triangle +=
                uintBitsToFloat(WORD_AT(emitter.triangles, (triangle + stride) * TRIANGLE_WORDS - 1)) <= shares.z
                    ? stride
                    : 0;
    vec3 corner = triangle_corner(triangle, 0);
    vec3 along = triangle_corner(triangle, 1) - corner, across = triangle_corner(triangle, 2) - corner;
    normal = unit(cross(unit(along), unit(across)));
    vec2 weights = shares.x + shares.y > 1 ? 1 - shares.xy : shares.xy;
    return corner + along * weights.x + across * weights.y;
}

// About +Y.
vec3 direction_at(float cosine, float turns)
{
    float sine = sqrt(max(1 - cosine * cosine, 0.0));
    return vec3(sine * cos(2 * PI * turns), cosine, sine * sin(2 * PI * turns));
}

// Turns +Y to `axis`.
vec3 tilted(vec3 direction, vec3 axis)
{
    vec3 side = unit(cross(axis, abs(axis.z) < 0.9 ? vec3(0, 0, 1) : vec3(1, 0, 0)));
    return mat3(side, axis, cross(side, axis)) * direction;
}

// `hollow` is that of the volume or area, so that births stay even.
float radius_at(float share)
{
    return pow(max(mix(emitter.hollow, 1, share), 1e-30), emitter.radius_power);
}

// Sets its position and velocity, apart from the emitter's own.
void launch(inout particle it)
{
    vec3 shares = vec3(own_share(it, DRAW_PLACE), own_share(it, DRAW_PLACE + 1), own_share(it, DRAW_PLACE + 2));
    vec3 place = vec3(0), heading = vec3(0, 1, 0);
    if (emitter.shape == EMIT_SPHERE) {
        heading = direction_at(1 - 2 * shares.x, shares.y);
        place = heading * radius_at(shares.z) * emitter.extent;
    } else if (emitter.shape == EMIT_BOX) {
        place = (2 * shares - 1) * emitter.extent;
    } else if (emitter.shape == EMIT_CONE) {
        place = direction_at(0, shares.y) * radius_at(shares.z) * emitter.extent;
        heading = direction_at(cos(emitter.spread * radius_at(shares.z)), shares.y);
    } else if (emitter.shape == EMIT_MESH) {
        place = point_on_mesh(shares, heading);
    }
    if (emitter.shape != EMIT_CONE && emitter.spread > 0)
        heading = tilted(
            direction_at(mix(1, cos(emitter.spread), own_share(it, DRAW_HEADING)), own_share(it, DRAW_HEADING + 1)),
            heading);
    if (emitter.twist != 0) {
        float angle = emitter.twist * log2(max(length(place.xz), 1e-20));
        mat2 turn = mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
        place.xz = turn * place.xz;
        heading.xz = turn * heading.xz;
    }
    mat3 axes = mat3(emitter.axes[0], emitter.axes[1], emitter.axes[2]);
    it.position = axes * place;
    it.velocity = axes * heading * within_range(emitter.speed, own_share(it, DRAW_SPEED));
}

// `age` is the share of the step that it lives through.
struct birth {
    uint id;
    float age;
    vec3 origin, velocity;
};

bool root_birth(uint index, out birth event)
{
    uint number = index - parameters.old_count;
    float age = number < parameters.streamed ? clamp(parameters.first_age - number * parameters.age_gap, 0.0, 1.0) : 0;
    event = birth(parameters.first_id + number, age, mix(parameters.to, parameters.from, age),
                  (parameters.to - parameters.from) / emitter.dt);
    return index >= parameters.old_count;
}

// The parent has already taken this step.
bool child_birth(uint slot, out birth event)
{
    uint number = slot % emitter.slots_per_parent;
    particle parent =
        load_particle(parameters.parent_places, parameters.parent_motions, slot / emitter.slots_per_parent);
    float lifetime = lifetime_of(emitter.parent, parent), age = 0;
    bool is_born = (parent.tag & TAG_FIRST_HIT_NOW) != 0;
    if (emitter.trigger == ON_DEATH) {
        age = max(parent.age - lifetime, 0.0);
        is_born = parent.age >= lifetime || was_killed(emitter.parent, parent);
    } else if (emitter.trigger == ON_LIFE) {
        uint before = uint(max(parent.age - 1, 0.0) * emitter.trail_rate);
        uint after = uint(min(parent.age, lifetime) * emitter.trail_rate);
        number =
            before + (number + emitter.slots_per_parent - before % emitter.slots_per_parent) % emitter.slots_per_parent;
        age = clamp(parent.age - (number + 1) / emitter.trail_rate, 0.0, 1.0);
        is_born = number < after;
    }
    event = birth(hash(parent.tag & TAG_ID) + number, age, parent.position - parent.velocity * (age * emitter.dt),
                  parent.velocity);
    return is_born && parent.age >= 0;
}
