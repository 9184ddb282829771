#include "daemon/published/catalog.h"

#include "daemon/published/store.h"

#include <stdlib.h>

static int device_count(const struct catalog *catalog)
{
    return catalog->users->registry->list.count;
}

static size_t publication_size(const struct catalog *catalog)
{
    return sizeof(struct publication) + (size_t)device_count(catalog) * sizeof(struct buffer *);
}

struct publication *publication_new(struct shelf *shelf, const struct description *description)
{
    struct publication *publication = calloc(1, publication_size(shelf->catalog));
    if (publication)
        *publication =
            (struct publication){.shelf = shelf, .references = 1, .description = *description};
    return publication;
}

void publication_keep(struct publication *publication, int device, struct buffer *buffer)
{
    publication->home = publication->copies[device] =
        buffer_share_for(buffer, &publication->shelf->user->account, &publication->guest);
}

void publication_unload(struct publication *publication)
{
    for (int i = 0; i < device_count(publication->shelf->catalog); i++) {
        if (publication->copies[i] && publication->copies[i] != publication->home)
            publication->copies[i]->watcher = NULL;
        publication->copies[i] = NULL;
    }
    buffer_release_for(publication->home, &publication->guest);
    publication->home = NULL;
}

void publication_release(struct publication *publication)
{
    if (!publication || --publication->references > 0)
        return;
    publication_unload(publication);
    free(publication);
}

int publication_device(const struct publication *publication)
{
    for (int i = 0; i < device_count(publication->shelf->catalog); i++)
        if (publication->copies[i] && publication->copies[i] == publication->home)
            return i;
    return DEFAULT_DEVICE;
}

static void count(struct shelf *shelf, int change)
{
    shelf->count += change;
    users_count_host(shelf->catalog->users, shelf->user, &shelf->counted_bytes,
                     (uint64_t)shelf->count * publication_size(shelf->catalog));
}

void publication_unlist(struct publication *publication)
{
    if (!publication)
        return;
    TAILQ_REMOVE(&publication->shelf->publications, publication, link);
    count(publication->shelf, -1);
    publication_release(publication);
}

void publication_list(struct publication *publication)
{
    struct shelf *shelf = publication->shelf;
    const struct array_name *name = &publication->description.name;
    struct publication *old = catalog_find(shelf->catalog, name), *next;
    TAILQ_FOREACH (next, &shelf->publications, link)
        if (strcmp(next->description.name.text, name->text) > 0)
            break;
    if (next)
        TAILQ_INSERT_BEFORE(next, publication, link);
    else
        TAILQ_INSERT_TAIL(&shelf->publications, publication, link);
    publication->references++;
    count(shelf, 1);
    publication_unlist(old);
}

static bool is_idle(const struct publication *publication)
{
    for (int i = 0; i < device_count(publication->shelf->catalog); i++)
        if (publication->copies[i] && publication->copies[i] != publication->home)
            return false;
    return publication->home && publication->home->references == 1;
}

bool shelf_unload_idle(struct shelf *shelf)
{
    struct publication *publication;
    TAILQ_FOREACH (publication, &shelf->publications, link) {
        if (publication->is_persisted && is_idle(publication)) {
            publication_unload(publication);
            return true;
        }
    }
    return false;
}

struct shelf *catalog_find_shelf(const struct catalog *catalog, const char *owner)
{
    struct shelf *shelf;
    TAILQ_FOREACH (shelf, &catalog->shelves, link)
        if (strcmp(shelf->user->name, owner) == 0)
            break;
    return shelf;
}

struct publication *catalog_find(const struct catalog *catalog, const struct array_name *name)
{
    const struct shelf *shelf = catalog_find_shelf(catalog, name->owner);
    struct publication *publication = shelf ? TAILQ_FIRST(&shelf->publications) : NULL;
    while (publication && strcmp(publication->description.name.key.text, name->key.text) != 0)
        publication = TAILQ_NEXT(publication, link);
    return publication;
}

