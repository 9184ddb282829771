#include "daemon/session/arrays.h"

#include "daemon/graph/clone.h"
#include "daemon/graph/evaluate.h"

#include <stdlib.h>

enum { HANDLE_PAGE = 16, KEPT_PAGES = 16 };

struct page {
    int count;
    struct handle handles[HANDLE_PAGE];
};

struct arrays *arrays_new(struct registry *registry, struct users *users, struct user *user)
{
    struct arrays *arrays = calloc(1, sizeof *arrays);
    if (!arrays)
        return NULL;
    graph_init(&arrays->graph, registry, &user->account);
    arrays->users = users;
    arrays->user = user;
    return arrays;
}

void arrays_count_host(struct arrays *arrays)
{
    const uint64_t bytes = sizeof *arrays + graph_host_bytes(&arrays->graph) +
                           arrays->page_count * sizeof(struct page *) +
                           arrays->used_page_count * sizeof(struct page) +
                           arrays->handle_count * sizeof(struct cell);
    users_count_host(arrays->users, arrays->user, &arrays->counted_bytes, bytes);
}

void arrays_settle(struct arrays *arrays)
{
    if (!LIST_EMPTY(&arrays->graph.orphans))
        graph_settle(&arrays->graph);
    arrays_count_host(arrays);
}

void arrays_free(struct arrays *arrays)
{
    if (!arrays)
        return;
    for (size_t page = 0; page < arrays->page_count; page++) {
        for (int i = 0; arrays->pages[page] && i < HANDLE_PAGE; i++)
            cell_release(&arrays->graph, arrays->pages[page]->handles[i].cell);
        free(arrays->pages[page]);
    }
    users_count_host(arrays->users, arrays->user, &arrays->counted_bytes, 0);
    free(arrays->pages);
    free(arrays);
}

struct arrays *arrays_clone(struct arrays *arrays)
{
    struct error unused;
    if (users_check_host(arrays->users, arrays->user, arrays->counted_bytes, &unused) != AD_OK)
        return NULL;
    struct arrays *clone = arrays_new(arrays->graph.registry, arrays->users, arrays->user);
    if (!clone)
        return NULL;
    clone->default_device = arrays->default_device;
    struct cloning cloning;
    bool is_whole = cloning_start(&cloning, &arrays->graph, &clone->graph);
    for (uint32_t number = 0; is_whole && number < arrays->page_count * HANDLE_PAGE; number++) {
        const struct handle *handle = arrays_find(arrays, number);
        if (handle)
            is_whole =
                arrays_bind(clone, number, cloning_cell(&cloning, handle->cell), &handle->type);
    }
    cloning_end(&cloning);
    arrays_count_host(clone);
    if (is_whole)
        return clone;
    arrays_free(clone);
    return NULL;
}

struct handle *arrays_find(const struct arrays *arrays, uint32_t number)
{
    const size_t page = number / HANDLE_PAGE;
    if (page >= arrays->page_count || !arrays->pages[page])
        return NULL;
    struct handle *handle = &arrays->pages[page]->handles[number % HANDLE_PAGE];
    return handle->cell ? handle : NULL;
}

ad_status error_no_handle(uint32_t number, struct error *error)
{
    return error_set(error, AD_ERROR_HANDLE, "handle %u is not an array of this session", number);
}

ad_status arrays_lookup(const struct arrays *arrays, const msgpack_object *number,
                        struct handle **handle, struct error *error)
{
    uint32_t value;
    if (!read_handle(number, &value))
        return error_set(error, AD_ERROR_HANDLE, "expected a handle from 1 to %d", WIRE_MAX_HANDLE);
    *handle = arrays_find(arrays, value);
    return *handle ? AD_OK : error_no_handle(value, error);
}

static struct handle *make_place(struct arrays *arrays, uint32_t number)
{
    const size_t page = number / HANDLE_PAGE;
    if (page >= arrays->page_count) {
        const size_t count = page + page / 2 + 1;
        struct page **pages = realloc(arrays->pages, count * sizeof(struct page *));
        if (!pages)
            return NULL;
        memset(pages + arrays->page_count, 0, (count - arrays->page_count) * sizeof(struct page *));
        arrays->pages = pages;
        arrays->page_count = count;
    }
    if (!arrays->pages[page]) {
        arrays->pages[page] = calloc(1, sizeof(struct page));
        arrays->used_page_count += arrays->pages[page] != NULL;
    }
    return arrays->pages[page] ? &arrays->pages[page]->handles[number % HANDLE_PAGE] : NULL;
}

bool arrays_bind(struct arrays *arrays, uint32_t number, struct cell *cell,
                 const struct array_type *type)
{
    struct handle *handle = cell ? make_place(arrays, number) : NULL;
    if (!handle) {
        cell_release(&arrays->graph, cell);
        return false;
    }
    if (handle->cell) {
        cell_release(&arrays->graph, handle->cell);
    } else {
        arrays->handle_count++;
        arrays->pages[number / HANDLE_PAGE]->count++;
    }
    handle->cell = cell;
    static const struct array_type untyped = {.dtype = AD_AUTO};
    array_type_copy(&handle->type, type ? type : &untyped);
    return true;
}

bool arrays_release(struct arrays *arrays, uint32_t number)
{
    struct handle *handle = arrays_find(arrays, number);
    if (!handle)
        return false;
    cell_release(&arrays->graph, handle->cell);
    handle->cell = NULL;
    arrays->handle_count--;

    /* The first pages, which every client uses all the time, stay. */
    struct page **page = &arrays->pages[number / HANDLE_PAGE];
    if (--(*page)->count == 0 && number / HANDLE_PAGE >= KEPT_PAGES) {
        free(*page);
        *page = NULL;
        arrays->used_page_count--;
    }
    return true;
}
