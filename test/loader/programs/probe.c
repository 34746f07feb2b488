/* Prints what it can tell of MPI: at first, and after loading each library that is named. It
 * unloads all but the last, and starts that one. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int MPI_Initialized(int *flag) __attribute__((weak));
void mpi_init_(int *error) __attribute__((weak));

static void describe(const char *what, const void *address)
{
    Dl_info place = {.dli_fname = "nowhere"};
    if (address)
        dladdr(address, &place);
    printf("%s: %s\n", what, place.dli_fname);
}

static void look(void *library)
{
    static const char *const names[] = {"MPI_Init", "PMPI_Send", "MPI_Get_version", "mpi_init_",
                                        "mpi_init"};
    void *scopes[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY), library};
    for (size_t scope = 0; scope < sizeof scopes / sizeof *scopes; scope++) {
        for (size_t name = 0; name < sizeof names / sizeof *names; name++) {
            void *address = dlsym(scopes[scope], names[name]);
            printf(dlerror() ? "error, " : "no error, ");
            describe(names[name], address);
        }
    }
    describe("weak", (const void *)MPI_Initialized);
    describe("weak Fortran", (const void *)mpi_init_);
}

int main(int argc, char **argv)
{
    look(RTLD_DEFAULT);
    void *library = NULL;
    for (int index = 2; index < argc; index++) {
        if (library)
            dlclose(library);
        library = dlopen(argv[index], RTLD_NOW | (strcmp(argv[1], "global") ? 0 : RTLD_GLOBAL));
        if (!library)
            return 1;
        static char version[16384];
        int length = 0;
        ((int (*)(char *, int *))dlsym(library, "MPI_Get_library_version"))(version, &length);
        printf("%.12s\n", version);
    }
    if (!library)
        return 0;
    look(library);
    if (strcmp(argv[1], "global") == 0)
        library = RTLD_DEFAULT;
    int flag = 0;
    ((int (*)(int *, char ***))dlsym(library, "MPI_Init"))(NULL, NULL);
    ((int (*)(int *))dlsym(library, "MPI_Is_thread_main"))(&flag);
    return ((int (*)(void))dlsym(library, "MPI_Finalize"))();
}