static void ignore_progress(struct submitter *submitter)
{
    (void)submitter;
}

static bool shed(void *shelf)
{
    return shelf_unload_idle(shelf);
}

struct shelf *catalog_shelf(struct catalog *catalog, struct user *user)
{
    struct shelf *next;
    TAILQ_FOREACH (next, &catalog->shelves, link)
        if (strcmp(next->user->name, user->name) >= 0)
            break;
    if (next && next->user == user)
        return next;

    const int devices = device_count(catalog);
    struct shelf *shelf = calloc(1, sizeof *shelf + (size_t)devices * sizeof(struct lane));
    if (!shelf)
        return NULL;
    shelf->catalog = catalog;
    shelf->user = user;
    user->account.shed = shed;
    user->account.shed_context = shelf;
    TAILQ_INIT(&shelf->publications);
    TAILQ_INIT(&shelf->lookups.waiting);
    TAILQ_INIT(&shelf->errands.waiting);
    TAILQ_INIT(&shelf->contents.waiting);
    shelf->submitter = (struct submitter){
        .account = &user->account, .lanes = shelf->lanes, .progressed = ignore_progress};
    for (int i = 0; i < devices; i++)
        lane_init(&shelf->lanes[i], &shelf->submitter, catalog->users->registry->devices[i],
                  &user->shares[i]);
    if (next)
        TAILQ_INSERT_BEFORE(next, shelf, link);
    else
        TAILQ_INSERT_TAIL(&catalog->shelves, shelf, link);
    return shelf;
}

static bool list_file(void *context, const struct array_file *file)
{
    struct catalog *catalog = context;
    struct user *user = users_get(catalog->users, file->description.name.owner);
    struct shelf *shelf = user ? catalog_shelf(catalog, user) : NULL;
    struct publication *publication = shelf ? publication_new(shelf, &file->description) : NULL;
    if (!publication)
        return false;
    publication->is_persisted = true;
    publication->condition = file->condition;
    publication_list(publication);
    publication_release(publication);
    return true;
}

ad_status catalog_open(struct catalog *catalog, uv_loop_t *loop, struct users *users,
                       struct error *error)
{
    catalog->loop = loop;
    catalog->users = users;
    memcpy(catalog->state_dir, users->config->state_dir, sizeof catalog->state_dir);
    TAILQ_INIT(&catalog->shelves);
    return store_scan(catalog->state_dir, list_file, catalog, error);
}

size_t catalog_count_unpersisted(const struct catalog *catalog)
{
    size_t found = 0;
    const struct shelf *shelf;
    const struct publication *publication;
    TAILQ_FOREACH (shelf, &catalog->shelves, link)
        TAILQ_FOREACH (publication, &shelf->publications, link)
            found += !publication->is_persisted;
    return found;
}

static void stop_if_idle(struct catalog *catalog)
{
    if (!catalog->stopped || catalog->task_count > 0)
        return;
    struct shelf *shelf;
    TAILQ_FOREACH (shelf, &catalog->shelves, link) {
        for (struct publication *next, *publication = TAILQ_FIRST(&shelf->publications);
             publication; publication = next) {
            next = TAILQ_NEXT(publication, link);
            publication_unlist(publication);
        }
    }
    catalog->stopped(catalog->stop_context);
}

void catalog_task_ended(struct catalog *catalog)
{
    catalog->task_count--;
    stop_if_idle(catalog);
}

void catalog_stop(struct catalog *catalog, void (*stopped)(void *context), void *context)
{
    catalog->stopped = stopped;
    catalog->stop_context = context;
    stop_if_idle(catalog);
}

void catalog_free(struct catalog *catalog)
{
    for (struct shelf *shelf = TAILQ_FIRST(&catalog->shelves), *next; shelf; shelf = next) {
        next = TAILQ_NEXT(shelf, link);
        free(shelf);
    }
}
