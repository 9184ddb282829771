#include "tests/faults/scenario.h"

#include "tests/faults/computations.h"

#include <netinet/in.h>
#include <sys/socket.h>

static char verdict[ERROR_TEXT_BYTES]; /* an error that did not come through the library */

/* The name has one of two versions: the latest that was acknowledged, or a later attempt. */
static int64_t acknowledged, attempted;

static ad_status persist(ad_session *session)
{
    attempted++;
    const ad_status status =
        ad_publish("kept", ad_add(ramp(session, SMALL), ad_int(attempted)), AD_PERSIST);
    acknowledged = status == AD_OK ? attempted : acknowledged;
    return status == AD_OK ? expect_ramp(ad_attach(session, "kept", "cpu"), (double)attempted, 1)
                           : status;
}

/* Asking for the whole quota makes the daemon let go of the arrays that have a file. */
static void unload(void)
{
    ad_array *all = ad_ones(rig.scene.bystander, AD_SHAPE(8 * MIB), AD_INT8, NULL);
    assert_int_equal(ad_eval(1, &all), AD_ERROR_MEMORY);
    ad_release(all);
}

static void check_persisted(void)
{
    double first = 0;
    unload();
    ad_scope_begin();
    ad_array *kept = ad_attach(rig.scene.bystander, "kept", NULL);
    assert_ok(ad_item_f64(ad_getitem(kept, AD_INDEX(ad_at(0))), &first));
    assert_true(first == (double)acknowledged || first == (double)attempted);
    assert_ok(expect_ramp(kept, first, 1));
    acknowledged = (int64_t)first;
    ad_scope_end();
    unload();
}

/* Comes after `persist`. */
static ad_status load(ad_session *session)
{
    return expect_ramp(ad_attach(session, "kept", NULL), (double)acknowledged, 1);
}

static ad_status withdraw(ad_session *session)
{
    const ad_status status = ad_publish("brief", ramp(session, SIDE), AD_PERSIST);
    return status == AD_OK ? ad_unpublish(session, "brief") : status;
}

/* Gives the first error of a request, which may be that the daemon has hung up. */
static ad_status await_response(struct raw *raw)
{
    const bool has_answer = raw_receive(raw);
    snprintf(verdict, sizeof verdict, "%s", has_answer ? raw->error.text : "it hung up");
    return has_answer ? raw->error.status : AD_ERROR_CONNECTION;
}

#define ASK(raw, ...) (raw_request(raw, __VA_ARGS__), await_response(raw))
#define KEY "<000102030405060708090a0b0c0d0e0f>"

static unsigned long long parent_id;

static ad_status claim_snapshot(struct raw *child)
{
    raw_open(child, rig.scene.daemon.address);
    const ad_status status =
        ASK(child, "hello", "[{'version': 1, 'inherit': [%llu, " KEY "]}]", parent_id);
    return strstr(verdict, "lost in the fork") ? AD_ERROR_MEMORY : status;
}

static ad_status expect_second(struct raw *raw, int32_t expected)
{
    const ad_status status = ASK(raw, "read", "[1, 4, 4]");
    if (status == AD_OK)
        assert_memory_equal(raw->message.result.via.bin.ptr, &expected, sizeof expected);
    return status;
}

/* By messages, since a real fork would take the bystander along. */
static ad_status inherit(ad_session *session)
{
    (void)session;
    struct raw parent, child;
    raw_open(&parent, rig.scene.daemon.address);
    ad_status status = ASK(&parent, "hello", "[{'version': 1}]");
    if (status == AD_OK) {
        parent_id = raw_figure(&parent.message.result, "session");
        raw_notify(&parent, "arange", "[[1], [0], [8], [1], 'int32', '%s']", test_device());
        status = ASK(&parent, "eval", "[[1]]");
    }
    if (status == AD_OK) {
        raw_notify(&parent, "negative", "[[2], 1]");
        raw_notify(&parent, "snapshot", "[[], " KEY "]");
        status = claim_snapshot(&child);
        if (status == AD_OK) {
            raw_notify(&child, "add", "[[1], 2, 2]");
            status = expect_second(&child, -2);
        }
        raw_close(&child);
    }
    if (status == AD_OK)
        status = expect_second(&parent, 1);
    raw_close(&parent);
    return status;
}

/* One whose child was turned away would wait for half a minute. */
static void drop_snapshot(void)
{
    struct raw child;
    claim_snapshot(&child);
    raw_close(&child);
}

