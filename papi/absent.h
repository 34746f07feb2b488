#ifndef RS_PAPI_ABSENT_H
#define RS_PAPI_ABSENT_H

#define RS_WITHOUT_PAPI \
    "this Rankscope was built without PAPI; install PAPI's development files, or set PAPI_ROOT, " \
    "and build it again"

#endif
