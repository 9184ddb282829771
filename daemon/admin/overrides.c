#include "daemon/admin/overrides.h"

#include "daemon/admin/accounts.h"
#include "daemon/admin/quantity.h"
#include "daemon/admin/settings.h"
#include "daemon/admin/token_file.h"
#include "proto/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

struct override {
    struct override *next; /* the one given before */
    char user[USER_NAME_BYTES];
    const struct setting *setting;
    struct user_settings values; /* only the setting's field counts */
};

static void *field_in(const struct user_settings *values, const struct setting *setting)
{
    return (char *)values + (setting->offset - offsetof(struct config, users));
}

struct user_settings config_for_user(const struct config *config, const char *name)
{
    struct user_settings values = config->users;
    for (const struct setting *setting = settings; setting->name; setting++) {
        const struct override *override = setting_is_per_user(setting) ? config->overrides : NULL;
        while (override && (override->setting != setting || strcmp(override->user, name) != 0))
            override = override->next;
        if (override)
            memcpy(field_in(&values, setting), field_in(&override->values, setting), setting->size);
    }
    return values;
}

void config_free(struct config *config)
{
    for (struct override *override; (override = config->overrides); free(override))
        config->overrides = override->next;
}

static ad_status find_setting(const char *key, const struct setting **setting, struct error *error)
{
    char longer[64];
    snprintf(longer, sizeof longer, "user-%s", key);
    *setting = setting_find(longer, strlen(longer));
    if (!*setting)
        *setting = setting_find(key, strlen(key));
    if (*setting && setting_is_per_user(*setting))
        return AD_OK;
    return error_set(error, AD_ERROR_VALUE,
                     *setting ? "'%s' cannot be set for one user; it belongs under [arrayd]"
                              : "unknown key '%s'; see arrayd --help",
                     text_escape(key, strlen(key)).text);
}

/* Leaves the name empty for an unknown login. */
static ad_status name_user(const char *text, char name[USER_NAME_BYTES], struct error *error)
{
    const char *colon = strchr(text, ':');
    uint64_t number;
    uid_t uid;
    if (strncasecmp(text, "token:", strlen("token:")) == 0 && token_name_valid(colon + 1))
        snprintf(name, USER_NAME_BYTES, "token:%s", colon + 1);
    else if (strncasecmp(text, "unix:", strlen("unix:")) == 0 &&
             quantity_count(colon + 1, &number) && number < (uid_t)-1)
        snprintf(name, USER_NAME_BYTES, "unix:%u", (unsigned)number);
    else if (!colon && accounts_find_user(text, &uid))
        snprintf(name, USER_NAME_BYTES, "unix:%u", (unsigned)uid);
    else if (colon || quantity_count(text, &number) || !*text || strpbrk(text, "=,*'\" \t"))
        return error_set(error, AD_ERROR_VALUE, "'%s' is not a login, unix:UID or token:NAME",
                         text_escape(text, strlen(text)).text);
    return AD_OK;
}

ad_status overrides_add(struct config *config, const char *user, const char *key, const char *value,
                        struct error *error)
{
    struct override override = {.next = config->overrides};
    ad_status status = name_user(user, override.user, error);
    if (status == AD_OK)
        status = find_setting(key, &override.setting, error);
    if (status != AD_OK)
        return status;
    const struct setting *setting = override.setting;
    if (setting->parse(value, field_in(&override.values, setting), config, error) != AD_OK)
        return error_prefix(error, setting->name);
    if (!override.user[0]) {
        log_warning("there is no login '%s', so its %s is left out", user, setting->name);
        return AD_OK;
    }

    struct override *kept = malloc(sizeof *kept);
    if (!kept)
        return error_set(error, AD_ERROR_MEMORY, "out of memory");
    *kept = override;
    config->overrides = kept;
    return AD_OK;
}

/* Takes the text up to the separator, without the blanks around it. */
static char *take_piece(char **rest, const char *separator)
{
    char *piece = strsep(rest, separator);
    piece += strspn(piece, " \t");
    for (size_t length = strlen(piece); length > 0 && isblank((unsigned char)piece[length - 1]);)
        piece[--length] = '\0';
    return piece;
}

ad_status overrides_add_list(struct config *config, const char *text, struct error *error)
{
    char *copy = strdup(text), *rest = copy;
    if (!copy)
        return error_set(error, AD_ERROR_MEMORY, "out of memory");
    const char *user = take_piece(&rest, ",");
    ad_status status;
    do {
        char *entry = rest ? take_piece(&rest, ",") : NULL;
        const char *key = entry ? take_piece(&entry, "=") : NULL;
        status = entry ? overrides_add(config, user, key, take_piece(&entry, ""), error)
                       : error_set(error, AD_ERROR_VALUE, "'%s' is not like ada,quota=8G,weight=2",
                                   text_escape(text, strlen(text)).text);
    } while (rest && status == AD_OK);
    free(copy);
    return status;
}
