// From the radiance of tiles and samples to the picture.
//
// Where no pixel needs its neighbours, each tile is finished by its last sample. Otherwise the tiles are collected into
// the whole picture, which then goes through the effects and is finished in bands.
#pragma once

#include "geometry/screen.h"
#include "post/finish.h"

enum { TEMPORAL_MARGIN = 4 };

// A sequence builds up a spare history beside the one that is shown, so that each reaches back only so far.
typedef enum history_relay {
    RELAY_NONE, // there is no spare
    RELAY_GO_ON,
    RELAY_START_SPARE, // unless the frame is a cut, which also drops the spare
    RELAY_TAKE_SPARE,  // if there is one
} history_relay;

// Zero is ready for use.
typedef struct post_state {
    post_buffers buffers;
    finish_tables tables;
    myr_frame_desc desc; // of the picture, with only the effects that it shows
    uint32_t show;
    bool is_linear;
    uint64_t backdrop;                     // as in the screen
    float exposure_change;                 // since the history was drawn; 0 if there is none
    uint32_t history_frames, spare_frames; // with this one
} post_state;

// Leaves only the effects that a view of the frame has any use for.
void post_choose_effects(myr_frame_desc *desc, bool is_linear);

// `desc` has the picture's size, and its exposure and focus distance are final.
bool post_begin(post_state *post, frame_context *context, const myr_frame_desc *desc, bool is_linear,
                history_relay relay, myr_error *error);

bool post_collects(const post_state *post);

// `picture` takes the tile's kept area if the tiles are not collected.
bool post_declare_sample(post_state *post, const screen *on, graph_resource picture, myr_error *error);

// These follow the last sample. In a graph of their own, they follow post_import.
void post_declare_effects(const post_state *post, graph *frame);
void post_declare_display(const post_state *post, graph *frame, tile band, graph_resource picture);

void post_free(post_state *post, myr_device *device);
