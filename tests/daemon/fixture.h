/* What the daemon's system tests share. Failures fail the current cmocka test. */
#ifndef TESTS_DAEMON_FIXTURE_H
#define TESTS_DAEMON_FIXTURE_H

#include "tests/support/harness.h"
#include "tests/support/raw.h"

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COUNT(rows) (sizeof(rows) / sizeof(rows)[0])
#define MIB ((uint64_t)1 << 20)

/* A daemon with an administrator's session, and a bystander whose array must come to no harm. */
struct scene {
    struct daemon daemon;
    struct raw admin;
    ad_session *bystander;
    ad_array *counters;
    int64_t checks;
};

void scene_start(struct scene *scene, const char *const *flags);
void scene_enter(struct scene *scene); /* the same, for a daemon that has been launched */

/* Requires the bystander to compute a right result from the array that it holds. */
void scene_check(struct scene *scene);

/* Checks once more, requires all memory to come back when the bystander leaves, and stops. */
void scene_stop(struct scene *scene);

/* From `status`, which waits for nothing. */
uint64_t figure_now(struct raw *raw, const char *device, const char *key);
size_t session_count(struct raw *raw);

/* From `device_status` of the test device, which follows the session's earlier work. */
uint64_t figure_after(struct raw *raw, const char *key);

/* Asks for a new int32 array 0, 1, 2... of this size on the test device to be stored. */
ad_status try_store(struct raw *raw, int handle, uint64_t bytes);
void store(struct raw *raw, int handle, uint64_t bytes);
void release(struct raw *raw, int handle);

int32_t read_element(struct raw *raw, int handle, uint64_t position);

/* Starts a sum over 10^14 elements, which would take hours, and returns the id of its `eval` once
 * the device is at it. It uses the handles from 100 up. */
uint32_t start_runaway(struct raw *raw, const char *device);

/* Requires the daemon to send this error and hang up. */
void expect_dismissal(struct raw *raw, ad_status status, const char *text);

uint64_t resident_bytes(const struct daemon *daemon);

/* Lets the test open so many connections. Says why, if it cannot. */
bool allow_descriptors(int count);

#endif
