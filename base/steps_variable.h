/* The guard or the plugin sets this variable, which is no setting, to the file in which a batch
 * job's writers leave their notes (output/files/steps.h). */
#ifndef RS_BASE_STEPS_VARIABLE_H
#define RS_BASE_STEPS_VARIABLE_H

#define RS_STEPS_VARIABLE "_RANKSCOPE_STEPS"

#endif
