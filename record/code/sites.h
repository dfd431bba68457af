/* Finds the instructions that run once each time a function is entered, or a line is begun. */
#ifndef RECORD_CODE_SITES_H
#define RECORD_CODE_SITES_H

#include "record/code/module.h"

typedef VEC(uint64_t) offset_vec;

/* These add offsets in the module's file: one for each copy that the compiler made. The first returns why
 * its calls cannot be counted, or NULL. */
const char *sites_of_function(struct module *module, const char *name, offset_vec *offsets);
void sites_of_line(struct module *module, const char *file, int64_t line, offset_vec *offsets);

#endif
