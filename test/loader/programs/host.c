/* Loads each plugin that is named and calls its main. Other words set how the next are loaded.
 * With WITH_MPI, it does so between MPI_Init and MPI_Finalize. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    int binding = RTLD_NOW;
    int scope = RTLD_LOCAL;
    Lmid_t link_map = LM_ID_BASE;
    for (int index = 1; index < argc; index++) {
        const char *word = argv[index];
        if (strcmp(word, "lazy") == 0)
            binding = RTLD_LAZY;
        if (strcmp(word, "global") == 0)
            scope = RTLD_GLOBAL;
        if (strcmp(word, "deep") == 0)
            scope = RTLD_DEEPBIND;
        if (strcmp(word, "apart") == 0)
            link_map = LM_ID_NEWLM;
        if (*word != '/')
            continue;
        void *plugin = dlmopen(link_map, word, binding | scope);
        int (*run)(int, char **) = plugin ? (int (*)(int, char **))dlsym(plugin, "main") : NULL;
        if (!run || (link_map == LM_ID_BASE && run(1, argv) != 0)) {
            printf("%s failed: %s\n", word, dlerror());
            return 1;
        }
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
