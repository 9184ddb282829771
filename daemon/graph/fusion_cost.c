/* Weighs computing a value again against storing and loading it. */
#include "daemon/graph/fusion.h"

enum { MOST_REPEATS = 8, LAUNCH_ADDITIONS = 1 << 27 };

bool value_is_cheap(const struct value *value)
{
    const uint64_t bytes = value_bytes(value);
    return value->cost <= 6 && value->input_bytes <= bytes + bytes / 4 + 64;
}

bool value_is_costly(const struct value *value)
{
    return value->recipe.kind == VALUE_MAP && value->cost > 40;
}

bool fusion_is_worthwhile(const struct fusion *fusion, const struct value *value, int view,
                          int other_visits)
{
    const int64_t points = layout_size(&fusion->draft.box);
    if (value->recipe.kind != VALUE_MAP)
        return false;
    /* Even a little work, done over and over for a broadcast, outweighs a launch. */
    const bool is_overused = value->input_bytes > 0 && value->size > 1 &&
                             points / MOST_REPEATS > value->size &&
                             (double)points * value->cost >= LAUNCH_ADDITIONS;
    if ((value_is_cheap(value) && !is_overused) ||
        (fusion_is_whole(fusion, value, view) && other_visits == 0))
        return true;
    return points <= (value->size - value->computed) / (other_visits + 1);
}
