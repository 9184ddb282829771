#include "tests/faults/fixture.h"

#include "tests/support/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct rig rig;

static void find_address(const char *label, const char *scheme, char *address, size_t capacity)
{
    const char *log = daemon_log(&rig.scene.daemon);
    assert_contains(log, label);
    snprintf(address, capacity, "%s://127.0.0.1:%ld", scheme,
             strtol(strstr(log, label) + strlen(label), NULL, 10));
}

void rig_preload(void)
{
    static bool has_options;
    const char *old = getenv("ASAN_OPTIONS");
    char options[512];
    snprintf(options, sizeof options, "%s:verify_asan_link_order=0", old ? old : "");
    if (!has_options)
        setenv("ASAN_OPTIONS", options, 1);
    has_options = true;
    setenv("LD_PRELOAD", build_path("tests/lib/arrayd/fault_preload.so"), 1);
}

void rig_launch(const char *device, const char *const *flags)
{
    const bool is_opencl = strncmp(device, "opencl", strlen("opencl")) == 0;
    char modules[PATH_MAX];
    snprintf(modules, sizeof modules, "%s",
             build_path(rig.has_real_driver ? "lib/arrayd" : "tests/lib/arrayd"));
    /* clang-format off */
    const char *all[32] = {
        "--module-dir", modules,
        "--backend", is_opencl ? "opencl,cpu" : "cuda,cpu",
        "--listen", "tls://127.0.0.1:0",
        "--metrics", "127.0.0.1:0",
        "--persist-floor", "0",
    };
    /* clang-format on */
    for (size_t count = 10; flags && *flags; count++)
        all[count] = *flags++;

    setenv("ARRAYD_TEST_DEVICE", device, 1);
    rig_preload();
    daemon_launch(&rig.scene.daemon, all);
    unsetenv("LD_PRELOAD");
    find_address("tls://127.0.0.1:", "tls", rig.tls_address, sizeof rig.tls_address);
    find_address("http://127.0.0.1:", "tcp", rig.metrics_address, sizeof rig.metrics_address);
    rig_scrape(); /* libuv keeps a descriptor from its first stream on */
    scene_enter(&rig.scene);
    rig.descriptors = rig_count_descriptors();
}

void rig_start(const char *device, const char *const *flags)
{
    daemon_prepare(&rig.scene.daemon);
    const struct daemon_path path = daemon_file(&rig.scene.daemon, "board");
    const int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(ftruncate(file, sizeof *rig.board), 0);
    rig.board = mmap(NULL, sizeof *rig.board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_ptr_not_equal(rig.board, MAP_FAILED);
    close(file);
    setenv(BOARD_VARIABLE, path.text, 1);
    rig_launch(device, flags);
    assert_true(read_string(raw_result(&rig.scene.admin, "token_add", "['ada']"), rig.token,
                            sizeof rig.token));
    rig.descriptors = rig_count_descriptors();
}

void rig_leave(void)
{
    ad_release(rig.scene.counters);
    ad_disconnect(rig.scene.bystander);
    raw_close(&rig.scene.admin);
}

void rig_stop(void)
{
    scene_stop(&rig.scene);
    assert_int_equal(rig.board->device_blocks, 0);
    munmap(rig.board, sizeof *rig.board);
}

void rig_arm(enum fault fault, long first, long count)
{
    struct plan *plan = &rig.board->plans[fault];
    plan->calls = 0;
    plan->first = first;
    plan->end = first + count;
}

bool rig_disarm(enum fault fault)
{
    struct plan *plan = &rig.board->plans[fault];
    const long calls = atomic_exchange(&plan->calls, LONG_MIN);
    plan->end = 0;
    return calls > plan->first;
}

/* NVIDIA's driver opens its devices again as it needs more memory. */
static bool is_the_drivers(DIR *folder, const char *descriptor)
{
    char target[sizeof "/dev/nvidia"] = "";
    return readlinkat(dirfd(folder), descriptor, target, sizeof target - 1) > 0 &&
           strcmp(target, "/dev/nvidia") == 0;
}

int rig_count_descriptors(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", (int)rig.scene.daemon.pid);
    DIR *folder = opendir(path);
    int count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.' &&
                 !(rig.has_real_driver && is_the_drivers(folder, entry->d_name));
    if (folder)
        closedir(folder);
    if (count == 0)
        fail_msg("the daemon has ended; see %s", daemon_file(&rig.scene.daemon, "log").text);
    return count;
}

void rig_await_rest(void)
{
    for (int pauses = 0; pauses < 50 && rig_count_descriptors() > rig.descriptors; pauses++)
        usleep(100);
    assert_eventually(rig_count_descriptors() == rig.descriptors);
}

const char *rig_scrape(void)
{
    static const char request[] = "GET /metrics HTTP/1.1\r\n\r\n";
    static char response[1 << 16];
    struct raw raw;
    raw_open(&raw, rig.metrics_address);
    raw_send(&raw, request, strlen(request));
    size_t used = 0;
    for (ssize_t count;
         (count = read(raw.socket, response + used, sizeof response - 1 - used)) > 0;)
        used += (size_t)count;
    response[used] = '\0';
    raw_close(&raw);
    return response;
}

int rig_await_exit(void)
{
    const int status = process_wait(rig.scene.daemon.pid);
    rig.scene.daemon.pid = 0;
    return status;
}
