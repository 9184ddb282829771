/* A daemon with injectors, and a bystander. Failures fail the current cmocka test. */
#ifndef TESTS_FAULTS_FIXTURE_H
#define TESTS_FAULTS_FIXTURE_H

#include "tests/daemon/fixture.h"
#include "tests/faults/board.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define CARD "cuda:0"
#define OTHER_CARD "cuda:1"
#define LOSS CARD " is lost, and its arrays with it ("
#define ALL_CALLS (LONG_MAX / 2)

enum { EXIT_DEVICE_LOST = 3 };

struct rig {
    struct scene scene;
    struct board *board;
    char tls_address[64], metrics_address[64], token[128];
    int descriptors;      /* that the daemon has open at rest */
    bool has_real_driver; /* the test device's, in place of the mock cards */
};

extern struct rig rig;

/* These make the device the test device. The daemon has the CPU too. The second keeps the folder
 * and the board, and takes a daemon that has ended. */
void rig_start(const char *device, const char *const *flags);
void rig_launch(const char *device, const char *const *flags);

/* Gives the injector to the programs that start from now until LD_PRELOAD is unset. */
void rig_preload(void);

/* Ends the scene's sessions, whatever has become of the daemon. */
void rig_leave(void);

/* Requires a clean end, with nothing left on the cards. */
void rig_stop(void);

/* Lets `first` calls pass, and fails the next `count`. Disarming tells whether any has failed. */
void rig_arm(enum fault fault, long first, long count);
bool rig_disarm(enum fault fault);

int rig_count_descriptors(void);

/* Waits until the daemon has closed all but the descriptors that it has at rest. */
void rig_await_rest(void);

/* The response to a request for the metrics, or what came of it. Valid until the next call. */
const char *rig_scrape(void);

/* Waits for the daemon to end by itself, and gives its exit status. */
int rig_await_exit(void);

#endif
