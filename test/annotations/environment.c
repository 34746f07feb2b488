/* Asks for variables as others than Kokkos and NVTX do: as a LIBRARY, before anything has started.
 */
#include <stdio.h>
#include <stdlib.h>

#ifdef LIBRARY
static const char *show(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "unset";
}

static __attribute__((used)) __typeof__(&show) resolve(void)
{
    return getenv("ABSENT") ? NULL : show;
}

static const char *chosen(const char *name) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void start(void)
{
    printf("%s %s\n", chosen("NAME"), chosen("NAM"));
}
#else
int main(void)
{
    const char *const names[] = {"NAME", "NVTX_INJECTION64_PATH", "KOKKOS_PROFILE_LIBRARY"};
    for (int each = 0; each < 3; each++)
        printf("%d\n", getenv(names[each]) != NULL);
}
#endif
