/* The schedule and its fairness, driven by simulated clients on a simulated clock. */
#include "daemon/device/device.h"
#include "tests/support/harness.h"

#include <stdlib.h>

#define COUNT(rows) (sizeof(rows) / sizeof(rows)[0])

enum { MICROSECOND = 1000, TICK_NS = 10 * MICROSECOND, SLICE_NS = 10000000, CLIENTS = 9 };

/* It submits one job, waits for it, thinks, and starts again. Client 0 is a user of its own. */
struct client {
    struct lane lane;
    struct job job;
    uint64_t job_ns, thinking_ns, due_ns, submitted_ns, longest_wait_ns;
    int finished;
};

struct world {
    struct schedule schedule;
    struct fairness fairness;
    struct share shares[2];
    struct client clients[CLIENTS];
    struct turn turns[MOST_TURNS];
    uint64_t ends_ns[MOST_TURNS];
};

static struct world *make_world(unsigned weight, uint64_t job_ns, uint64_t thinking_ns)
{
    struct world *world = calloc(1, sizeof *world);
    assert_non_null(world);
    schedule_init(&world->schedule);
    spill_init(&world->schedule.spill, UINT64_MAX, (struct gc_policy){0});
    for (int i = 0; i < 2; i++) {
        world->shares[i].quota = UINT64_MAX;
        world->shares[i].weight = i == 0 ? weight : 1;
    }
    for (int i = 0; i < CLIENTS; i++) {
        lane_init(&world->clients[i].lane, NULL, NULL, &world->shares[i > 0]);
        world->clients[i].job_ns = job_ns;
        world->clients[i].thinking_ns = thinking_ns;
    }
    for (int i = 0; i < MOST_TURNS; i++)
        TAILQ_INIT(&world->turns[i].jobs);
    return world;
}

static void submit(struct world *world, struct client *client, uint64_t now)
{
    client->job = (struct job){.kind = JOB_PROGRAM,
                               .lane = &client->lane,
                               .owner = client,
                               .slice_load = (double)client->job_ns / SLICE_NS};
    client->due_ns = UINT64_MAX;
    client->submitted_ns = now;
    fairness_note_arrival(&client->job, now);
    schedule_add(&world->schedule, &client->job);
}

static void drive_turn(struct world *world, int place, uint64_t now)
{
    struct turn *turn = &world->turns[place];
    if (turn->steps > 0 && now >= world->ends_ns[place]) {
        fairness_charge(&world->fairness, turn, false, now);
        schedule_settle(&world->schedule, turn);
    }
    if (turn->steps > 0)
        return;
    const struct choice choice = fairness_choose(&world->fairness, &world->schedule, NULL);
    if (!choice.job)
        return;
    fairness_grant(&world->fairness, &choice, turn, now);
    schedule_claim(&world->schedule, choice.job, turn);
    schedule_issue(&world->schedule, choice.job);
    world->ends_ns[place] = now + ((struct client *)choice.job->owner)->job_ns;
}

static void simulate(struct world *world, uint64_t duration_ns)
{
    for (uint64_t now = 1000000000, end = now + duration_ns; now < end; now += TICK_NS) {
        world->schedule.now_ns = now;
        for (int i = 0; i < CLIENTS; i++)
            if (now >= world->clients[i].due_ns)
                submit(world, &world->clients[i], now);
        for (int i = 0; i < MOST_TURNS; i++)
            drive_turn(world, i, now);
        for (struct job *job; (job = TAILQ_FIRST(&world->schedule.ended));) {
            struct client *client = job->owner;
            TAILQ_REMOVE(&world->schedule.ended, job, link);
            client->finished++;
            client->due_ns = now + client->thinking_ns;
            if (now - client->submitted_ns > client->longest_wait_ns)
                client->longest_wait_ns = now - client->submitted_ns;
        }
    }
}

static void one_process_against_eight_gets_its_users_share(void **state)
{
    (void)state;
    static const struct {
        unsigned weight;
        uint64_t job_us, thinking_us;
        int least_percent, most_percent;
    } rows[] = {
        {1, 1000, 200, 48, 52}, {3, 1000, 200, 73, 77}, {1, 200, 150, 45, 55},
        {3, 200, 150, 70, 80},  {3, 9000, 500, 72, 78}, {1, 25000, 1000, 45, 55},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct world *world = make_world(rows[i].weight, rows[i].job_us * MICROSECOND,
                                         rows[i].thinking_us * MICROSECOND);
        simulate(world, 2000000000);
        int all = 0;
        for (int n = 0; n < CLIENTS; n++)
            all += world->clients[n].finished;
        assert_in_range(100 * world->clients[0].finished / all, rows[i].least_percent,
                        rows[i].most_percent);
        for (int n = 2; n < CLIENTS; n++)
            assert_true(abs(world->clients[n].finished - world->clients[1].finished) <= 2);
        free(world);
    }
}

static void the_device_does_not_wait_for_a_slow_thinker(void **state)
{
    (void)state;
    struct world *world = make_world(1, 1000000, 0);
    world->clients[0].thinking_ns = 20000000;
    simulate(world, 1000000000);
    assert_true(world->shares[0].busy_ns + world->shares[1].busy_ns > 980000000);
    assert_true(world->clients[0].longest_wait_ns <= 2100000);
    free(world);
}

static void short_work_never_queues_behind_long_work(void **state)
{
    (void)state;
    struct world *world = make_world(1, SLICE_NS, 0);
    world->clients[0].job_ns = 20000;
    world->clients[0].thinking_ns = 40000;
    simulate(world, 1000000000);
    assert_int_equal(world->clients[0].longest_wait_ns, 20000);
    assert_true(world->shares[1].busy_ns > 900000000);
    free(world);
}

/* Every look at a job takes a pass over its buffers. */
static void a_crowd_of_sessions_costs_few_looks_and_hides_nobody(void **state)
{
    (void)state;
    enum { CROWD = 1000, MOST_LOOKS = 100 }; /* for each job */
    struct world *world = make_world(1, SLICE_NS, 0);
    struct client *crowd = calloc(CROWD, sizeof *crowd);
    assert_non_null(crowd);
    for (int i = 0; i < CROWD; i++) {
        lane_init(&crowd[i].lane, NULL, NULL, &world->shares[1]);
        crowd[i].job_ns = TICK_NS;
        submit(world, &crowd[i], 0);
    }
    world->clients[0].job_ns = TICK_NS;
    world->clients[0].thinking_ns = 10 * (uint64_t)TICK_NS;
    for (int i = 2; i < CLIENTS; i++)
        world->clients[i].due_ns = UINT64_MAX;
    simulate(world, 3 * (uint64_t)SLICE_NS);

    assert_in_range(world->schedule.slots.pass, CROWD, CROWD * MOST_LOOKS);
    for (int i = 0; i < CROWD; i++)
        assert_int_equal(crowd[i].finished, 1);
    assert_true(world->clients[0].finished > 0 && world->clients[1].finished > 0);
    assert_true(world->clients[0].longest_wait_ns <= 2 * (uint64_t)TICK_NS);
    free(crowd);
    free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_process_against_eight_gets_its_users_share),
        cmocka_unit_test(the_device_does_not_wait_for_a_slow_thinker),
        cmocka_unit_test(short_work_never_queues_behind_long_work),
        cmocka_unit_test(a_crowd_of_sessions_costs_few_looks_and_hides_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
