#include <fstream>
#include <mpi.h>
#include <string>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    {
        std::ofstream out("data/text");
        for (int line = 0; line < 5000; line++)
            out << line << ' ' << line / 7.0 << '\n';
        out << std::string(100000, 'x') << std::endl;
    }
    {
        std::ifstream in("data/text");
        std::ofstream copy("data/copy", std::ios::binary);
        for (std::string line; std::getline(in, line);)
            copy << line;
    }
    return MPI_Finalize();
}
