/* host now|lazy|global LIBRARY...: opens each as Python would, after MPI_Init, and calls it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    for (int i = 2; i < count; i++) {
        int flags = *arguments[1] == 'l' ? RTLD_LAZY : RTLD_NOW;
        void *library =
            dlopen(arguments[i], flags | (*arguments[1] == 'g' && i > 2 ? RTLD_GLOBAL : 0));
        if (!library)
            return fputs(dlerror(), stderr), 1;
    }
    for (int i = 2; i < count; i++) {
        void *library = dlopen(arguments[i], RTLD_LAZY | RTLD_NOLOAD);
        printf("%d ", ((int (*)(void))dlsym(library, "sum_of_numbers"))());
        printf("%d\n", ((int (*)(void))dlsym(library, "sum_as_of_old"))());
    }
    MPI_Finalize();
}
