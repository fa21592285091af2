/* Ends the job if rank 0 dies of a signal that the launcher passed on.
 *
 * Workers ignore such signals, as only the program knows what they mean. But MPICH's launcher
 * disregards how ranks end once it has passed one on. It would report success, or wait for the
 * other nodes for ever. */
#ifndef PARCC_ITERMAP_WITNESS_H
#define PARCC_ITERMAP_WITNESS_H

/* The signals in question: HUP, INT, QUIT, USR1, USR2 and TERM. Signal n is bit n - 1. */
#define PARCC_PASSED_SIGNALS 0x4a07UL

/* Call on rank 0, before memory is shared. Does nothing under another launcher. */
void parcc_witness_start(void);
/* Says that rank 0 has left the job in good order. */
void parcc_witness_dismiss(void);
/* In a child of fork. */
void parcc_witness_forget(void);

#endif
