#include "client/src/ssh.h"

#include "client/src/clock.h"
#include "client/src/companion.h"
#include "client/src/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROMPT_SECONDS = 120, /* as long as sshd waits for a login */
    UNATTENDED_SECONDS = 30,
    NOTICE_MILLISECONDS = 300,
    MOST_CHATTER = 64 << 10,
    QUOTED_BYTES = 300,
    MOST_ARGUMENTS = 20,
};

/* The end of what ssh and the remote side wrote apart from the stream. */
struct transcript {
    char text[4096];
    size_t length, shown;
};

struct ssh {
    struct companion companion;
    struct transcript transcript;
    char cause[QUOTED_BYTES + 32];
};

static void transcribe(struct transcript *transcript, char byte)
{
    enum { HALF = sizeof transcript->text / 2 };
    if (transcript->length + 1 == sizeof transcript->text) {
        transcript->length -= HALF;
        transcript->shown -= transcript->shown < HALF ? transcript->shown : HALF;
        memmove(transcript->text, transcript->text + HALF, transcript->length);
    }
    /* The other machine must not steer the terminal. */
    if (byte != '\r')
        transcript->text[transcript->length++] =
            (char)(byte == '\n' || (byte >= ' ' && byte <= '~') ? byte : '?');
    transcript->text[transcript->length] = '\0';
}

static void take_complaints(struct ssh *ssh)
{
    char bytes[1024];
    ssize_t count = 1;
    for (size_t taken = 0; count > 0 && taken < MOST_CHATTER; taken += sizeof bytes) {
        count = read(ssh->companion.complaints, bytes, sizeof bytes);
        for (ssize_t i = 0; i < count; i++)
            transcribe(&ssh->transcript, bytes[i]);
    }
    if (count == 0)
        descriptor_close(&ssh->companion.complaints);
}

/* The last words, on one line. */
static const char *quote(struct ssh *ssh)
{
    take_complaints(ssh);
    const char *text = ssh->transcript.text;
    size_t end = ssh->transcript.length;
    while (end > 0 && text[end - 1] == '\n')
        end--;
    const size_t start = end > QUOTED_BYTES ? end - QUOTED_BYTES : 0;
    snprintf(ssh->cause, sizeof ssh->cause, "%s%s%.*s", end ? "ssh said: " : "ssh said nothing",
             start ? "..." : "", (int)(end - start), text + start);
    for (char *line = ssh->cause; (line = strchr(line, '\n'));)
        *line = ' ';
    return ssh->cause;
}

static const char *cause(struct channel *channel)
{
    struct ssh *ssh = channel->state;
    const char *words = quote(ssh);
    return ssh->transcript.length > 0 ? words : NULL;
}

/* ssh ends when its input does. */
static void release(struct channel *channel)
{
    struct ssh *ssh = channel->state;
    descriptor_close(&ssh->companion.complaints);
    free(ssh);
}

static ad_status start(struct ssh *ssh, const struct address *address, struct error *error)
{
    char path[PATH_MAX], port[16];
    if (!spawn_find_on_path("ssh", path))
        return error_set(error, AD_ERROR_CONNECTION, "the program ssh is not on PATH");
    /* These undo what a user's configuration may hold for logins, and find a dead link. */
    const char *arguments[MOST_ARGUMENTS] = {"ssh",
                                             "-T",
                                             "-x",
                                             "-oClearAllForwardings=yes",
                                             "-oPermitLocalCommand=no",
                                             "-oRemoteCommand=none",
                                             "-oServerAliveInterval=20"};
    const char **next = arguments;
    while (*next)
        next++;
    if (address->port) {
        snprintf(port, sizeof port, "-p%d", address->port);
        *next++ = port;
    }
    if (address->user[0]) {
        *next++ = "-l";
        *next++ = address->user;
    }
    *next++ = "--";
    *next++ = address->host;
    *next = "arrayctl proxy";
    return companion_start(&ssh->companion, path, arguments, error);
}

/* What ssh says and then waits on, such as "touch your key", is for the user to see now. */
static void show_notice(struct transcript *transcript)
{
    if (isatty(STDERR_FILENO))
        fputs(transcript->text + transcript->shown, stderr);
    transcript->shown = transcript->length;
}

