/* libgomp runs tasks on threads that wait, and their time is work. */
#ifndef RS_SOURCES_OPENMP_GOMP_TASKS_H
#define RS_SOURCES_OPENMP_GOMP_TASKS_H

typedef void rs_gomp_body(void *data);

/* A function that runs `body` as work; or `body`, with a warning, if there are too many distinct
 * ones. Thread-safe. */
rs_gomp_body *rs_gomp_task(rs_gomp_body *body);

#endif
