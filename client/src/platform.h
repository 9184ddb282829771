/* All that the client needs beyond POSIX. Any thread. */
#ifndef CLIENT_PLATFORM_H
#define CLIENT_PLATFORM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>

/* How many cores this process may run on. */
int platform_core_count(void);

/* Maps shared memory that a child will not inherit. NULL unless the descriptor holds that many
 * bytes and can never shrink, which would turn an access into SIGBUS. */
void *platform_map_window(int descriptor, size_t bytes);

/* The same, for reading only. */
void *platform_map_slate(int descriptor, size_t bytes);

/* Makes a TCP socket fail within minutes once its peer has vanished. */
void platform_keep_alive(int socket);

/* The width of a terminal, or 0 if it is unknown. */
int platform_terminal_columns(int terminal);

/* Opens for writing a file in this folder that has no name, and so ends with the process until it
 * is given one. -1 where that is not possible. */
int platform_open_unnamed(const char *folder, mode_t mode);
bool platform_name_file(int file, const char *path); /* sets errno */

/* These descriptors do not block, and close on exec. A failure sets errno. */
int platform_socket(int family);
bool platform_socket_pair(int ends[2]);
bool platform_pipe(int ends[2]);

/* recvmsg, with descriptors that arrive closing on exec. */
ssize_t platform_receive(int socket, struct msghdr *message);

/* Waits for or gives up a lock that belongs to the open file, not to the process. Sets errno. */
bool platform_lock_file(int file, bool locked);

/* pthread_cond_timedwait until a time of clock_now. */
void platform_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

/* At most 256 unpredictable bytes. Sets errno. */
bool platform_random(void *bytes, size_t count);

/* fork without its handlers, and one more than the highest signal. Async-signal-safe. */
pid_t platform_fork(void);
int platform_signal_count(void);

/* Closes every descriptor from `first` up. Async-signal-safe. */
void platform_close_from(int first);

/* The files that this code and the running program came from; NULL if unknown. They may be links
 * or relative. */
const char *platform_library_file(void);
const char *platform_program_file(void);

/* As much of this process's command line as fits, without the program's folder; or nothing. */
void platform_command(char *text, size_t capacity);

#endif
