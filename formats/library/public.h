/* The installed header, whose functions are all that the library shows. */
#ifndef FORMATS_LIBRARY_PUBLIC_H
#define FORMATS_LIBRARY_PUBLIC_H

#include "formats/trace/schema.h"

#include <stdio.h>

#pragma GCC visibility push(default)
#include "share/include/cork_trace.h"
#pragma GCC visibility pop

struct cork_record {
    struct trace_record record;
};

#endif
