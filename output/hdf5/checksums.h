/* The checksums that follow a profile's HDF5 data (see docs/file-format.md#checksums). HDF5 keeps
 * none for strings, and may loop for ever on damaged ones. */
#ifndef RS_OUTPUT_HDF5_CHECKSUMS_H
#define RS_OUTPUT_HDF5_CHECKSUMS_H

/* Appends them to a file that HDF5 has closed. Returns 0 or an errno. */
int rs_append_checksums(const char *path);

#endif
