#include "client/src/replacement.h"

#include "client/src/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ad_status failure(struct error *error)
{
    return error_set(error, AD_ERROR_FILE, "%s", strerror(errno));
}

static bool name_files(struct replacement *replacement, const char *path, bool exists)
{
    uint64_t random;
    if (!platform_random(&random, sizeof random) ||
        (exists && !realpath(path, replacement->target)))
        return false;
    errno = ENAMETOOLONG;
    if (!exists && snprintf(replacement->target, PATH_MAX, "%s", path) >= PATH_MAX)
        return false;
    const char *slash = strrchr(replacement->target, '/');
    const int folder_length = slash ? (int)(slash + 1 - replacement->target) : 0;
    return snprintf(replacement->temporary, PATH_MAX, "%.*s.arrayd-%016" PRIx64, folder_length,
                    replacement->target, random) < PATH_MAX;
}

static int create(struct replacement *replacement, mode_t mode)
{
    char copy[PATH_MAX];
    memcpy(copy, replacement->temporary, strlen(replacement->temporary) + 1);
    const int unnamed = platform_open_unnamed(dirname(copy), mode);
    replacement->is_unnamed = unnamed >= 0;
    return unnamed >= 0
               ? unnamed
               : open(replacement->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

ad_status replacement_open(struct replacement *replacement, const char *path, struct error *error)
{
    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) {
        replacement->temporary[0] = 0;
        replacement->file = fopen(path, "wbe");
        return replacement->file ? AD_OK : failure(error);
    }

    /* Renaming would get around a file's own write protection. */
    if ((exists && access(path, W_OK) != 0) || !name_files(replacement, path, exists))
        return failure(error);
    const mode_t mode = exists ? facts.st_mode & 0777 : 0666;
    const int descriptor = create(replacement, mode);
    if (descriptor < 0)
        return failure(error);
    if (exists)
        fchmod(descriptor, mode); /* the umask may have narrowed it */
    replacement->file = fdopen(descriptor, "wb");
    if (replacement->file)
        return AD_OK;
    failure(error);
    close(descriptor);
    unlink(replacement->temporary);
    return AD_ERROR_FILE;
}

ad_status replacement_close(struct replacement *replacement, ad_status status, struct error *error)
{
    FILE *file = replacement->file;
    const bool renames = replacement->temporary[0];
    if (status == AD_OK &&
        (fflush(file) != 0 || ferror(file) || (renames && fsync(fileno(file)) != 0)))
        status = failure(error);
    if (status == AD_OK && renames && replacement->is_unnamed &&
        !platform_name_file(fileno(file), replacement->temporary))
        status = failure(error);
    if (fclose(file) != 0 && status == AD_OK)
        status = failure(error);
    if (renames && status == AD_OK && rename(replacement->temporary, replacement->target) != 0)
        status = failure(error);
    if (renames && status != AD_OK)
        unlink(replacement->temporary);
    return status;
}
