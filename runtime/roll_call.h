/* Which ranks will come to the finish, found out without a message.
 *
 * While MPI starts, its ranks exchange their addresses through the launcher, by PMI or PMIx. Just
 * before that exchange, each rank that has the library adds a mark. Afterwards any rank can ask the
 * launcher for another's mark, and all get the same answer. On one node, the spool can
 * stand in for the launcher. */
#ifndef RS_RUNTIME_ROLL_CALL_H
#define RS_RUNTIME_ROLL_CALL_H

#include <stdbool.h>
#include <stdint.h>

/* Around the call that first starts MPI, in a rank that will come. Later pairs do nothing. */
void rs_roll_call_begin(void);
void rs_roll_call_end(void);

/* In place of the end, after a session has started. MPICH 5 makes its exchange only with the first
 * communicator, so the roll call may stay open, until rs_roll_call_end on any thread. */
void rs_roll_call_end_if_done(void);

/* Fills `members`, which has room for `size`, with the ranks that will come, in order. Returns
 * their number, or 0 if there was no roll call. No other thread may be in MPI. */
int rs_roll_call_read(int size, int *members);

/* Notes that this rank is at the finish. Returns whether the node's others that will come are. */
bool rs_roll_call_node_has_arrived(void);

/* A way to the other ranks' marks. A mark is a random odd number. */
struct rs_mark_exchange {
    void (*begin)(uint64_t mark);
    bool (*end)(void); /* whether the mark went out to every rank */
    /* Gives 0 for a rank that has no mark. False if the launcher does not answer. */
    bool (*look_up)(int rank, uint64_t *mark);
};
extern const struct rs_mark_exchange rs_node_exchange, rs_pmi_exchange, rs_pmix_exchange;

/* Whether MPI talks to a launcher by PMI, and has made no exchange yet. */
bool rs_pmi_awaits_fence(void);

#endif
