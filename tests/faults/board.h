/* What a test shares with the injectors in its daemon: a mapped file, named by BOARD_VARIABLE. */
#ifndef TESTS_FAULTS_BOARD_H
#define TESTS_FAULTS_BOARD_H

#include <stdatomic.h>
#include <stdbool.h>

#define BOARD_VARIABLE "ARRAYD_TEST_BOARD"

enum { MOST_CARDS = 16 };

enum fault {
    FAULT_HOST,          /* an allocation, a mapping or a thread, of our own code or libc's */
    FAULT_TLS,           /* an allocation of OpenSSL's */
    FAULT_DESCRIPTOR,    /* a call that gives one */
    FAULT_DISK,          /* a call that reads or changes a file or a folder */
    FAULT_COMPILATION,   /* of a kernel, by OpenCL or NVRTC */
    FAULT_COMMAND,       /* for an OpenCL queue or a CUDA stream */
    FAULT_TRAP,          /* NVRTC gives a kernel that traps */
    FAULT_DEVICE_MEMORY, /* this is CUDA's too; the rest are only the mock card's */
    FAULT_LAUNCH,        /* a copy, a program, a product or a routine, at its call */
    FAULT_LATE,          /* the same, or an OpenCL kernel, but only the next wait tells */
    FAULT_LOSS,          /* any call, and all on that card from then on */
    FAULT_COUNT
};

/* Of the calls that are counted from 0, those from `first` to just before `end` fail. */
struct plan {
    _Atomic long calls, first, end;
};

struct board {
    struct plan plans[FAULT_COUNT];
    bool spares_libc;           /* whose callers may be a driver, which aborts */
    int more_cards;             /* than two, for a daemon that starts */
    _Atomic int doomed_card;    /* the one whose calls count for FAULT_LOSS */
    _Atomic long device_blocks; /* that the mock cards have given out and not had back */
};

/* preload.c has these in the daemon. */
__attribute__((visibility("default"))) extern struct board *fault_board;
__attribute__((visibility("default"))) bool fault_strikes(enum fault fault);

#endif
