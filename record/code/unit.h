/* Turns one compilation unit's DWARF into a flat list of locations by address, inlined calls included. */
#ifndef RECORD_CODE_UNIT_H
#define RECORD_CODE_UNIT_H

#include "record/code/catalog.h"
#include "record/code/symbols.h"

/* Holds from `start` until the next place. The location is 0 where the unit has no code. */
struct place {
    uint64_t start;
    uint32_t location;
};

typedef VEC(struct place) place_vec;

struct unit_source {
    struct catalog *catalog;
    uint32_t module;
    const symbol_vec *symbols;
    uint64_t bias; /* added to the DWARF's addresses */
};

void unit_read(const struct unit_source *source, Dwarf_Die *unit, place_vec *places);

uint64_t unit_line_address(uint64_t bias, Dwarf_Lines *lines, size_t index);

/* The full path of a file that a unit names, for the caller to free. */
char *unit_path(Dwarf_Die *unit, const char *name);

#endif
