# Finds PAPI's header and shared library. PAPI_ROOT names its prefix.
find_path(PAPI_INCLUDE_DIR papi.h)
find_library(PAPI_LIBRARY NAMES libpapi.so)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PAPI REQUIRED_VARS PAPI_LIBRARY PAPI_INCLUDE_DIR)
