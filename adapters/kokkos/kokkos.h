/* Kokkos's regions and kernels, from its release 3.4. Earlier ones would wait for the GPU at each.
 */
#ifndef RS_ADAPTERS_KOKKOS_KOKKOS_H
#define RS_ADAPTERS_KOKKOS_KOKKOS_H

/* Gives our callbacks to the Kokkos that is starting, unless it has some. `question` is the name of
 * the variable that it asks for. Call this within a slow path. */
void rs_kokkos_attach(const char *question);

#endif
