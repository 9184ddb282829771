/* libarrayd's sessions over TLS. SIGPIPE keeps its default action, so one would end the test. */
#include "tests/tls/fixture.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static ad_session *open_session(const char *token)
{
    ad_session *session = ad_connect_with_token(address_at("tls", tls_port).text, token);
    assert_non_null(session);
    return session;
}

static bool comes_back(ad_session *session, int64_t bytes)
{
    uint8_t *sent = malloc((size_t)bytes), *received = malloc((size_t)bytes);
    for (int64_t i = 0; sent && i < bytes; i++)
        sent[i] = (uint8_t)((i + bytes) % 251);
    ad_array *x = ad_asarray(session, sent, AD_SHAPE(bytes), AD_UINT8, NULL);
    const bool is_same = sent && received && ad_download(x, received, (size_t)bytes) == AD_OK &&
                         memcmp(sent, received, (size_t)bytes) == 0;
    ad_release(x);
    free(sent);
    free(received);
    return is_same;
}

/* Around a record, a batch of records and a chunk, and more than the sockets hold. */
static void *move_every_size(void *session)
{
    static const int64_t sizes[] = {1,      16370,   16384,         131060,
                                    131072, 1 << 20, (1 << 20) + 1, (12 << 20) + 3};
    for (size_t i = 0; i < COUNT(sizes); i++)
        if (!comes_back(session, sizes[i]))
            return NULL;
    return session;
}

static void threads_move_data_both_ways(void **state)
{
    (void)state;
    ad_session *session = open_session(TOKEN);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, move_every_size, session), 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    ad_disconnect(session);
}

/* Each generation changes its own copy, and leaves its parent's stream as it was. */
static bool forks(ad_array *x, int64_t sum, int generations)
{
    if (generations == 0)
        return true;
    const pid_t child = fork();
    if (child == 0) {
        const bool is_right = ad_add_inplace(x, ad_int(1)) == AD_OK &&
                              forks(x, sum + 10, generations - 1) && sum_of(x) == sum + 10 &&
                              comes_back(ad_session_of(x), 200000);
        ad_disconnect(ad_session_of(x));
        _exit(!is_right);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0 && sum_of(x) == sum;
}

static void children_have_streams_of_their_own(void **state)
{
    (void)state;
    ad_session *session = open_session(TOKEN);
    ad_array *x = ad_arange(session, 0, 10, 1, AD_INT64, NULL);
    assert_true(forks(x, 45, 2));
    ad_release(x);
    ad_disconnect(session);
}

static void revoking_a_token_ends_its_sessions_alone(void **state)
{
    (void)state;
    ad_session *revoked = open_session(add_token("bob").text), *kept = open_session(TOKEN);
    ad_array *x = ad_arange(revoked, 0, 10, 1, AD_INT64, NULL);
    assert_int_equal(sum_of(x), 45);
    char output[256];
    assert_int_equal(run_arrayctl(&server, output, sizeof output, "token", "revoke", "bob", NULL),
                     0);
    assert_int_equal(sum_of(x), -1);
    assert_contains(ad_last_error(), "revoked");
    assert_contains(ad_last_error(), address_at("tls", tls_port).text);
    assert_true(comes_back(kept, 100));
    ad_release(x);
    ad_disconnect(revoked);
    ad_disconnect(kept);
}

static void sending_to_a_dead_daemon_raises_no_signal(void **state)
{
    (void)state;
    ad_session *session = open_session(TOKEN);
    daemon_kill(&server);
    assert_false(comes_back(session, 1 << 20));
    assert_contains(ad_last_error(), address_at("tls", tls_port).text);
    ad_disconnect(session);
    daemon_launch(&server, (const char *[]){"--backend", "cpu", NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_have_streams_of_their_own),
        cmocka_unit_test(threads_move_data_both_ways),
        cmocka_unit_test(revoking_a_token_ends_its_sessions_alone),
        cmocka_unit_test(sending_to_a_dead_daemon_raises_no_signal),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
