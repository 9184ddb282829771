/* One line on the terminal, redrawn with nothing but a carriage return. */
#include "client/src/platform.h"
#include "proto/text.h"

#include <arrayd.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_COLUMNS = 20, MOST_COLUMNS = 79 };
static const double patience_seconds = 0.5, frame_seconds = 0.1;

/* One transfer has the line at a time, and only it uses the rest. */
static _Atomic(const ad_transfer *) owner;
static double drawn_seconds;

static bool is_watched(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

/* Leaves the cursor at the line's start. A line that wrapped could not be overwritten. */
static void show(const char *text)
{
    const int terminal = platform_terminal_columns(STDERR_FILENO);
    const int columns = terminal > 0 && terminal <= MOST_COLUMNS ? terminal - 1 : MOST_COLUMNS;
    fprintf(stderr, "\r%-*.*s\r", columns, columns, text);
}

static void draw(const ad_transfer *transfer)
{
    const double part = (double)transfer->bytes_done / (double)transfer->bytes;
    const double rate = (double)transfer->bytes_done / transfer->seconds;
    const uint64_t left = (uint64_t)((double)(transfer->bytes - transfer->bytes_done) / rate + 0.5);
    char bar[BAR_COLUMNS + 1] = "", line[2 * MOST_COLUMNS];
    for (int i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i + 1 <= part * BAR_COLUMNS ? '#' : '.';
    snprintf(line, sizeof line, "%s [%s] %3d%% of %.12s, %.12s/s, %u:%02u left",
             transfer->is_upload ? "upload" : "download", bar, (int)(part * 100),
             text_bytes(transfer->bytes).text, text_bytes((uint64_t)rate).text,
             (unsigned)(left / 60), (unsigned)(left % 60));
    show(line);
    drawn_seconds = transfer->seconds;
}

bool ad_progress_bar(void *context, const ad_transfer *transfer)
{
    (void)context;
    const bool has_line = atomic_load(&owner) == transfer;
    if (transfer->has_ended) {
        if (has_line && is_watched())
            show("");
        if (has_line)
            atomic_store(&owner, NULL);
        return true;
    }
    const ad_transfer *nobody = NULL;
    const double due = has_line ? drawn_seconds + frame_seconds : patience_seconds;
    if (transfer->bytes_done > 0 && transfer->seconds >= due && is_watched() &&
        (has_line || atomic_compare_exchange_strong(&owner, &nobody, transfer)))
        draw(transfer);
    return true;
}
