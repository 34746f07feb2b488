#include "output/hdf5/origin.h"

#include <hdf5.h>
#include <stdlib.h>

/* Empty if the root has no such text. */
static rs_text read_text(hid_t file, const char *name)
{
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    char *value = NULL;
    if (H5Tis_variable_str(type) > 0 && H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, type, (void *)&value);
    rs_text text = rs_intern(value);
    H5free_memory(value);
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return text;
}

bool rs_file_read_origin(const char *path, struct rs_file_origin *origin)
{
    /* As for the file that we write, which may not have been begun. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        return false;
    bool is_profile = H5Aexists(file, "format_version") > 0 &&
                      H5Aexists(file, "ranks_recorded") > 0 &&
                      H5Lexists(file, "summary", H5P_DEFAULT) > 0;
    if (is_profile)
        *origin = (struct rs_file_origin){read_text(file, "run"),
                                          read_text(file, "ending") == rs_intern("running")};
    H5Fclose(file);
    return is_profile;
}
