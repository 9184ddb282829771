/* stream ADDRESS WORDS REPEATS WARM_UP_SECONDS, for network.py. Each line has the seconds of an
 * upload and a download by arrayd, then by a bare stream, and whether all words came back. */
#include "bare.h"
#include "timing.h"

#include <arrayd.h>

#include <err.h>
#include <stdlib.h>
#include <string.h>

struct trial {
    ad_session *session;
    struct bare bare;
    int64_t words;
    uint64_t *source, *target;
    uint64_t round;
};

/* New words each time, so that none can be left from an earlier transfer. */
static void renew(struct trial *trial)
{
    trial->round++;
    for (int64_t i = 0; i < trial->words; i++)
        trial->source[i] = (uint64_t)i * 0x9e3779b97f4a7c15 + trial->round;
}

static void run(struct trial *trial, bool counts)
{
    const size_t bytes = trial->bare.bytes;
    renew(trial);
    const double start = seconds_now();
    ad_array *x =
        ad_asarray(trial->session, trial->source, AD_SHAPE(trial->words), AD_UINT64, "cpu");
    const ad_status stored = ad_eval(AD_ARRAYS(x));
    const double turn = seconds_now();
    if (stored != AD_OK || ad_download(x, trial->target, bytes) != AD_OK)
        errx(1, "%s", ad_last_error());
    const double end = seconds_now();
    ad_release(x);
    bool is_right = memcmp(trial->source, trial->target, bytes) == 0;

    renew(trial);
    const double bare_start = seconds_now();
    bare_upload(&trial->bare, trial->source);
    const double bare_turn = seconds_now();
    bare_download(&trial->bare, trial->target);
    const double bare_end = seconds_now();
    is_right &= memcmp(trial->source, trial->target, bytes) == 0;
    if (counts)
        printf("%.9f %.9f %.9f %.9f %d\n", turn - start, end - turn, bare_turn - bare_start,
               bare_end - bare_turn, is_right);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: stream ADDRESS WORDS REPEATS WARM_UP_SECONDS");
    struct trial trial = {.words = strtoll(argv[2], NULL, 10)};
    const size_t bytes = (size_t)trial.words * sizeof *trial.source;
    trial.bare = bare_open(strncmp(argv[1], "tls:", strlen("tls:")) == 0, bytes);
    trial.source = bare_memory(bytes);
    trial.target = bare_memory(bytes);
    trial.session = ad_connect(argv[1]);
    if (!trial.session)
        errx(1, "%s", ad_last_error());

    struct warm_up warm_up = {.seconds = strtod(argv[4], NULL)};
    while (is_warming_up(&warm_up))
        run(&trial, false);
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
        run(&trial, true);
    ad_disconnect(trial.session);
    bare_close(&trial.bare);
    return 0;
}
