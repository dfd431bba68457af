/* Uses the threads of ISO C. */
#include "guest.h"

#include <threads.h>

static mtx_t lock;
static cnd_t changed;
static int turn;

static int play(void *side) {
    for (int i = 0; i < 500; i++) {
        mtx_lock(&lock);
        while (turn % 2 != (side != NULL)) cnd_wait(&changed, &lock);
        round_of_work();
        turn++;
        cnd_signal(&changed);
        mtx_unlock(&lock);
    }
    return -7;
}

int main(void) {
    thrd_t other;
    int result;
    MUST(!mtx_init(&lock, mtx_plain) && !cnd_init(&changed) && !thrd_create(&other, play, &other));
    play(NULL);
    thrd_join(other, &result);
    SHOW(result);
    SHOW(turn);
}
