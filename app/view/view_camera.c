// What the pointer and the keys do to the camera.
#include "navigation.h"
#include "viewer.h"

#include <math.h>

#define ZOOM_PER_NOTCH 1.15
#define ZOOM_PER_HEIGHT 8.0
#define GLIDE_SECONDS 0.25
#define SECONDS_TO_TARGET 2.0 // in flight
#define HURRY 4.0

bool viewer_has_path(const viewer *app)
{
    return json_array_size(json_object_get(app->open.document, "camera_path")) > 1 ||
           app->settings.camera.turntable_seconds > 0;
}

myr_camera viewer_home_camera(const viewer *app)
{
    const camera_settings *settings = &app->settings.camera;
    double duration = myr_scene_duration(app->open.scene), seconds = app->time.seconds;
    bool loops = seconds > duration && duration > 0 && settings->turntable_seconds == 0;
    return choose_camera(settings, app->open.scene, (double)app->desc.width / app->desc.height,
                         loops ? fmod(seconds, duration) : seconds);
}

void viewer_glide_to(viewer *app, myr_camera camera)
{
    bool can_blend = (camera.ortho_height > 0) == (app->desc.camera.ortho_height > 0);
    app->way = (glide){can_blend ? app->desc.camera : camera, camera};
    app->time.follows_path = false;
}

static void advance_glide(viewer *app, double share)
{
    glide *way = &app->way;
    if (way->share >= 1)
        return;
    way->share = fmin(way->share + share, 1);
    app->desc.camera = camera_between(&way->from, &way->to, way->share * way->share * (3 - 2 * way->share));
    pacing_disturb(&app->pace);
}

void viewer_arrive(viewer *app)
{
    advance_glide(app, 1);
}

void viewer_freeze(viewer *app, bool is_frozen)
{
    app->is_frozen = is_frozen;
    app->frozen_camera = app->desc.camera;
    app->desc.culling_camera = is_frozen ? &app->frozen_camera : NULL;
    pacing_disturb(&app->pace);
}

static void focus_at(viewer *app, const double place[2])
{
    myr_error error;
    myr_pick pick = {0};
    myr_frame_desc desc = app->desc;
    desc.interactive = true;
    if (place[0] < 0 || place[0] > desc.width || place[1] < 0 || place[1] > desc.height ||
        !chrome_check(&app->frame, myr_renderer_pick(app->renderer, &desc, place[0], place[1], &pick, &error),
                      &error) ||
        !pick.hit)
        return;
    navigate_focus(&desc.camera, pick.position);
    viewer_glide_to(app, desc.camera);
    if (app->desc.effects.focus_distance > 0)
        app->desc.effects.focus_distance = camera_distance(&desc.camera);
}

static bool fly_keys(const window_input *input, double move[3])
{
    const bool *down = input->keys_down;
    move[0] = (down[GLFW_KEY_D] || down[GLFW_KEY_RIGHT]) - (down[GLFW_KEY_A] || down[GLFW_KEY_LEFT]);
    move[1] = down[GLFW_KEY_E] - down[GLFW_KEY_Q];
    move[2] = (down[GLFW_KEY_W] || down[GLFW_KEY_UP]) - (down[GLFW_KEY_S] || down[GLFW_KEY_DOWN]);
    return move[0] != 0 || move[1] != 0 || move[2] != 0;
}

bool viewer_is_moving(const viewer *app)
{
    return app->way.share < 1 || (app->settings.flies && fly_keys(&app->view.input, (double[3]){0}));
}

static bool fly(viewer *app)
{
    const window_input *input = &app->view.input;
    double move[3];
    if (input->wheel != 0) {
        app->fly_speed = fmin(fmax(app->fly_speed * pow(1.3, input->wheel), 0.001), 1000);
        chrome_notice(&app->frame, "Speed × %.3g", app->fly_speed);
    }
    if (!fly_keys(input, move))
        return false;
    bool hurries = input->keys_down[GLFW_KEY_LEFT_SHIFT] || input->keys_down[GLFW_KEY_RIGHT_SHIFT];
    double speed = camera_distance(&app->desc.camera) / SECONDS_TO_TARGET * app->fly_speed * (hurries ? HURRY : 1);
    for (int axis = 0; axis < 3; axis++)
        move[axis] *= speed * fmin(fmax(input->seconds, 0.004), 0.25);
    navigate_fly(&app->desc.camera, move);
    return true;
}

static bool follow_drag(viewer *app, int button)
{
    const window_input *input = &app->view.input;
    myr_camera *camera = &app->desc.camera;
    double across = input->drags[button][0] / app->desc.height, down = input->drags[button][1] / app->desc.height;
    if (across == 0 && down == 0)
        return false;
    viewer_arrive(app);
    if (button == BUTTON_MIDDLE || (input->drag_modifiers & GLFW_MOD_SHIFT && !app->settings.flies))
        navigate_pan(camera, across, down);
    else if (app->settings.flies)
        navigate_look(camera, across, down);
    else if (button == BUTTON_RIGHT)
        navigate_zoom(camera, pow(ZOOM_PER_HEIGHT, -down));
    else if (input->drag_modifiers & GLFW_MOD_CONTROL)
        navigate_roll(camera, across);
    else
        navigate_orbit(camera, across, down);
    return true;
}

static bool follow_keys(viewer *app)
{
    static const struct {
        int key;
        double from[3];
    } sides[] = {{GLFW_KEY_1, {0, 0, 1}}, {GLFW_KEY_3, {1, 0, 0}}, {GLFW_KEY_7, {0, 1, 0}}};
    const window *view = &app->view;
    bool moved = false;
    if (window_toggled(view, GLFW_KEY_F)) {
        app->settings.flies = !app->settings.flies;
        chrome_notice(&app->frame, app->settings.flies ? "Flying: W A S D move, and a drag looks around" : "Orbiting");
    }
    if (window_pressed(view, GLFW_KEY_ENTER, 0))
        viewer_glide_to(app, viewer_home_camera(app));
    for (size_t i = 0; i < sizeof sides / sizeof sides[0]; i++) {
        if (window_pressed(view, sides[i].key, 0)) {
            viewer_arrive(app);
            navigate_face(&app->desc.camera, sides[i].from);
            moved = true;
        }
    }
    if (!window_toggled(view, GLFW_KEY_5))
        return moved;
    viewer_arrive(app);
    navigate_toggle_orthographic(&app->desc.camera);
    return true;
}

void viewer_steer(viewer *app)
{
    const window_input *input = &app->view.input;
    advance_glide(app, fmax(input->seconds, 0.004) / GLIDE_SECONDS);
    bool moved = follow_keys(app);
    for (int button = 0; button < BUTTON_COUNT; button++)
        moved |= follow_drag(app, button);
    if (app->settings.flies) {
        moved |= fly(app);
    } else if (input->wheel != 0) {
        viewer_arrive(app);
        navigate_zoom(&app->desc.camera, pow(ZOOM_PER_NOTCH, input->wheel));
        moved = true;
    }
    if (input->aims)
        focus_at(app, input->aim);
    if (moved) {
        app->time.follows_path = false;
        pacing_disturb(&app->pace);
    }
}
