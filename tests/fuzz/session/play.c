#include "tests/fuzz/session/play.h"

#include "tests/fuzz/session/operate.h"
#include "tests/fuzz/session/twins.h"

bool play_call(struct play *play, const struct call *call, const struct slot *result)
{
    return operate(&play->slots, call, (int)(result - play->slots.items),
                   &play->is_exact[play->step_count], true);
}

void play_release(struct play *play, struct slot *slot, bool forgets)
{
    struct writer *writer = twins_notify("release");
    write_array(writer, 2);
    write_array(writer, 0);
    write_ints(writer, 1, &(int64_t){slot->handle});
    if (forgets && slot != &play->slots.items[play->slots.latest])
        slot->type.dtype = AD_AUTO;
}
