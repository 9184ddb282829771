/* arrayctl's reading of what a daemon sends, none of which may reach a terminal as a control
 * character. The input is a script, as in script.h, and its first byte also picks the command. */
#include "client/cli/commands.h"
#include "client/cli/control.h"
#include "tests/fuzz/script.h"

#include <stdio.h>
#include <stdlib.h>

/* Each command that only asks and prints is listed twice, the second time for --json. */
static const struct command *pick(int place)
{
    place /= 2;
    for (const struct command *command = command_table; command->word; command++)
        if (command->is_control && !command->run_apart && command->run != run_drain &&
            !(command->takes & OPTION_INTERVAL) && place-- == 0)
            return command;
    return NULL;
}

static void run(const uint8_t *data, size_t size)
{
    const int place = size > 0 ? data[0] >> SCRIPT_OWN_BITS : 0;
    const struct command *command = pick(place);
    if (size == 0 || !command)
        return;
    const struct command_line line = {
        .address = script_start(data, size),
        .arguments = {command->arguments[0] ? "1" : NULL},
        .user = "ada",
        .options = command->needs | (place % 2 ? command->takes & OPTION_JSON : 0),
    };
    char *text;
    size_t length;
    FILE *const usual = stdout;
    stdout = open_memstream(&text, &length);
    struct error error = {0};
    const ad_status status = command_run(command, &line, &error);
    fclose(stdout);
    stdout = usual;

    if (fuzz_is_verbose)
        printf("%s: %s%s\n", command->word, text, error.text);
    assert_true(status == AD_OK || error.text[0]);
    for (size_t i = 0; i < length; i++)
        assert_true(text[i] == '\n' || (text[i] >= ' ' && text[i] <= '~'));
    free(text);
    script_end();
}

static void list_seeds(fuzz_input *take)
{
    static const char *const answers[] = {
        "[1, 2, nil, {'draining': true, 'devices': [{'name': 'cpu', 'bytes_in_use': 4096, "
        "'busy_ns': 70000000000}], 'users': [{'user': 'unix:0', 'quota': nil, 'weight': 0.5}], "
        "'sessions': [{'id': 1, 'user': 'token:a', 'command': '\x1b\"\xf0\x9f\x98\x80', 'pid': -1, "
        "'detached_ns': 5}], 'users_left_out': 2}]",
        ("[1, 2, nil, [{'owner': 'unix:0', 'name': 'x', 'shape': [2, 3], 'bytes': 24, 'public': "
         "false, 'published': 1700000000, 'created': 1700000000}]] [1, 3, nil, []]"),
        "[1, 2, nil, 1000000]",
        "[1, 2, nil, '']",
    };
    for (int place = 0; pick(place); place++)
        for (size_t i = 0; i < FUZZ_COUNT(answers); i++)
            script_take(take, place << SCRIPT_OWN_BITS,
                        (const char *[]){SCRIPT_HELLO("1"), answers[i], NULL});
}

const struct fuzz_target fuzz_target = {.run = run, .list_seeds = list_seeds, .variants = 20};