/* The test has no other connection over TCP. */
static void cut_connection(void)
{
    for (int socket = 0; socket < 64; socket++) {
        struct sockaddr_in peer = {0};
        if (getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
            peer.sin_family == AF_INET &&
            ntohs(peer.sin_port) == strtol(strrchr(rig.tls_address, ':') + 1, NULL, 10))
            shutdown(socket, SHUT_RDWR);
    }
}

static ad_status resume(ad_session *session)
{
    ad_array *x = ramp(session, SMALL);
    const ad_status status = ad_eval(1, &x);
    if (status != AD_OK)
        return status;
    cut_connection();
    return expect_ramp(ad_add(x, ad_int(1)), 1, 1);
}

static ad_status administer(ad_session *session)
{
    (void)session;
    static const char *const calls[][2] = {
        {"hello", "[{'version': 1}]"},
        {"status", "[]"},
        {"published", "[]"},
        {"token_add", "['brief']"},
        {"token_list", "[]"},
        {"token_revoke", "['brief']"},
        {"gc", "[]"},
    };
    struct raw raw;
    raw_open(&raw, rig.scene.daemon.address);
    ad_status status = AD_OK;
    for (size_t i = 0; i < COUNT(calls) && status == AD_OK; i++)
        status = ASK(&raw, calls[i][0], "%s", calls[i][1]);
    raw_close(&raw);
    return status;
}

static void check_tokens(void)
{
    raw_call(&rig.scene.admin, "token_revoke", "['brief']");
    ad_session *remote = ad_connect_with_token(rig.tls_address, rig.token);
    assert_non_null(remote);
    ad_disconnect(remote);
}

static ad_status scrape(ad_session *session)
{
    (void)session;
    const char *response = rig_scrape();
    if (!strstr(response, " 200 OK\r\n")) {
        assert_true(!response[0] || strstr(response, " 503 "));
        snprintf(verdict, sizeof verdict, "no metrics");
        return AD_ERROR_CONNECTION;
    }
    assert_contains(response, "arrayd_build_info{");
    assert_contains(response, "\narrayd_user_busy_seconds_total{user=\"unix:");
    return AD_OK;
}

const struct step steps[] = {
    {"greet", step_greet, 0, NULL},
    {"greet remotely", step_greet, REMOTE, NULL},
    {"transfer", step_transfer, COMPUTES | SHARES, NULL},
    {"transfer remotely", step_transfer, REMOTE, NULL},
    {"fuse", step_fuse, COMPUTES, NULL},
    {"update", step_update, COMPUTES, NULL},
    {"pick", step_pick, COMPUTES, NULL},
    {"overlap", step_overlap, COMPUTES, NULL},
    {"reduce", step_reduce, COMPUTES, NULL},
    {"multiply", step_multiply, COMPUTES, NULL},
    {"sort", step_sort, COMPUTES, NULL},
    {"transform", step_transform, COMPUTES, NULL},
    {"factorise", step_factorise, COMPUTES, NULL},
    {"move", step_move, COMPUTES, NULL},
    {"spill", step_spill, COMPUTES, NULL},
    {"poll often", step_poll_often, SHARES, NULL},
    {"persist", persist, COMPUTES | STORES, check_persisted},
    {"load", load, STORES, check_persisted},
    {"withdraw", withdraw, STORES, unload},
    {"inherit", inherit, COMPUTES, drop_snapshot},
    {"resume", resume, REMOTE, NULL},
    {"administer", administer, STORES, check_tokens},
    {"scrape", scrape, 0, NULL},
    {0},
};

const struct step *step_named(const char *name)
{
    const struct step *step = steps;
    while (strcmp(step->name, name) != 0)
        step++;
    return step;
}

ad_status step_run(const struct step *step, struct error *error)
{
    verdict[0] = '\0';
    ad_scope_begin();
    ad_session *session = step->traits & REMOTE ? ad_connect_with_token(rig.tls_address, rig.token)
                                                : ad_connect(rig.scene.daemon.address);
    ad_status status = session ? ad_set_default_device(session, test_device()) : ad_last_status();
    if (status == AD_OK)
        status = step->run(session);
    error_format(error, status, "%s", verdict[0] ? verdict : ad_last_error());
    ad_scope_end();
    ad_disconnect(session);
    rig_await_rest();
    return status;
}
