#include "runtime/marker.h"

#include "core/record.h"
#include "core/storage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".once"

enum { LOW_RANKS = 64 };

static char run[RS_RUN_LENGTH];

void rs_markers_start(void)
{
    memcpy(run, rs_record->run, sizeof run);
}

bool rs_is_spokesman(const char *topic)
{
    int rank = rs_record->rank;
    bool is_power_of_two = (rank & (rank - 1)) == 0;
    if (rank >= LOW_RANKS && !is_power_of_two && rank != rs_record->world_size - 1)
        return false;
    if (!rs_storage_directory())
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s" SUFFIX, rs_storage_directory(), run, topic);
    int marker = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (marker < 0)
        return errno != EEXIST;
    close(marker);
    return true;
}

void rs_markers_remove(void)
{
    DIR *listing = rs_storage_directory() ? opendir(rs_storage_directory()) : NULL;
    if (!listing)
        return;
    size_t length = strlen(run);
    for (struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, run, length) == 0 && entry->d_name[length] == '.' &&
            strcmp(strrchr(entry->d_name, '.'), SUFFIX) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}
