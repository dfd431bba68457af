#include "record/code/cfi.h"

#include "formats/base/basics.h"

#include <dwarf.h>

static void read_frame_address(Dwarf_Frame *frame, struct shm_unwind_row *row) {
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) || !count) return;
    if (count == 1 && ops[0].atom == DW_OP_bregx) {
        if (ops[0].number == DWARF_STACK_POINTER) row->rule = SHM_FRAME_FROM_SP;
        if (ops[0].number == DWARF_FRAME_POINTER) row->rule = SHM_FRAME_FROM_FP;
        row->offset = (int32_t)ops[0].number2;
    } else if (count == 2 && ops[0].atom == DW_OP_breg0 + DWARF_FRAME_POINTER && ops[1].atom == DW_OP_deref) {
        row->rule = SHM_FRAME_REALIGNED;
        row->offset = (int32_t)ops[0].number;
    } else if (count > 2 && ops[0].atom == DW_OP_breg0 + DWARF_STACK_POINTER &&
               ops[1].atom == DW_OP_breg0 + DWARF_RETURN_ADDRESS) {
        row->rule = SHM_FRAME_PLT;
    }
}

/* Where a register is saved, from the frame's address; 0 if it is not. */
static int32_t saved_at(Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3], *ops;
    size_t count;
    bool is_saved = !dwarf_frame_register(frame, number, room, &ops, &count) && count == 2 &&
                    ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst;
    return is_saved ? (int32_t)ops[1].number : 0;
}

static bool is_undefined(Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3], *ops;
    size_t count;
    return !dwarf_frame_register(frame, number, room, &ops, &count) && !count && ops;
}

bool cfi_rule_at(Dwarf_CFI *cfi, uint64_t address, struct shm_unwind_row *row, uint64_t *until) {
    AUTO_FREE Dwarf_Frame *frame = NULL;
    Dwarf_Addr start, end;
    bool is_signal_frame;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) ||
        dwarf_frame_info(frame, &start, &end, &is_signal_frame) < 0)
        return false;
    *until = MAX(end, address + 1);
    *row = (struct shm_unwind_row){.rule = SHM_FRAME_UNKNOWN,
                                   .saved_fp = saved_at(frame, DWARF_FRAME_POINTER),
                                   .saved_return = saved_at(frame, DWARF_RETURN_ADDRESS)};
    read_frame_address(frame, row);
    if (is_undefined(frame, DWARF_RETURN_ADDRESS)) row->rule = SHM_FRAME_OUTERMOST;
    if (is_signal_frame) row->rule = SHM_FRAME_SIGNAL;
    return true;
}