/* Returns 0 once the stream is readable, or else as patience_poll. */
static int await_stream(struct ssh *ssh, const struct patience *patience)
{
    for (;;) {
        struct pollfd watches[] = {{ssh->companion.stream, POLLIN, 0},
                                   {ssh->companion.complaints, POLLIN, 0}};
        struct patience step = *patience;
        const int64_t notice = clock_now() + NOTICE_MILLISECONDS * (int64_t)1000000;
        if (clock_timeout(patience->deadline) == 0)
            return ETIMEDOUT;
        if (notice < step.deadline)
            step.deadline = notice;
        const int outcome = patience_poll(&step, watches, 2);
        if (outcome == ETIMEDOUT)
            show_notice(&ssh->transcript);
        else if (outcome != 0 || watches[0].revents)
            return outcome;
        else
            take_complaints(ssh);
    }
}

/* Returns 0, EPIPE if the stream has ended, EMSGSIZE, or else as patience_poll. It reads single
 * bytes, so as to leave what follows. */
static int await_greeting(struct ssh *ssh, const struct patience *patience)
{
    static const char greeting[] = SSH_GREETING;
    size_t matched = 0;
    for (size_t taken = 0; greeting[matched]; taken++) {
        char byte;
        const int outcome = taken < MOST_CHATTER ? await_stream(ssh, patience) : EMSGSIZE;
        if (outcome != 0)
            return outcome;
        if (read(ssh->companion.stream, &byte, 1) != 1)
            return EPIPE;
        matched = byte == greeting[matched] ? matched + 1 : byte == greeting[0];
        if (matched == 0)
            transcribe(&ssh->transcript, byte);
    }
    return 0;
}

/* ssh has one exit status for all its failures, but its words are not translated. */
static bool is_refusal(const char *words)
{
    static const char *const signs[] = {"Connection refused", "Permission denied",
                                        "Too many authentication failures",
                                        "Host key verification failed", "arrayctl"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(words, signs[i]))
            return true;
    return false;
}

static bool is_unreachable(const char *words)
{
    return strstr(words, "connect to host") || strstr(words, "Could not resolve") ||
           strstr(words, "timed out");
}

static ad_status explain(struct ssh *ssh, int outcome, struct error *error)
{
    const char *words = quote(ssh);
    if (outcome == EMSGSIZE)
        return error_set(error, AD_ERROR_CONNECTION, "the login writes without end; %s", words);
    if (outcome == ETIMEDOUT)
        return error_set(error, AD_ERROR_CONNECTION, "it does not answer; %s", words);
    if (outcome != EPIPE)
        return patience_error(outcome, error);
    if (strstr(words, "arrayctl") && strstr(words, "not found"))
        return error_set(error, AD_ERROR_CONNECTION,
                         "arrayctl must be on the PATH that commands get there; %s", words);
    return error_set(error, AD_ERROR_CONNECTION, "`arrayctl proxy` did not start; %s", words);
}

int ssh_seconds(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC);
    const bool may_prompt = terminal >= 0;
    descriptor_close(&terminal);
    return may_prompt ? PROMPT_SECONDS : UNATTENDED_SECONDS;
}

ad_status ssh_open(struct channel *channel, const struct route *route,
                   const struct patience *patience, struct error *error)
{
    static const struct channel_kind kind = {.send = channel_send_plain,
                                             .receive = channel_receive_plain,
                                             .cause = cause,
                                             .release = release};
    struct ssh *ssh = calloc(1, sizeof *ssh);
    if (!ssh)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    ad_status status = start(ssh, &route->address, error);
    if (status != AD_OK) {
        free(ssh);
        return status;
    }
    *channel = (struct channel){.socket = ssh->companion.stream, .kind = &kind, .state = ssh};

    const int outcome = await_greeting(ssh, patience);
    take_complaints(ssh);
    if (outcome == 0)
        ssh->transcript = (struct transcript){0};
    else
        status = explain(ssh, outcome, error);
    companion_settle(&ssh->companion, outcome == 0);
    channel->was_refused = outcome == EPIPE && is_refusal(ssh->cause);
    channel->was_cut = outcome == EPIPE && !is_unreachable(ssh->cause);
    if (status != AD_OK)
        channel_close(channel);
    return status;
}
