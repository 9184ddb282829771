#include "tests/daemon/fixture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { COUNTERS = 1000 };

void scene_start(struct scene *scene, const char *const *flags)
{
    daemon_start(&scene->daemon, flags);
    scene_enter(scene);
}

void scene_enter(struct scene *scene)
{
    raw_start(&scene->admin, scene->daemon.address, NULL);
    scene->bystander = daemon_connect(&scene->daemon);
    scene->counters = ad_arange(scene->bystander, 0, COUNTERS, 1, AD_INT64, NULL);
    scene->checks = 0;
    scene_check(scene);
}

void scene_check(struct scene *scene)
{
    int64_t total = 0;
    ad_scope_begin();
    assert_ok(ad_add_inplace(scene->counters, ad_int(1)));
    assert_ok(ad_eval(1, &scene->counters));
    assert_ok(ad_item_i64(ad_sum(scene->counters, AD_ALL_AXES, 0), &total));
    ad_scope_end();
    assert_int_equal(total, COUNTERS * (COUNTERS - 1) / 2 + COUNTERS * ++scene->checks);
}

void scene_stop(struct scene *scene)
{
    scene_check(scene);
    ad_release(scene->counters);
    ad_disconnect(scene->bystander);
    assert_eventually(session_count(&scene->admin) == 1);
    assert_eventually(figure_now(&scene->admin, test_device(), "bytes_in_use") == 0);
    assert_int_equal(figure_now(&scene->admin, test_device(), "buffers_in_use"), 0);
    raw_close(&scene->admin);
    daemon_stop(&scene->daemon);
}

uint64_t figure_now(struct raw *raw, const char *device, const char *key)
{
    return raw_figure(raw_named(read_entry(raw_result(raw, "status", "[]"), "devices"), device),
                      key);
}

size_t session_count(struct raw *raw)
{
    const msgpack_object *sessions = read_entry(raw_result(raw, "status", "[]"), "sessions");
    assert_true(sessions && sessions->type == MSGPACK_OBJECT_ARRAY);
    return sessions->via.array.size;
}

uint64_t figure_after(struct raw *raw, const char *key)
{
    return raw_figure(raw_result(raw, "device_status", "['%s']", test_device()), key);
}

ad_status try_store(struct raw *raw, int handle, uint64_t bytes)
{
    raw_notify(raw, "arange", "[[%d], [0], [%" PRIu64 "], [1], 'int32', '%s']", handle,
               bytes / sizeof(int32_t), test_device());
    return raw_call(raw, "eval", "[[%d]]", handle);
}

void store(struct raw *raw, int handle, uint64_t bytes)
{
    if (try_store(raw, handle, bytes) != AD_OK)
        fail_msg("%s", raw->error.text);
}

void release(struct raw *raw, int handle)
{
    raw_notify(raw, "release", "[[], [%d]]", handle);
}

int32_t read_element(struct raw *raw, int handle, uint64_t position)
{
    int32_t value;
    const msgpack_object *bytes =
        raw_result(raw, "read", "[%d, %" PRIu64 ", 4]", handle, position * sizeof value);
    assert_true(bytes->type == MSGPACK_OBJECT_BIN && bytes->via.bin.size == sizeof value);
    memcpy(&value, bytes->via.bin.ptr, sizeof value);
    return value;
}

uint32_t start_runaway(struct raw *raw, const char *device)
{
    /* A sanitizer makes the CPU so much slower, and its slices so much shorter. */
    long long rows = 10000000000;
    if (strncmp(device, "cpu", 3) == 0)
        rows /= SLOWDOWN;
    raw_notify(raw, "arange", "[[100], [0], [10000], [1], 'float32', '%s']", device);
    raw_result(raw, "eval", "[[100]]");
    const uint64_t before = figure_now(raw, device, "launches");
    raw_notify(raw, "broadcast_to", "[[101], 100, [%lld, 10000]]", rows);
    raw_notify(raw, "sum", "[[102], 101]");
    const uint32_t id = raw_request(raw, "eval", "[[102]]");
    assert_eventually(figure_now(raw, device, "launches") > before + 2);
    return id;
}

void expect_dismissal(struct raw *raw, ad_status status, const char *text)
{
    assert_true(raw_receive(raw));
    assert_raw_error(raw, status, text);
    if (raw->message.kind == MESSAGE_RESPONSE) { /* to hello; the notification follows */
        assert_true(raw_receive(raw));
        assert_raw_error(raw, status, text);
    }
    assert_false(raw_receive(raw));
}

uint64_t resident_bytes(const struct daemon *daemon)
{
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/%d/statm", (int)daemon->pid);
    read_file(path, text, sizeof text);
    const uint64_t pages = strtoull(text + strcspn(text, " "), NULL, 10);
    assert_int_not_equal(pages, 0);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool allow_descriptors(int count)
{
    enum { OTHERS = 100 };
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = limit.rlim_max;
    if (limit.rlim_max >= (rlim_t)count + OTHERS && setrlimit(RLIMIT_NOFILE, &limit) == 0)
        return true;
    print_message("the hard limit on open files is too low for %d connections\n", count);
    return false;
}
