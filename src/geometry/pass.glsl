// What each of the geometry passes' own shaders starts with. In them, `view` is the view of the item in hand.
#define ITEMS_HAVE_VIEWS
#include "geometry/view.glsl"

// An item of a list has its view's number above the index of its instance.
uint item_word(uint instance)
{
    return HAS(FEATURE_DEPTH_ONLY) ? view_number << first_view.view_shift | instance : instance;
}

// Selects the item's view, and returns its instance.
uint take_item(uint word)
{
    if (!HAS(FEATURE_DEPTH_ONLY))
        return word;
    view_number = word >> first_view.view_shift;
    return word - (view_number << first_view.view_shift);
}

void select_view(visible_cluster owner)
{
    view_number = owner.flags >> VISIBLE_VIEW_SHIFT;
}

bool is_back_face(visible_cluster owner, bool clockwise)
{
    return (owner.flags & (clockwise ? VISIBLE_CULL_CLOCKWISE : VISIBLE_CULL_ANTICLOCKWISE)) != 0;
}

uint map_index(ivec2 pixel)
{
    return (view.top + pixel.y) * view.picture_width + view.left + pixel.x;
}

// A bit for each column of a depth map's regions that is to be drawn, in the rows between two pixels of the tile.
uint regions_across(int first_row, int last_row)
{
    uint columns = 0;
    for (uint row = view.top + first_row >> view.region_shift; row <= view.top + last_row >> view.region_shift; row++)
        columns |= view.regions[row % DEPTH_REGIONS];
    return columns;
}
