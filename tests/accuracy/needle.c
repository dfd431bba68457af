/* Forty lines, of which the hottest do not matter. A is worth the most; B is three times as hot and worth
 * nothing. */
#include "knob.h"
static pthread_barrier_t meet;
static void *off_the_path(void *unused) {
    for (;; pthread_barrier_wait(&meet)) {
        WORK(B, 1500);
        WORK(C, 700);
        WORK(H, 50);
        WORK(H, 50);
        WORK(H, 50);
        WORK(H, 50);
        WORK(H, 50);
        WORK(H, 50);
        WORK(H, 50);
        WORK(H, 50);
    }
    return unused;
}
int main(int argc, char **argv) {
    knob_init(argc, argv);
    pthread_barrier_init(&meet, NULL, 2);
    spawn(off_the_path, 1);
    for (;;) {
        WORK(H, 80);
        WORK(H, 87);
        WORK(H, 94);
        WORK(H, 101);
        WORK(H, 108);
        WORK(H, 115);
        WORK(H, 81);
        WORK(H, 88);
        WORK(H, 95);
        WORK(H, 102);
        WORK(H, 109);
        WORK(H, 116);
        WORK(H, 82);
        WORK(H, 89);
        WORK(A, 500);
        WORK(H, 103);
        WORK(H, 110);
        WORK(H, 117);
        WORK(H, 83);
        WORK(H, 90);
        WORK(H, 97);
        WORK(H, 104);
        WORK(H, 111);
        WORK(H, 118);
        WORK(H, 84);
        WORK(H, 91);
        WORK(H, 98);
        WORK(H, 105);
        WORK(H, 112);
        WORK(H, 119);
        pthread_barrier_wait(&meet);
        DONE();
    }
}
