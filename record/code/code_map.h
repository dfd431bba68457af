/* Names the addresses that agents send, and gives agents their tables for the code around those addresses.
 *
 * Tables are compiled a chunk at a time, so a huge binary costs only as much as the part of it that runs. */
#ifndef RECORD_CODE_CODE_MAP_H
#define RECORD_CODE_CODE_MAP_H

#include "record/code/runtime_code.h"

struct code_map;

struct code_map *code_map_create(struct shm *shm, struct catalog *catalog);

/* Opens the modules that agents have listed since the last call, before their files can change. Then
 * compiles any table that an agent is waiting for. */
void code_map_open_listed(struct code_map *map);

/* Compiles one unwind table that nobody has asked for yet. Returns false if none is worth it. */
bool code_map_work_ahead(struct code_map *map);

/* The catalog's stack for an event's addresses. */
uint32_t code_map_stack(struct code_map *map, const struct shm_stack_event *event);

/* By the number that an agent listed it under. */
struct module *code_map_module(struct code_map *map, uint32_t number);

struct runtime_code *code_map_runtime(struct code_map *map);

#endif
