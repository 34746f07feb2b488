/* A program that keeps its own HDF5 file and hwloc topology open across finalize. */
#include "test/check.h"

#include <hdf5.h>
#include <hwloc.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "package:3 core:5 pu:1");
    hwloc_topology_load(topology);
    hid_t file = H5Fcreate("own.hdf", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);

    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();

    CHECK_EQUAL(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE), 15);
    hwloc_topology_destroy(topology);
    CHECK_EQUAL(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 1);
    CHECK(H5Gclose(H5Gcreate2(file, "result", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
    return H5Fclose(file) < 0;
}
