/* The C client of the soak test. Its oracle is plain loops over small integers, which every type
 * holds exactly. It keeps the pace, and reports, as processes.py does. */
#include <arrayd.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIDE = 48, COUNT = SIDE * SIDE, TRANSFER_COUNT = 5 << 17, BEAT_MS = 500 };

struct client {
    ad_session *session;
    unsigned seed;
    int64_t ledger_count;
    int32_t *expected;
    ad_array *ledger; /* lives as long as the session, so it spills, and outlasts each cut */
};

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "C client: %s; the last error: %s\n", what, ad_last_error());
    _exit(1);
}

static int32_t *allocate(int64_t count)
{
    int32_t *values = calloc((size_t)count, sizeof *values);
    require(values, "out of memory");
    return values;
}

static ad_array *draw(struct client *client, int32_t *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = rand_r(&client->seed) % 200 - 100;
    return ad_asarray(client->session, values, AD_SHAPE(count), AD_INT32, NULL);
}

static ad_array *square_of(ad_array *x)
{
    return ad_reshape(ad_astype(x, AD_FLOAT32), AD_SHAPE(SIDE, SIDE));
}

static void check(ad_array *x, const int32_t *expected, int64_t count, const char *what)
{
    int32_t *actual = allocate(count);
    const size_t bytes = (size_t)count * sizeof *actual;
    require(ad_download(x, actual, bytes) == AD_OK && memcmp(actual, expected, bytes) == 0, what);
    free(actual);
}

static void check_ledger(const struct client *client)
{
    check(client->ledger, client->expected, client->ledger_count, "the ledger is wrong");
}

static void elementwise(struct client *client)
{
    int32_t a[COUNT], b[COUNT];
    ad_array *x = draw(client, a, COUNT), *y = draw(client, b, COUNT);
    for (int i = 0; i < COUNT; i++)
        a[i] = abs(a[i] * b[i]) - 7;
    check(ad_subtract(ad_abs(ad_multiply(x, y)), ad_int(7)), a, COUNT, "abs(x * y) - 7 is wrong");
}

static void in_place(struct client *client)
{
    const int step = 1 + rand_r(&client->seed) % 100;
    require(ad_add_inplace(client->ledger, ad_int(step)) == AD_OK, "+= failed");
    for (int64_t i = 0; i < client->ledger_count; i++)
        client->expected[i] += step;
    check_ledger(client);
}

static void reduction(struct client *client)
{
    int64_t actual, expected = 0;
    for (int64_t i = 0; i < client->ledger_count; i++)
        expected += client->expected[i];
    const ad_status status = ad_item_i64(ad_sum(client->ledger, AD_ALL_AXES, 0), &actual);
    require(status == AD_OK && actual == expected, "a sum is wrong");
}

static void product(struct client *client)
{
    int32_t a[COUNT], b[COUNT], c[COUNT] = {0};
    ad_array *x = square_of(draw(client, a, COUNT)), *y = square_of(draw(client, b, COUNT));
    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < SIDE; k++)
            c[i] += a[i / SIDE * SIDE + k] * b[k * SIDE + i % SIDE];
    check(ad_astype(ad_matmul(x, y), AD_INT32), c, COUNT, "a product is wrong");
}

static int compare(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void sort(struct client *client)
{
    int32_t a[COUNT];
    ad_array *x = draw(client, a, COUNT);
    qsort(a, COUNT, sizeof *a, compare);
    check(ad_sort(x, 0, false), a, COUNT, "a sort is wrong");
}

static void fft(struct client *client)
{
    int32_t a[SIDE];
    float terms[SIDE][2];
    ad_array *x = ad_fft(ad_astype(draw(client, a, SIDE), AD_FLOAT32), SIDE, 0, NULL);
    require(ad_download(x, terms, sizeof terms) == AD_OK, "a transform failed");
    for (int k = 0; k < SIDE; k++) {
        double real = terms[k][0], imag = terms[k][1];
        for (int i = 0; i < SIDE; i++) {
            real -= a[i] * cos(2 * M_PI * i * k / SIDE);
            imag += a[i] * sin(2 * M_PI * i * k / SIDE);
        }
        require(hypot(real, imag) < 0.05, "a transform is wrong");
    }
}

static void transfer(struct client *client)
{
    const int64_t count = 1 + rand_r(&client->seed) % TRANSFER_COUNT;
    int32_t *values = allocate(count);
    check(draw(client, values, count), values, count, "an upload came back wrong");
    free(values);
}

/* Both sides write to the ledger, and neither sees the other's write. */
static void fork_and_write(struct client *client)
{
    const pid_t child = fork();
    require(child >= 0, "fork failed");
    client->seed += child == 0;
    in_place(client);
    if (child == 0)
        _exit(0);
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "a forked child failed");
    check_ledger(client);
}

static const struct {
    const char *name;
    void (*run)(struct client *client);
} steps[] = {
    {"elementwise", elementwise}, {"in_place", in_place},   {"reduction", reduction},
    {"product", product},         {"sort", sort},           {"fft", fft},
    {"transfer", transfer},       {"fork", fork_and_write}, /* last, since some clients leave it out
                                                             */
};

/* False once told to stop. The parent has blocked SIGTERM. */
static bool pause_to_beat(long milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    milliseconds += BEAT_MS - (now.tv_nsec / 1000000 + milliseconds) % BEAT_MS;
    const struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    return sigtimedwait(&stop, NULL, &left) != SIGTERM;
}

int main(int count, char **arguments)
{
    require(count == 7, "it takes ADDRESS SLOT SEED LEDGER_BYTES PAUSE_MS FORKS");
    const char *slot = arguments[2];
    const long longest_pause = strtol(arguments[5], NULL, 10);
    const int kinds = (int)(sizeof steps / sizeof steps[0]) - (arguments[6][0] == '0');
    struct client client = {
        .session = ad_connect(arguments[1]),
        .seed = (unsigned)strtoul(arguments[3], NULL, 10),
        .ledger_count = strtol(arguments[4], NULL, 10) / (long)sizeof(int32_t),
    };
    client.expected = allocate(client.ledger_count);
    client.ledger = draw(&client, client.expected, client.ledger_count);
    require(client.ledger, "it could not begin");

    for (int left = 10 + rand_r(&client.seed) % 90; left > 0; left--) {
        if (!pause_to_beat(rand_r(&client.seed) % longest_pause))
            break;
        const int step = rand_r(&client.seed) % kinds;
        dprintf(STDOUT_FILENO, "%s begin\n", slot);
        ad_scope_begin();
        steps[step].run(&client);
        ad_scope_end();
        dprintf(STDOUT_FILENO, "%s %s\n", slot, steps[step].name);
    }
    check_ledger(&client);
    ad_release(client.ledger);
    ad_disconnect(client.session);
    free(client.expected);
    return 0;
}
