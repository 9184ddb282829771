/* Attaching: brings a published array to a device that lacks it, from its file or from its home. */
#include "daemon/published/task.h"

static const struct registry *registry_of(const struct task *task)
{
    return task->asker->catalog->users->registry;
}

static ad_status check_type(struct task *task, ad_dtype dtype)
{
    const struct device_list *devices = &registry_of(task)->list;
    if (devices->items[task->device].has_float64 || dtype_part(dtype) != AD_FLOAT64)
        return AD_OK;
    return error_set(&task->error, AD_ERROR_UNSUPPORTED, "%s has no float64; use another device",
                     devices->items[task->device].name);
}

static ad_status allocate(struct task *task, struct shelf *payer)
{
    const uint64_t bytes = description_bytes(&task->publication->description);
    task->target_lane = &payer->lanes[task->device];
    task->error.status = AD_OK;
    return bytes == 0 ? AD_OK
                      : buffer_new(task->target_lane->device, &payer->user->account, bytes, "it",
                                   &task->target, &task->error);
}

/* ---- From the home on another device. The asker pays, for as long as it uses the copy. ---- */

static void on_copied(struct task *task)
{
    if (task->error.status == AD_OK) {
        task->target->watcher = &task->publication->copies[task->device];
        *task->target->watcher = task->target;
    }
    task_finish(task);
}

static void copy_home(struct task *task)
{
    task->source = buffer_share(task->publication->home);
    task->source_lane = &task->asker->lanes[publication_device(task->publication)];
    allocate(task, task->asker);
    task_pump(task, on_copied);
}

/* ---- From the file. The owner pays. ---- */

static void on_verified(struct task *task)
{
    task->publication->condition = task->file.condition;
    if (task->error.status == AD_OK)
        publication_keep(task->publication, task->device, task->target);
    task_finish(task);
}

static void verify_file(struct task *task)
{
    if (task->error.status == AD_OK)
        store_verify(&task->file, &task->error);
}

static void on_read(struct task *task)
{
    task_offload(task, verify_file, on_verified);
}

static void allocate_home(struct task *task)
{
    while (allocate(task, task->owner) != AD_OK && shelf_unload_idle(task->owner))
        continue;
    if (task->error.status != AD_OK && task->owner != task->asker)
        error_format(&task->error, AD_ERROR_MEMORY,
                     "out of memory on %s: loading it needs %s, which its owner's quota or the "
                     "device's limit does not allow now",
                     task->target_lane->device->name,
                     text_bytes(description_bytes(&task->publication->description)).text);
}

/* The file has the last word, since another daemon may have replaced or removed it. */
static void on_opened(struct task *task)
{
    struct publication *publication = task->publication;
    if (task->file.condition == FILE_ABSENT) {
        publication_unlist(publication);
        task_find(task, false);
    } else if (task->error.status == AD_OK) {
        publication_unlist(publication);
        publication->description = task->file.description;
        publication_list(publication);
        if (task_find(task, false) && check_type(task, publication->description.dtype) == AD_OK)
            allocate_home(task);
    }
    task_pump(task, on_read);
}

static void open_file(struct task *task)
{
    store_open(&task->file, &task->error);
}

/* Where it lives, or else the preferred device. A file can be loaded on any that is not lost. */
static int choose_device(const struct registry *registry, const struct publication *found)
{
    const int home = publication_device(found);
    const int usual = home == DEFAULT_DEVICE ? registry->list.preferred : home;
    if (!found->is_persisted || !registry->devices[usual]->loss)
        return usual;
    for (int i = 0; i < registry->list.count; i++)
        if (!registry->devices[i]->loss)
            return i;
    return usual;
}

/* Whether the task can be answered without moving a byte. */
static bool is_settled(struct task *task, const struct publication *found)
{
    if (found->condition == FILE_DAMAGED)
        store_explain(found->condition, &task->error);
    if (task->device == DEFAULT_DEVICE)
        task->device = choose_device(registry_of(task), found);
    if (found->condition != FILE_SOUND)
        return found->condition == FILE_DAMAGED;
    return check_type(task, found->description.dtype) != AD_OK || found->copies[task->device] ||
           description_bytes(&found->description) == 0;
}

/* A guest comes to pay for what its owner lets go of, whatever the guest's quota. One who keeps
 * every version of a name would otherwise grow without end. */
static struct publication *find_affordable(struct task *task)
{
    struct publication *found = task_find(task, false);
    struct account *account = &task->asker->user->account;
    if (!found || found->shelf == task->asker || account_make_room(account, 0))
        return found;
    error_format(&task->error, AD_ERROR_MEMORY,
                 "you hold %s, which is beyond your quota of %s; release some arrays, such as "
                 "attached ones that their owners have replaced",
                 text_bytes(account->stored_bytes).text, text_bytes(account->quota).text);
    return NULL;
}

void task_attach(struct task *task)
{
    struct publication *found = find_affordable(task);
    const bool must_load = found && !is_settled(task, found);
    if (must_load && !task->owner) {
        task_take_turn(task, task_attach);
        return;
    }
    task->publication = found;
    if (found)
        found->references++;
    if (must_load && found->is_persisted && found->home && found->home->device->loss)
        publication_unload(found);
    if (!must_load)
        task_finish(task);
    else if (found->home)
        copy_home(task);
    else
        task_offload(task, open_file, on_opened);
}
