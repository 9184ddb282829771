/* When a device does its chores, on a simulated clock. */
#include "daemon/device/quiet.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MS UINT64_C(1000000)
#define START (1000 * MS)

static enum quiet_advice advise(struct quiet *quiet, struct quiet_scene scene)
{
    uint64_t retry_ns = UINT64_MAX;
    return quiet_advise(quiet, &scene, &retry_ns);
}

static void chores_wait_for_a_quiet_moment(void **state)
{
    (void)state;
    static const struct {
        enum chores chores;
        int turns, idle_ms;
        bool has_job;
        enum quiet_advice advice;
    } rows[] = {
        {CHORES_NONE, 0, 9, false, QUIET_GO_ON},     {CHORES_CAN_WAIT, 0, 9, false, QUIET_TEND},
        {CHORES_CAN_WAIT, 0, 1, false, QUIET_GO_ON}, {CHORES_CAN_WAIT, 0, 9, true, QUIET_GO_ON},
        {CHORES_CAN_WAIT, 1, 9, false, QUIET_GO_ON}, {CHORES_PRESSING, 0, 0, true, QUIET_TEND},
        {CHORES_PRESSING, 1, 9, false, QUIET_GO_ON},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct quiet quiet = {0};
        quiet_note_work(&quiet, rows, START);
        const struct quiet_scene scene = {{.chores = rows[i].chores},
                                          rows[i].turns,
                                          false,
                                          rows[i].has_job,
                                          START + rows[i].idle_ms * MS};
        assert_int_equal(advise(&quiet, scene), rows[i].advice);
    }
}

static void a_job_waits_for_one_chore_at_most(void **state)
{
    (void)state;
    struct quiet quiet = {0};
    const struct quiet_scene scene = {{.chores = CHORES_PRESSING}, 0, false, true, START};
    for (int round = 0; round < 2; round++) {
        assert_int_equal(advise(&quiet, scene), QUIET_TEND);
        assert_int_equal(advise(&quiet, scene), QUIET_GO_ON);
        quiet_note_work(&quiet, &scene, START);
    }
}

static void only_a_backlog_sets_an_alarm(void **state)
{
    (void)state;
    for (int pending = 0; pending < 2; pending++) {
        uint64_t retry_ns = UINT64_MAX;
        quiet_advise(&(struct quiet){0}, &(struct quiet_scene){{pending, 0, 0}, .now_ns = START},
                     &retry_ns);
        assert_int_equal(retry_ns, pending ? START + QUIET_POLL_NS : UINT64_MAX);
    }
}

/* A minute of overlapping turns, which take `lag_ms` to end. A chore comes after each that is done.
 */
static void crowd(int lag_ms, bool has_blocking, int *held_ms, int *chores)
{
    struct quiet quiet = {0};
    *held_ms = *chores = 0;
    for (int ms = 0, held = 0, has_chore = 1; ms < 60000; ms++) {
        const struct quiet_scene scene = {{.chores = has_chore ? CHORES_PRESSING : CHORES_NONE},
                                          held < lag_ms,
                                          has_blocking,
                                          true,
                                          START + ms * MS};
        const enum quiet_advice advice = advise(&quiet, scene);
        assert_true(advice == QUIET_GO_ON || ms * MS >= QUIET_PATIENCE_NS);
        held = advice == QUIET_GO_ON ? 0 : held + 1;
        has_chore = advice != QUIET_TEND;
        *held_ms += advice != QUIET_GO_ON;
        *chores += advice == QUIET_TEND;
    }
}

static void a_busy_device_is_drained_within_its_budget(void **state)
{
    (void)state;
    static const struct {
        int lag_ms;
        bool has_blocking;
        int fewest_chores, most_held_ms;
    } rows[] = {
        {9, false, 55, 1200}, {39, false, 28, 1200}, {900, false, 0, 1200}, {9, true, 0, 0}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        int held_ms, chores;
        crowd(rows[i].lag_ms, rows[i].has_blocking, &held_ms, &chores);
        assert_in_range(held_ms, 0, rows[i].most_held_ms);
        assert_in_range(chores, rows[i].fewest_chores, 60);
    }
}

static void a_client_is_alone_once_the_others_have_paused(void **state)
{
    (void)state;
    struct quiet quiet = {0};
    const char clients[2] = {0};
    assert_true(quiet_note_work(&quiet, &clients[0], START));
    assert_false(quiet_note_work(&quiet, &clients[1], START + MS));
    assert_false(quiet_note_work(&quiet, &clients[1], START + QUIET_COMPANY_NS - 1));
    assert_true(quiet_note_work(&quiet, &clients[1], START + QUIET_COMPANY_NS));
    assert_true(quiet_note_work(&quiet, &clients[0], 2 * START));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chores_wait_for_a_quiet_moment),
        cmocka_unit_test(a_job_waits_for_one_chore_at_most),
        cmocka_unit_test(only_a_backlog_sets_an_alarm),
        cmocka_unit_test(a_busy_device_is_drained_within_its_budget),
        cmocka_unit_test(a_client_is_alone_once_the_others_have_paused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
