/* A daemon with a tls:// and a tcp:// listener, and sockets on loopback. Failures fail the test. */
#ifndef TESTS_TLS_FIXTURE_H
#define TESTS_TLS_FIXTURE_H

#include "tests/support/harness.h"

#include <netinet/in.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(rows) (sizeof(rows) / sizeof(rows)[0])

/* A token that the daemon knows, and what Python's hmac makes of it by docs/protocol.md. */
#define TOKEN "abc"
#define TOKEN_IDENTITY "39395660b7efbf4106ebdae5d77b68d8"
#define TOKEN_KEY "739bd8b6b401200dcb91e92ab21314f128084d30b5e4f3f011047fb807914f2f"
#define TOKEN_HASH "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

struct text {
    char text[160];
};

extern struct daemon server;
extern int tls_port, tcp_port;

/* The daemon takes 20 connections. The process gets an empty home, and no token. */
int fixture_start(void **state);
int fixture_stop(void **state);

/* The port of the logged listener whose address starts so. */
int port_of(const struct daemon *daemon, const char *start);

/* SCHEME://127.0.0.1:PORT */
struct text address_at(const char *scheme, int port);

struct text add_token(const char *name);

/* Requires that connecting fails so, with a message that names the address and has the cause. */
void expect_refusal(const char *address, const char *token, ad_status status, const char *cause);

/* Requires that it connects and computes. */
void expect_service(const char *address, const char *token);

/* The sum of the elements, or -1. Any thread or process may call it. */
int64_t sum_of(ad_array *x);

/* 127.0.0.HOST */
struct sockaddr_in loopback(int host, int port);

/* A socket on a free port, which refuses connections until it listens. */
int bound_socket(int *port);

/* Connects from 127.0.0.HOST. Its reads and writes give up after a minute. */
int connect_from(int host, int port);

#endif
