/* A program that reaches MPI only through a library: stuck.c, built with its main renamed. */
int library_main(int argc, char **argv);

int main(int argc, char **argv)
{
    return library_main(argc, argv);
}
