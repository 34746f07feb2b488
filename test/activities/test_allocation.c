/* The memory limit, in a made-up tree of cgroups. */
#include "sources/scheduler/allocation.h"
#include "test/check.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NODE = 9000 };

static void put(const char *path, const char *text)
{
    char *directory = strdup(path);
    for (char *slash = directory; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(directory, S_IRWXU);
    }
    free(directory);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static struct rs_allocation_block find(const char *cgroups)
{
    char text[256];
    snprintf(text, sizeof text, "%s", cgroups);
    return rs_allocation_find(text, ".", NODE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    char mount[] = "/tmp/cgroups-XXXXXX";
    CHECK(mkdtemp(mount) && chdir(mount) == 0);
    put("job/memory.max", "4000\n");
    put("job/step/memory.max", "4000\n");
    put("job/step/task0/memory.max", "max\n");
    put("job/small/memory.max", "1000\n");
    put("roomy/memory.max", "99000\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/old/memory.limit_in_bytes", "2000\n");

    CHECK_EQUAL(find("0::/job/step/task0\n").memory, 4000);
    CHECK_EQUAL(find("0::/job/step/task0\n").cgroup, find("0::/job/other\n").cgroup);
    CHECK_EQUAL(find("0::/job/small\n").memory, 1000);
    CHECK(find("0::/job/small\n").cgroup != find("0::/job\n").cgroup);
    CHECK_EQUAL(find("5:cpu:/job\n4:memory:/old/task\n0::/\n").memory, 2000);
    const char *const unlimited[] = {"0::/roomy\n", "4:memory:/\n", "0::/\n", "", "nonsense"};
    for (size_t i = 0; i < sizeof unlimited / sizeof *unlimited; i++)
        CHECK(find(unlimited[i]).memory == NODE && !find(unlimited[i]).cgroup);

    put("memory.max", "3000\n"); /* a container sees its own cgroup as the root */
    CHECK(find("0::/\n").memory == 3000 && find("0::/\n").cgroup);
    CHECK(nftw(mount, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}
