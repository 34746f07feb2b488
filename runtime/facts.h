/* How this process was started. */
#ifndef RS_RUNTIME_FACTS_H
#define RS_RUNTIME_FACTS_H

/* Notes the command, without its secrets, the directory, the Slurm job and the settings as facts.
 * Call it after rs_identify_run. */
void rs_note_facts(void);

#endif
