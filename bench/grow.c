/* Does one job of a given size for scale.py and checks its results. Prints the seconds that it
 * took, and then for the daemon and for this process the processor seconds and the bytes by which
 * the peak of resident memory rose. */
#include <arrayd.h>

#include "growth.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WRONG_RESULT = 3 }; /* the exit status */
enum { SMALL = 256 };

static void check(ad_status status)
{
    require(status == AD_OK, status == AD_OK ? "" : ad_last_error());
}

static void expect(int64_t found, int64_t expected)
{
    if (found != expected) {
        fprintf(stderr, "grow: found %lld, not %lld\n", (long long)found, (long long)expected);
        _exit(WRONG_RESULT);
    }
}

static int64_t total(ad_array *x)
{
    int64_t value = 0;
    ad_array *sum = ad_sum(x, AD_ALL_AXES, 0);
    check(ad_item_i64(sum, &value));
    ad_release(sum);
    return value;
}

static ad_array *plus(ad_array *x, int64_t value)
{
    ad_array *number = ad_int(value), *sum = ad_add(x, number);
    ad_release(number);
    return sum;
}

static int64_t sum_below(int64_t n)
{
    return n * (n - 1) / 2;
}

/* Each operation needs the one before, and only the last is read. */
static void operations(ad_session *session, int64_t count)
{
    ad_array *x = ad_arange(session, 0, SMALL, 1, AD_INT64, NULL);
    for (int64_t i = 0; i < count; i++) {
        ad_array *next = plus(x, i);
        ad_release(x);
        x = next;
    }
    expect(total(x), sum_below(SMALL) + SMALL * sum_below(count));
    ad_release(x);
}

/* All are stored at once. Then each is added to a total and released, the oldest first. */
static void handles(ad_session *session, int64_t count)
{
    ad_array **arrays = allocate(count, sizeof(ad_array *));
    ad_array *x = ad_arange(session, 0, 4, 1, AD_INT64, NULL);
    for (int64_t i = 0; i < count; i++)
        arrays[i] = plus(x, i);
    check(ad_eval((int)count, arrays));
    for (int64_t i = 0; i < count; i++) {
        check(ad_add_inplace(x, arrays[i]));
        ad_release(arrays[i]);
    }
    expect(total(x), (count + 1) * sum_below(4) + 4 * sum_below(count));
    ad_release(x);
    free(arrays);
}

static void client(int64_t first, pthread_barrier_t *together)
{
    ad_session *session = ad_connect(NULL);
    ad_array *x = ad_arange(session, first, first + SMALL, 1, AD_INT64, NULL);
    check(ad_eval(1, &x));
    pthread_barrier_wait(together);
    for (int step = 1; step <= CLIENT_STEPS; step++) {
        ad_array *next = plus(x, 1);
        ad_release(x);
        x = next;
        expect(total(x), sum_below(SMALL) + SMALL * (first + step));
    }
    pthread_barrier_wait(together);
    ad_release(x);
    ad_disconnect(session);
}

/* Each is a thread with a session of its own, and all are busy at once. */
static void clients(ad_session *session, int64_t count)
{
    (void)session;
    raise_descriptor_limit();
    run_crowd(count, client);
}

/* An upload, elementwise work, a sum and a download. */
static void elements(ad_session *session, int64_t count)
{
    int32_t *host = allocate(count, sizeof *host);
    for (int64_t i = 0; i < count; i++)
        host[i] = (int32_t)i;
    ad_scope_begin();
    ad_array *x = ad_asarray(session, host, AD_SHAPE(count), AD_INT32, NULL);
    ad_array *y = ad_add(ad_multiply(ad_flip(x, AD_ALL_AXES), ad_int(2)), x);
    check(ad_download(y, host, (size_t)count * sizeof *host));
    expect(total(y), 3 * sum_below(count));
    ad_scope_end();
    for (int64_t i = 0; i < count; i++)
        expect(host[i], 2 * (count - 1) - i);
    free(host);
}

struct usage {
    double seconds, bytes;
};

/* `field` is VmRSS: for the memory that is resident now, or VmHWM: for its peak. */
static struct usage usage_of(pid_t pid, const char *field)
{
    clockid_t clock;
    struct timespec time = {0};
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/status", (int)pid);
    FILE *status = fopen(text, "r");
    require(status && clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0,
            "cannot watch a process");
    while (strncmp(text, field, strlen(field)) != 0)
        require(fgets(text, sizeof text, status), "the system does not tell a process's memory");
    fclose(status);
    return (struct usage){(double)time.tv_sec + 1e-9 * (double)time.tv_nsec,
                          1024 * strtod(text + strlen(field), NULL)};
}

int main(int argc, char **argv)
{
    static const struct job {
        const char *name;
        void (*run)(ad_session *session, int64_t count);
    } jobs[] = {{"operations", operations},
                {"handles", handles},
                {"clients", clients},
                {"elements", elements},
                {0}};
    const struct job *job = jobs;
    while (argc == 4 && job->name && strcmp(job->name, argv[1]) != 0)
        job++;
    const int64_t count = argc == 4 ? strtoll(argv[2], NULL, 10) : 0;
    require(job->name && count > 0 && count <= INT32_MAX / 2,
            "usage: grow operations|handles|clients|elements COUNT DAEMON_PID");
    const pid_t processes[] = {(pid_t)strtol(argv[3], NULL, 10), getpid()};

    ad_session *session = ad_connect(NULL);
    job->run(session, 1); /* so that the code is resident and the threads are started */
    struct usage before[2];
    for (int i = 0; i < 2; i++)
        before[i] = usage_of(processes[i], "VmRSS:");
    const double start = seconds_now();
    job->run(session, count);
    ad_memory memory;
    check(ad_memory_info(session, NULL, &memory)); /* waits for the releases */
    expect((int64_t)memory.session_bytes, 0);
    printf("%.9f", seconds_now() - start);
    for (int i = 0; i < 2; i++) {
        const struct usage after = usage_of(processes[i], "VmHWM:");
        printf(" %.9f %.0f", after.seconds - before[i].seconds, after.bytes - before[i].bytes);
    }
    printf("\n");
    ad_disconnect(session);
    return 0;
}
