/* arrayctl: reads the command line and reports the outcome. */
#include "client/cli/commands.h"
#include "client/cli/output.h"

#include <errno.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, PROCEED = -1, MAX_WORDS = 3 };

struct words {
    int count;
    const char *items[MAX_WORDS];
};

static int argument_count(const struct command *command)
{
    int count = 0;
    while (count < MAX_ARGUMENTS && command->arguments[count])
        count++;
    return count;
}

static void append(struct phrase *phrase, const char *before, const char *text)
{
    const size_t used = strlen(phrase->text);
    if (text)
        snprintf(phrase->text + used, sizeof phrase->text - used, "%s%s", before, text);
}

static struct phrase synopsis(const struct command *command)
{
    struct phrase phrase = {""};
    append(&phrase, "", command->word);
    append(&phrase, " ", command->second_word);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        append(&phrase, " ", command->arguments[i]);
    for (const struct command_option *option = option_table; option->name; option++) {
        const bool is_needed = command->needs & option->bit;
        if (!is_needed && !(command->takes & option->bit))
            continue;
        append(&phrase, is_needed ? " --" : " [--", option->name);
        append(&phrase, " ", option->value);
        append(&phrase, "", is_needed ? NULL : "]");
    }
    return phrase;
}

static void print_help(FILE *file)
{
    fputs("Usage: arrayctl [--address ADDRESS] COMMAND\n\nCommands:\n", file);
    for (const struct command *command = command_table; command->word; command++)
        fprintf(file, "  %-26s  %s\n", synopsis(command).text, command->summary);
    fputs("\nOptions:\n"
          "  --address ADDRESS           unix:PATH, ssh://[USER@]HOST, tls://HOST:PORT or\n"
          "                              tcp://HOST:PORT; by default $ARRAYD_ADDRESS,\n"
          "                              else the machine's daemon, else your own\n",
          file);
    for (const struct command_option *option = option_table; option->name; option++) {
        struct phrase phrase = {""};
        append(&phrase, "--", option->name);
        append(&phrase, " ", option->value);
        fprintf(file, "  %-26s  %s\n", phrase.text, option->summary);
    }
    fputs("  --help, --version\n\nA token comes from $ARRAYD_TOKEN, the file $ARRAYD_TOKEN_FILE "
          "or, for tls://,\n"
          "~/.config/arrayd/token.\n",
          file);
}

static int misuse(const char *problem, const char *word)
{
    fprintf(stderr, "arrayctl: %s '%s'; see arrayctl --help\n", problem,
            text_escape(word, strlen(word)).text);
    return EXIT_USAGE;
}

static bool add_word(struct words *words, const char *word)
{
    if (words->count == MAX_WORDS)
        return false;
    words->items[words->count++] = word;
    return true;
}

static bool is_option(const char *word, const char *name)
{
    return word[1] == '-' && text_equals(word + 2, strcspn(word + 2, "="), name);
}

/* Reads --NAME, --NAME=VALUE or --NAME VALUE, and leaves `*place` at its last word. This and the
 * next return PROCEED or the exit status. */
static int read_option(char ***place, struct command_line *line)
{
    const char *word = **place;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--version") == 0) {
        printf("arrayctl %s\n", ad_version());
        return EXIT_SUCCESS;
    }
    const struct command_option *option = option_table;
    while (option->name && !is_option(word, option->name))
        option++;
    const bool is_address = is_option(word, "address");
    const char *equals = strchr(word, '=');
    if (!is_address && (!option->name || (equals && !option->value)))
        return misuse("unknown option", word);
    line->options |= option->bit;
    if (!is_address && !option->value)
        return PROCEED;

    const char *value = equals ? equals + 1 : *++*place;
    if (!value)
        return misuse("a value must follow", word);
    if (is_address)
        line->address = value;
    return is_address || option->read(value, line) ? PROCEED : misuse(option->problem, value);
}

static int read_arguments(char **place, struct command_line *line, struct words *words)
{
    for (bool takes_options = true; *place; place++) {
        int status = PROCEED;
        if (takes_options && strcmp(*place, "--") == 0)
            takes_options = false;
        else if (takes_options && (*place)[0] == '-' && (*place)[1])
            status = read_option(&place, line);
        else if (!add_word(words, *place))
            status = misuse("unexpected argument", *place);
        if (status != PROCEED)
            return status;
    }
    return PROCEED;
}

static int explain_usage(const char *word)
{
    bool known = false;
    for (const struct command *command = command_table; command->word; command++) {
        if (strcmp(command->word, word) != 0)
            continue;
        fprintf(stderr, "%s arrayctl %s\n", known ? "      " : "Usage:", synopsis(command).text);
        known = true;
    }
    return known ? EXIT_USAGE : misuse("unknown command", word);
}

static bool fits(const struct command *command, const struct words *words,
                 const struct command_line *line)
{
    return words->count == 1 + (command->second_word != NULL) + argument_count(command) &&
           strcmp(command->word, words->items[0]) == 0 &&
           (!command->second_word || strcmp(command->second_word, words->items[1]) == 0) &&
           (line->options & ~command->takes) == command->needs;
}

static int run(const struct words *words, struct command_line *line)
{
    if (words->count == 0) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const struct command *command = command_table;
    while (command->word && !fits(command, words, line))
        command++;
    if (!command->word)
        return explain_usage(words->items[0]);

    for (int i = 0, count = argument_count(command); i < count; i++)
        line->arguments[i] = words->items[words->count - count + i];
    struct error error;
    if (command_run(command, line, &error) == AD_OK)
        return EXIT_SUCCESS;
    fputs("arrayctl: ", stderr);
    output_escaped(stderr, error.text, strlen(error.text));
    fputc('\n', stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct command_line line = {0};
    struct words words = {0};
    int status = read_arguments(argv + (argc > 0), &line, &words);
    if (status == PROCEED)
        status = run(&words, &line);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "arrayctl: cannot write the output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}
