// Skins, morph targets, vertex animation, wind and fading: what they do to vertices, and to the bounds that culling
// tests. Whatever places a vertex or sizes an error is `precise`, as every pass must get the same bits.
#ifndef MYRIAD_GEOMETRY_MOTION_GLSL
#define MYRIAD_GEOMETRY_MOTION_GLSL

ARRAY_AT_ADDRESS(Actors, actor, 16);
ARRAY_AT_ADDRESS(Poses, mesh_pose, 16);
ARRAY_AT_ADDRESS(PoseRows, vec4, 16);
ARRAY_AT_ADDRESS(TableRows, uvec4, 16);

#define MOMENT(when) first_view.motion.moments[when]
#define ACTOR(index) Actors(first_view.motion.actors).items[index]
// A `precise` result must not be read straight from a cast address: glslang would take every store to an address for
// its definition, and may crash. So these go through a variable or a function.
#define POSE(at) at.poses.items[at.role.pose_index]
#define DOES(at, kind) (HAS(kind) && (at.kinds & FEATURES & (kind)) != 0)

bool is_mirrored(uint instance)
{
    return INSTANCE_MIRRORED(INSTANCE(instance).traits) != 0;
}

// The wind on one plant, in its mesh's coordinates.
struct gust {
    vec3 tip;        // the displacement of the top
    vec3 rise, side; // the amplitudes of flutter
    float flutter_phase;
};

// An instance at one moment.
struct posing {
    uint when, kinds;
    Poses poses;
    actor role;
    affine placed;
    gust wind; // once it has caught it
};

posing pose_now(uint instance)
{
    posing at = posing(MOMENT_NOW, 0, Poses(MOMENT(MOMENT_NOW).poses), actor(0, 0, 0, 0), instance_transform(instance),
                       gust(vec3(0), vec3(0), vec3(0), 0));
    uint index = INSTANCE_ACTOR(INSTANCE(instance).traits);
    if (HAS(FEATURES_THAT_BEND | FEATURE_FADING) && index != 0) {
        at.role = ACTOR(index);
        at.kinds = POSE(at).kinds;
    }
    return at;
}

vec4 pose_row(posing at, uint index)
{
    return PoseRows(MOMENT(at.when).rows).items[POSE(at).first_row + index];
}

uvec4 table_row(uint64_t table, uint index)
{
    return TableRows(table + uint64_t(index) * 16).items[0];
}

// In 2^-32 laps.
uint lap_phase(uint when, int rate)
{
    return uint(MOMENT(when).ticks * uint64_t(int64_t(rate)) >> TICK_BITS + RATE_BITS - 32);
}

float lap_share(uint phase)
{
    return float(phase >> 8) / (1 << 24);
}

// Like a cosine of laps, but the same on every device.
float smooth_wave(float laps)
{
    precise float t = abs(fract(laps) * 2 - 1), value = t * t * (6 - 4 * t) - 1;
    return value;
}

// Adds a row of the table of deltas.
void add_delta(uint row, float weight, inout vec3 position, inout vec3 normal)
{
    uvec4 delta = table_row(first_view.motion.deltas, row);
    precise vec3 moved = fma(uintBitsToFloat(delta.xyz), vec3(weight), position);
    position = moved;
    normal += vec3(ivec3(delta.w) << ivec3(22, 12, 2) >> 22) * (DELTA_NORMAL_STEP * weight);
}

void play_frames(posing at, uint source, inout vec3 position, inout vec3 normal)
{
    uint count = POSE(at).frame_count, first = POSE(at).first_delta + source, frame, rest;
    umulExtended(lap_phase(at.when, at.role.rate) + at.role.phase, count, frame, rest);
    uint next = frame + 1 == count ? 0 : frame + 1;
    add_delta(first + frame * POSE(at).vertex_count, 1 - lap_share(rest), position, normal);
    add_delta(first + next * POSE(at).vertex_count, lap_share(rest), position, normal);
}

// In these loops, the clamps keep the CPU driver's extra turn within the tables.

void morph(posing at, uint source, inout vec3 position, inout vec3 normal)
{
    uint count = POSE(at).weight_count;
    for (uint i = 0; i < count; i++) {
        vec2 target = pose_row(at, 3 * POSE(at).joint_count + min(i, count - 1)).xy;
        add_delta(POSE(at).first_delta + uint(target.x) * POSE(at).vertex_count + source, target.y, position, normal);
    }
}

