/* The slate, by the protocol and through the library. */
#include "proto/slate.h"

#include "tests/daemon/fixture.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READS = 200, THREADS = 3 };
enum { SLOW_EVERY = 64 }; /* such a read outlasts the spinning */

static struct scene scene;

static int set_up(void **state)
{
    (void)state;
    scene_start(&scene, NULL);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scene_stop(&scene);
    return 0;
}

static void it_shows_the_latest_small_result(void **state)
{
    (void)state;
    struct raw client;
    raw_start(&client, scene.daemon.address, NULL);
    raw_result(&client, "slate", "[]");
    struct slate *slate = mmap(NULL, sizeof *slate, PROT_READ, MAP_SHARED, client.descriptor, 0);
    assert_true(slate != MAP_FAILED);
    assert_int_equal(slate_mark(slate), 0);

    store(&client, 1, 64);
    raw_result(&client, "read", "[1, 8, 12]");
    const uint32_t id = client.last_id;
    raw_result(&client, "read", "[1, 0, 17]");
    assert_int_equal(raw_call(&client, "read", "[1, 64, 4]"), AD_ERROR_VALUE);
    assert_int_equal(slate_mark(slate), (uint64_t)id << 32 | 12);
    for (int i = 0; i < 3; i++)
        assert_int_equal(slate->words[i], (uint64_t)id << 32 | (uint64_t)(2 + i));

    assert_true(mmap(NULL, sizeof *slate, PROT_WRITE, MAP_SHARED, client.descriptor, 0) ==
                MAP_FAILED);
    assert_int_not_equal(ftruncate(client.descriptor, 0), 0);
    assert_int_equal(raw_call(&client, "slate", "[]"), AD_ERROR_VALUE);
    munmap(slate, sizeof *slate);
    raw_close(&client);
}

static void responses_wait_while_it_is_watched(void **state)
{
    (void)state;
    enum { BATCH = 32 };
    struct raw client;
    raw_start(&client, scene.daemon.address, NULL);
    raw_notify(&client, "watch", "[[], true]"); /* means nothing yet */
    store(&client, 1, 256);
    assert_int_equal(read_element(&client, 1, 3), 3);
    raw_result(&client, "slate", "[]");
    raw_notify(&client, "watch", "[[], true]");
    const uint32_t first = client.last_id + 1;
    for (int i = 0; i <= BATCH; i++)
        raw_request(&client, "read", "[1, %d, 4]", 4 * i);
    for (int32_t i = 0; i <= BATCH; i++) {
        if (i == BATCH) {
            raw_result(&client, "eval", "[[1]]");
            raw_notify(&client, "watch", "[[], false]");
        }
        assert_true(raw_receive(&client));
        const int32_t element = (int32_t)(client.message.id - first);
        assert_int_equal(client.message.result.via.bin.size, sizeof element);
        assert_memory_equal(client.message.result.via.bin.ptr, &element, sizeof element);
    }
    raw_close(&client);
}

static void a_mixture_of_two_entries_is_no_entry(void **state)
{
    (void)state;
    struct slate slate = {0};
    slate_write(&slate, &(struct slate_entry){7, 4, {70}});
    const uint64_t mark = slate_mark(&slate);
    assert_int_equal(slate_read(&slate, mark).words[0], 70);
    slate.words[0] = UINT64_C(8) << 32 | 80;
    assert_int_equal(slate_read(&slate, mark).length, 0);
}

static void it_may_be_asked_for_with_the_window(void **state)
{
    (void)state;
    struct raw client;
    struct writer both = {0};
    raw_start(&client, scene.daemon.address, NULL);
    write_request(&both, 100, "slate");
    write_array(&both, 0);
    write_request(&both, 101, "window");
    write_array(&both, 0);
    raw_send(&client, both.data, both.size);
    writer_free(&both);

    struct stat facts[2];
    for (int i = 0; i < 2; i++) {
        assert_true(raw_receive(&client));
        assert_int_equal(fstat(client.descriptor, &facts[i]), 0);
        close(client.descriptor);
        client.descriptor = -1;
    }
    assert_int_equal(facts[0].st_size, sizeof(struct slate));
    assert_true(facts[1].st_size >= (off_t)MIB);
    raw_close(&client);
}

/* Reads 1 + 2 + ... + n for many n, and returns its argument if all were right. */
static void *read_sums(void *session)
{
    bool is_right = true;
    for (int64_t count = 1; count <= READS; count++) {
        const int64_t n = count % SLOW_EVERY == 0 ? count << 17 : count;
        int64_t sum = 0;
        ad_scope_begin();
        ad_array *terms = ad_arange(session, 1, n + 1, 1, AD_INT64, test_device());
        is_right &= ad_item_i64(ad_sum(terms, AD_ALL_AXES, 0), &sum) == AD_OK;
        is_right &= sum == n * (n + 1) / 2;
        ad_scope_end();
    }
    return is_right ? session : NULL;
}

static bool maps_a_slate(void)
{
    static char maps[1 << 20];
    read_file("/proc/self/maps", maps, sizeof maps);
    return strstr(maps, "arrayd-slate") != NULL;
}

static void threads_and_children_get_their_own_results(void **state)
{
    (void)state;
    ad_session *session = ad_connect(scene.daemon.address);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_sums, session), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_true(maps_a_slate());

    int status;
    const pid_t child = fork();
    if (child == 0)
        _exit(!read_sums(session));
    assert_non_null(read_sums(session));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    ad_disconnect(session);
    assert_false(maps_a_slate());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_shows_the_latest_small_result),
        cmocka_unit_test(responses_wait_while_it_is_watched),
        cmocka_unit_test(a_mixture_of_two_entries_is_no_entry),
        cmocka_unit_test(it_may_be_asked_for_with_the_window),
        cmocka_unit_test(threads_and_children_get_their_own_results),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
