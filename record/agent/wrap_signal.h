/* Shares the sampling signal with the program, which may block it or handle it for its own ends. */
#ifndef RECORD_AGENT_WRAP_SIGNAL_H
#define RECORD_AGENT_WRAP_SIGNAL_H

/* Installs the agent's handler. From then on the program's action is kept aside, and gets its own signals. */
void signal_take_over(void);

#endif