void skin(posing at, uint source, inout vec3 position, inout vec3 normal)
{
    uint sets = POSE(at).influence_sets;
    precise vec4 x = vec4(0), y = vec4(0), z = vec4(0);
    float total = 0;
    for (uint set = 0; set < sets; set++) {
        uvec4 row =
            table_row(first_view.motion.influences, POSE(at).first_influence + source * sets + min(set, sets - 1));
        uvec4 joints = min(row.xxyy >> uvec4(0, 16, 0, 16) & 0xffffu, POSE(at).joint_count - 1);
        vec4 weights = vec4(row.zzww >> uvec4(0, 16, 0, 16) & 0xffffu);
        if (set == 0 && row.zw == uvec2(0))
            weights.x = 1;
        [[unroll]] for (int i = 0; i < 4; i++) {
            x = fma(pose_row(at, 3 * joints[i]), vec4(weights[i]), x);
            y = fma(pose_row(at, 3 * joints[i] + 1), vec4(weights[i]), y);
            z = fma(pose_row(at, 3 * joints[i] + 2), vec4(weights[i]), z);
            total += weights[i];
        }
    }
    precise vec3 moved = transform_point(affine(x, y, z, vec3(0)), position) * (1 / total);
    position = moved;
    mat3 cofactors = mat3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
    normal = normal * cofactors * (dot(cofactors[0], x.xyz) < 0 ? -1 : 1);
}

gust feel_wind(posing at, float scale)
{
    vec3 root = transform_point(at.placed, POSE(at).root), heading = MOMENT(at.when).wind_direction;
    float front = smooth_wave(row_times_point(MOMENT(at.when).waves[0], root));
    float eddy = smooth_wave(row_times_point(MOMENT(at.when).waves[1], root));
    float own = fract(row_times_point(MOMENT(at.when).waves[2], root));
    int rate = POSE(at).sway_rate;
    precise float beat = lap_share(lap_phase(at.when, rate)) + own;
    precise float cross_beat = lap_share(lap_phase(at.when, rate / 13 * 10)) - 2 * own;
    precise float lull = MOMENT(at.when).gusts * (0.5 - 0.3 * front - 0.2 * eddy);
    precise float pressure = MOMENT(at.when).wind_strength * (1 - lull);
    precise float lean = pressure * (0.7 + 0.3 * smooth_wave(beat)), swing = pressure * 0.25 * smooth_wave(cross_beat);
    // The transpose stands in for the inverse, and never lengthens.
    precise float inverse = 1 / scale;
    precise vec3 along = (at.placed.x.xyz * heading.x + at.placed.z.xyz * heading.z) * inverse;
    precise vec3 side = (at.placed.z.xyz * heading.x - at.placed.x.xyz * heading.z) * inverse;
    precise vec3 up = at.placed.y.xyz * inverse;
    // The top sinks as it leans, so that the stem keeps its length.
    precise vec3 tip = (along * lean + side * swing - up * (0.6 * POSE(at).bend_share * lean * lean)) * POSE(at).bend;
    precise vec3 rise = up * (POSE(at).flutter * pressure), across = side * (POSE(at).flutter * pressure);
    precise float flutter_phase = lap_share(lap_phase(at.when, rate) * 5) + own;
    return gust(tip, rise, across, flutter_phase);
}

void catch_wind(inout posing at, uint instance)
{
    if (DOES(at, FEATURE_SWAY))
        at.wind = feel_wind(at, INSTANCE(instance).max_scale);
}

// Bends by the square of the height. Only what is away from the stem flutters.
void sway(posing at, gust wind, inout vec3 position, inout vec3 normal)
{
    affine to_plant = affine(POSE(at).to_plant[0], POSE(at).to_plant[1], POSE(at).to_plant[2], vec3(0));
    vec3 place = transform_point(to_plant, position);
    float height = clamp(place.y, 0.0, 1.0);
    precise float looseness = min((abs(place.x) + abs(place.z)) * 5, 1.0) * min(height * 3, 1.0);
    float rise = smooth_wave(row_times_point(vec4(4.3, 2.9, 3.7, wind.flutter_phase), place));
    float side = smooth_wave(row_times_point(vec4(3.1, -5.3, -4.7, wind.flutter_phase), place));
    precise vec3 moved = position + wind.tip * (height * height) + (wind.rise * rise + wind.side * side) * looseness;
    position = moved;
    normal -= to_plant.y.xyz * (2 * height * dot(wind.tip, normal));
}

