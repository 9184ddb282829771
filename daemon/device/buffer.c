#include "daemon/device/buffer.h"

#include <stdlib.h>

/* Adds a page of slots, with room among the spares for each of its ids to come back. */
static bool add_ids(struct device *device)
{
    const uint32_t first = device->id_count, end = first + SLOT_PAGE;
    uint32_t *spare_ids = realloc(device->spare_ids, end * sizeof *spare_ids);
    if (!spare_ids)
        return false;
    device->spare_ids = spare_ids;
    struct slot *page = calloc(SLOT_PAGE, sizeof *page);
    if (!page)
        return false;
    device->worker.schedule.slots.pages[first / SLOT_PAGE] = page;
    device->id_count = end;
    for (uint32_t id = end - 1; id >= first && id != 0; id--)
        spare_ids[device->spare_count++] = id;
    return true;
}

static void on_freed(struct job *job)
{
    struct buffer *buffer = job->owner;
    buffer->device->spare_ids[buffer->device->spare_count++] = buffer->access.buffer;
    free(buffer);
}

static uint64_t less_or_zero(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static uint64_t promised_on_card(const struct device *device)
{
    return device->promised_bytes + (device->twin ? device->twin->promised_bytes : 0);
}

static void promise(struct device *device, struct account *account, int64_t bytes)
{
    device->overflow->bytes -= less_or_zero(promised_on_card(device), device->limit);
    device->promised_bytes += (uint64_t)bytes;
    device->overflow->bytes += less_or_zero(promised_on_card(device), device->limit);
    account->stored_bytes += (uint64_t)bytes;
}

static ad_status check_budget(struct device *device, const struct account *account, uint64_t bytes,
                              const char *purpose, struct error *error)
{
    const uint64_t allowance = less_or_zero(account->quota, account->stored_bytes);
    const uint64_t room = less_or_zero(device->limit, promised_on_card(device));
    const uint64_t spare = less_or_zero(device->overflow->limit, device->overflow->bytes);
    if (bytes > allowance)
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory on %s: %s needs %s and your quota of %s has %s free; see "
                         "`arrayctl status`",
                         device->name, purpose, text_bytes(bytes).text,
                         text_bytes(account->quota).text, text_bytes(allowance).text);
    if (bytes > device->limit || (bytes > room && device->overflow->limit == 0))
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory on %s: %s needs %s and the limit of %s has %s free; see "
                         "`arrayctl status`",
                         device->name, purpose, text_bytes(bytes).text,
                         text_bytes(device->limit).text, text_bytes(room).text);
    if (less_or_zero(bytes, room) > spare)
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory on %s: %s needs %s, the limit of %s has %s free, and the "
                         "spill limit of %s has %s; see `arrayctl status`",
                         device->name, purpose, text_bytes(bytes).text,
                         text_bytes(device->limit).text, text_bytes(room).text,
                         text_bytes(device->overflow->limit).text, text_bytes(spare).text);
    if (bytes > device->info.largest_buffer_bytes)
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory on %s: %s needs %s and one array there can have %s",
                         device->name, purpose, text_bytes(bytes).text,
                         text_bytes(device->info.largest_buffer_bytes).text);
    if (device->twin && bytes + device_figures(device->twin).usage.bytes_cached > room)
        device_trim(device->twin);
    return AD_OK;
}

static ad_status check_counts(const struct device *device, const struct account *account,
                              struct error *error)
{
    if (account->buffer_count >= MOST_BUFFERS_PER_ACCOUNT)
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory on %s: you have %d stored arrays, which is the limit; "
                         "release some, or join small ones",
                         device->name, MOST_BUFFERS_PER_ACCOUNT);
    if (device->spare_count == 0 && device->id_count == SLOT_PAGE * SLOT_PAGES)
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory on %s: it has %d stored arrays, which is the limit; see "
                         "`arrayctl status`",
                         device->name, SLOT_PAGE * SLOT_PAGES - 1);
    return AD_OK;
}

bool account_make_room(struct account *account, uint64_t bytes)
{
    if (bytes > account->quota)
        return false;
    while (account->stored_bytes > account->quota - bytes)
        if (!account->shed || !account->shed(account->shed_context))
            return false;
    return true;
}

