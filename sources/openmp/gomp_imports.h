/* Leads the program's calls of libgomp to our entry points, by changing the addresses that the
 * loader has stored. We export none of its names, so a process that is not measured pays nothing,
 * and each module keeps the copy of the runtime that the loader chose for it. */
#ifndef RS_SOURCES_OPENMP_GOMP_IMPORTS_H
#define RS_SOURCES_OPENMP_GOMP_IMPORTS_H

/* For the modules that are loaded, and for later ones. */
void rs_gomp_follow(void);

#endif