// `source` is the vertex's row in its mesh's tables. Callers that drop one result do not pay for it.
void deform(posing at, uint source, inout vec3 position, inout vec3 normal)
{
    if (DOES(at, FEATURES_FROM_TABLES)) {
        source = min(source, POSE(at).vertex_count - 1);
        if (DOES(at, FEATURE_FRAMES))
            play_frames(at, source, position, normal);
        if (DOES(at, FEATURE_MORPHS))
            morph(at, source, position, normal);
        if (DOES(at, FEATURE_SKINS))
            skin(at, source, position, normal);
        // Coarse levels bulge a little past the source, which the box was measured from.
        precise vec3 low = POSE(at).center - POSE(at).extent, high = POSE(at).center + POSE(at).extent;
        position = clamp(position, low, high);
    }
    if (DOES(at, FEATURE_SWAY))
        sway(at, at.wind, position, normal);
}

// Turns a box of a mesh, node or cluster into one around the same triangles as they are posed now.
void widen_box(uint instance, inout vec3 center, inout vec3 extent)
{
    posing at = pose_now(instance);
    if (DOES(at, FEATURES_FROM_TABLES)) {
        vec3 least = POSE(at).center - POSE(at).extent, most = POSE(at).center + POSE(at).extent;
        center += POSE(at).shift_center;
        extent += POSE(at).shift_extent;
        vec3 low = clamp(center - extent, least, most), high = clamp(center + extent, least, most);
        center = (low + high) / 2;
        extent = (high - low) / 2;
    }
    if (DOES(at, FEATURE_SWAY)) {
        gust wind = feel_wind(at, INSTANCE(instance).max_scale);
        vec4 to_height = POSE(at).to_plant[1];
        vec2 heights = clamp(dot(to_height, vec4(center, 1)) + dot(abs(to_height.xyz), extent) * vec2(-1, 1), 0.0, 1.0);
        heights *= heights;
        center += wind.tip * ((heights.x + heights.y) / 2);
        extent += abs(wind.tip) * ((heights.y - heights.x) / 2) + abs(wind.rise) + abs(wind.side);
    }
}

// What widen_lod needs to know of an instance.
vec3 lod_widening(uint instance)
{
    posing at = pose_now(instance);
    vec3 widening = vec3(0, 1, 0);
    if (DOES(at, FEATURES_THAT_BEND)) {
        precise float reach = fma(POSE(at).sway_reach, MOMENT(MOMENT_NOW).wind_strength, POSE(at).reach);
        widening = vec3(reach, POSE(at).stretch, POSE(at).flex);
    }
    return widening;
}

// Both results rise with both arguments, so errors and spheres still only grow towards the roots.
void widen_lod(vec3 widening, inout vec4 sphere, inout float error)
{
    if (HAS(FEATURES_THAT_BEND)) {
        precise float bent = max(error * widening.y, widening.z * sphere.w * sphere.w), radius = sphere.w + widening.x;
        error = bent;
        sphere.w = radius;
    }
}

// The share of its samples that an instance covers. At 0 it can be culled.
float instance_opacity(uint instance)
{
    if (!HAS(FEATURE_FADING))
        return 1;
    float opacity = float(MAX_TRANSPARENCY - INSTANCE_TRANSPARENCY(INSTANCE(instance).traits)) / MAX_TRANSPARENCY;
    posing at = pose_now(instance);
    if (DOES(at, FEATURE_FADING)) {
        float range = distance(transform_point(at.placed, POSE(at).center), first_view.motion.viewer);
        opacity *= clamp((1 - range / POSE(at).fade_distance) / FADE_BAND, 0.0, 1.0);
    }
    return opacity > 0.9999 ? 1 : opacity;
}

bool cell_has_faded(instance_cell cell)
{
    return HAS(FEATURE_FADING) && cell.fade_distance > 0 &&
           length(max(abs(first_view.motion.viewer - cell.center) - cell.extent, 0.0)) > cell.fade_distance;
}

#endif