/* What releases must free before a new buffer fits; 0 also if none could help. */
static uint64_t lacking_bytes(const struct device *device, const struct account *account,
                              uint64_t bytes)
{
    if (bytes > account->quota || bytes > device->limit ||
        bytes > device->info.largest_buffer_bytes)
        return 0;
    const uint64_t room = less_or_zero(device->limit, promised_on_card(device));
    const uint64_t spare = less_or_zero(device->overflow->limit, device->overflow->bytes);
    const uint64_t for_quota = less_or_zero(account->stored_bytes, account->quota - bytes);
    const uint64_t for_limits = less_or_zero(less_or_zero(bytes, room), spare);
    return for_quota > for_limits ? for_quota : for_limits;
}

ad_status buffer_new(struct device *device, struct account *owner, uint64_t bytes,
                     const char *purpose, struct buffer **result, struct error *error)
{
    bytes = size_class(bytes);
    account_make_room(owner, bytes);
    for (uint64_t lacking; owner->reclaim && (lacking = lacking_bytes(device, owner, bytes));)
        if (!owner->reclaim(owner->reclaim_context, owner, lacking))
            break;
    if (check_counts(device, owner, error) != AD_OK ||
        check_budget(device, owner, bytes, purpose, error) != AD_OK)
        return error->status;
    struct buffer *buffer = device->spare_count || add_ids(device) ? malloc(sizeof *buffer) : NULL;
    if (!buffer)
        return error_no_memory(error);

    *buffer = (struct buffer){
        .device = device,
        .owner = owner,
        .references = 1,
        .access = {.buffer = device->spare_ids[--device->spare_count], .bytes = bytes},
        .free_job = {.kind = JOB_FREE,
                     .access_count = 1,
                     .accesses = &buffer->access,
                     .done = on_freed,
                     .owner = buffer},
    };
    promise(device, owner, (int64_t)bytes);
    owner->buffer_count++;
    *result = buffer;
    return AD_OK;
}

struct buffer *buffer_share(struct buffer *buffer)
{
    if (buffer)
        buffer->references++;
    return buffer;
}

static void dismiss(struct buffer *buffer, struct guest *guest)
{
    LIST_REMOVE(guest, link);
    guest->account = NULL;
    buffer->guest_count--;
}

static void hand_over(struct buffer *buffer)
{
    buffer->owner->stored_bytes -= buffer->access.bytes;
    buffer->owner->buffer_count--;
    buffer->owner = LIST_FIRST(&buffer->guests)->account;
    buffer->owner->stored_bytes += buffer->access.bytes;
    buffer->owner->buffer_count++;
    for (struct guest *guest = LIST_FIRST(&buffer->guests), *next; guest; guest = next) {
        next = LIST_NEXT(guest, link);
        if (guest->account == buffer->owner)
            dismiss(buffer, guest);
    }
}

void buffer_release(struct buffer *buffer)
{
    if (!buffer)
        return;
    if (--buffer->references == 0) {
        if (buffer->watcher)
            *buffer->watcher = NULL;
        promise(buffer->device, buffer->owner, -(int64_t)buffer->access.bytes);
        buffer->owner->buffer_count--;
        device_post(buffer->device, &buffer->free_job);
    } else if (buffer->references == buffer->guest_count) {
        hand_over(buffer);
    }
}

struct buffer *buffer_share_for(struct buffer *buffer, struct account *account, struct guest *guest)
{
    guest->account = buffer && buffer->owner != account ? account : NULL;
    if (buffer && guest->account) {
        LIST_INSERT_HEAD(&buffer->guests, guest, link);
        buffer->guest_count++;
    }
    return buffer_share(buffer);
}

void buffer_release_for(struct buffer *buffer, struct guest *guest)
{
    if (buffer && guest->account)
        dismiss(buffer, guest);
    buffer_release(buffer);
}

ad_status buffers_fit(const struct device *device, const struct job *job, const char *purpose,
                      struct error *error)
{
    const uint64_t bytes = job_buffer_bytes(job, device->limit);
    if (bytes <= device->limit)
        return AD_OK;
    return error_set(error, AD_ERROR_MEMORY,
                     "out of memory on %s: %s needs %s at once, with its operands, and the limit "
                     "is %s; work on smaller arrays",
                     device->name, purpose, text_bytes(bytes).text, text_bytes(device->limit).text);
}
