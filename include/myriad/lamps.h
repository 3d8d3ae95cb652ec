// Point and spot lamps, and ambient occlusion.
#pragma once

#include "myriad/scene.h"

// Zero is null; the handle of a removed lamp stays invalid.
typedef struct myr_lamp {
    uint32_t id, generation;
} myr_lamp;

typedef enum myr_lamp_type { MYR_LAMP_POINT, MYR_LAMP_SPOT } myr_lamp_type;

// In one scene, with those that instances carry.
enum { MYR_MAX_LAMPS = 65536, MYR_MAX_SHADOWED_LAMPS = 1024 };

// The point and spot lamps that glTF models bring cast shadows while the scene has no more of them than this.
enum { MYR_MAX_SHADOWED_MODEL_LAMPS = 32 };

// Units, falloff and cone are those of glTF's KHR_lights_punctual.
typedef struct myr_lamp_desc {
    myr_lamp_type type;
    bool shadows;
    double position[3];
    double direction[3]; // in which a spot shines; any length
    double color[3];     // linear
    double intensity;    // candela: the irradiance at a distance of 1, in the units of the sun's intensity
    double range;        // where its light has faded to nothing; 0 is where it would no longer show
    // Degrees from a spot's axis, up to 90: it has full strength within the first and none beyond the second.
    double inner_angle, outer_angle;
    double radius;       // of the source, which widens highlights. What lies within it casts no shadow
    double flicker;      // from 0 to 1: the largest share by which its intensity strays, with the scene's time
    double flicker_rate; // changes a second, up to 100
} myr_lamp_desc;

// A steady white point lamp of 10 candela at the origin, without shadows. As a spot, it shines down, 30 to 45 degrees.
MYR_API myr_lamp_desc myr_lamp_default_desc(void);

// A scene that has lamps from these calls is not lit by the default studio.
MYR_API myr_lamp myr_scene_add_lamp(myr_scene *scene, const myr_lamp_desc *desc, myr_error *error);
MYR_API bool myr_scene_set_lamp(myr_scene *scene, myr_lamp lamp, const myr_lamp_desc *desc, myr_error *error);
MYR_API bool myr_scene_remove_lamp(myr_scene *scene, myr_lamp lamp, myr_error *error);

// Every instance of the model that is added from now on carries such a lamp, until it is removed. The position and the
// direction are in the model's coordinates; an instance's scale changes neither the intensity nor the range.
MYR_API bool myr_scene_attach_lamp(myr_scene *scene, myr_model model, const myr_lamp_desc *desc, myr_error *error);

// Removes those that were added or attached. The lamps in a model's own file stay.
MYR_API void myr_scene_remove_all_lamps(myr_scene *scene);

// Whether the lamps in the model's own file may cast shadows, as they do at first.
MYR_API bool myr_scene_set_model_lamp_shadows(myr_scene *scene, myr_model model, bool shadows, myr_error *error);

// Ambient occlusion: nearby surfaces keep out some of the light from all around.
typedef struct myr_occlusion_desc {
    double radius;   // within which they do; 0 is 0.4 of the picture's shorter side, at every distance
    double strength; // from 0 to 4: an exponent on the share of light that arrives. 0 turns it off
} myr_occlusion_desc;

// What a scene starts with: a radius of 0 and a strength of 1.
MYR_API myr_occlusion_desc myr_occlusion_default_desc(void);

// NULL turns it off.
MYR_API bool myr_scene_set_occlusion(myr_scene *scene, const myr_occlusion_desc *desc, myr_error *error);
