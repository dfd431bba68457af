/* Describes this machine in the trace. */
#ifndef RECORD_MACHINE_H
#define RECORD_MACHINE_H

#include "formats/trace/writer.h"

void machine_write(struct trace_writer *writer);

#endif
