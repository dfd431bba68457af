/* Says where a premise of the experiments has failed: beside each gain, and in a note. */
#ifndef ANALYZE_DOUBTS_H
#define ANALYZE_DOUBTS_H

#include "analyze/report.h"

void doubts_add(struct report *report);

#endif
