#include "output/hdf5/file.h"

#include "base/command/memory.h"
#include "output/hdf5/checksums.h"
#include "output/hdf5/digest.h"
#include "output/hdf5/handles.h"

#include <errno.h>
#include <stdlib.h>

enum { CONVERSION_BYTES = 4096, INDEX_HALF_NODE = 2, COMPACT_LIMIT = 256 };

hid_t rs_file_check(struct rs_file *file, hid_t result)
{
    if (result < 0 && !file->error)
        file->error = errno ? errno : EIO;
    errno = 0;
    return result;
}

struct rs_file *rs_file_create(const char *path)
{
    struct rs_file *file = rs_allocate(1, sizeof *file);
    file->digest = rs_digest_new();
    if (!path) {
        file->error = ECANCELED;
        return file;
    }
    file->path = path;
    file->string_lists.value_size = sizeof(rs_text);
    /* Some NFS and Lustre mounts refuse flock, and nobody else knows this file's name. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    /* HDF5's own clean-up can crash on a file that could not be closed. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);

    /* With HDF5's own node size, the index of each column's chunks would start at 2 kB. */
    hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_istore_k(creation, INDEX_HALF_NODE);
    /* Beyond 8 links or attributes, HDF5 would give a group a heap and an index of some kB. */
    file->group_options = H5Pcreate(H5P_GROUP_CREATE);
    for (int i = 0; i < 2; i++) {
        hid_t options = i ? creation : file->group_options;
        H5Pset_link_phase_change(options, COMPACT_LIMIT, COMPACT_LIMIT);
        H5Pset_attr_phase_change(options, COMPACT_LIMIT, COMPACT_LIMIT);
        H5Pset_obj_track_times(options, false);
    }
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    errno = 0;
    file->root = rs_file_check(file, H5Fcreate(path, H5F_ACC_TRUNC, creation, access));
    H5Pclose(creation);
    H5Pclose(access);
    file->strings = rs_file_check(
        file, H5Gcreate2(file->root, "strings", H5P_DEFAULT, file->group_options, H5P_DEFAULT));
    file->scalar = H5Screate(H5S_SCALAR);
    file->text_type = H5Tcopy(H5T_C_S1);
    H5Tset_size(file->text_type, H5T_VARIABLE);
    H5Tset_cset(file->text_type, H5T_CSET_UTF8);
    /* By default, each write of strings would clear two megabytes to convert them in. */
    file->text_transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_buffer(file->text_transfer, CONVERSION_BYTES, NULL, NULL);
    rs_file_set_integer(file, "format_version", RS_FORMAT_VERSION);
    return file;
}

static void set_attribute(struct rs_file *file, hid_t object, const char *name, hid_t type,
                          const void *value)
{
    if (file->error)
        return;
    hid_t attribute = H5Acreate2(object, name, type, file->scalar, H5P_DEFAULT, H5P_DEFAULT);
    if (rs_file_check(file, attribute) < 0)
        return;
    rs_file_check(file, H5Awrite(attribute, type, value));
    rs_file_check(file, H5Aclose(attribute));
}

void rs_file_annotate(struct rs_file *file, hid_t object, const char *name, const char *text)
{
    set_attribute(file, object, name, file->text_type, &text);
}

void rs_file_set_text(struct rs_file *file, const char *name, const char *value)
{
    rs_text text = rs_intern(value);
    rs_digest_set(file->digest, name, RS_TEXT, &text);
    rs_file_annotate(file, file->root, name, rs_string(text));
}

void rs_file_set_integer(struct rs_file *file, const char *name, int64_t value)
{
    rs_digest_set(file->digest, name, RS_INT64, &value);
    if (!file->error)
        set_attribute(file, file->root, name, H5T_NATIVE_INT64, &value);
}

void rs_file_set_real(struct rs_file *file, const char *name, double value)
{
    rs_digest_set(file->digest, name, RS_DOUBLE, &value);
    if (!file->error)
        set_attribute(file, file->root, name, H5T_NATIVE_DOUBLE, &value);
}

struct rs_digest *rs_file_digest(const struct rs_file *file)
{
    return file->digest;
}

void rs_file_set_summary(struct rs_file *file, const char *summary)
{
    if (file->error)
        return;
    hid_t dataset = H5Dcreate2(file->root, "summary", file->text_type, file->scalar, H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT);
    if (rs_file_check(file, dataset) < 0)
        return;
    rs_file_check(
        file, H5Dwrite(dataset, file->text_type, H5S_ALL, H5S_ALL, file->text_transfer, &summary));
    rs_file_annotate(file, dataset, "description", "the text summary");
    rs_file_check(file, H5Dclose(dataset));
}

int rs_file_close(struct rs_file *file)
{
    if (file->path) {
        H5Tclose(file->text_type);
        H5Pclose(file->text_transfer);
        H5Pclose(file->group_options);
        H5Sclose(file->scalar);
        rs_file_check(file, H5Gclose(file->strings));
        rs_file_check(file, H5Fclose(file->root));
    }
    int error = file->error ? file->error : rs_digest_append(file->digest, file->path);
    error = error ? error : rs_append_checksums(file->path);
    rs_digest_free(file->digest);
    rs_index_free(&file->string_lists);
    free(file);
    return error;
}
