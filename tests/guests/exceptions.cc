/* Throws through frames that are being sampled, with a lock held. */
#include "guest.h"

#include <mutex>
#include <stdexcept>

static std::mutex lock;

[[gnu::noinline]] static void descend(int depth) {
    std::unique_lock<std::mutex> held(lock, std::defer_lock);
    if (depth == 5) held.lock();
    if (depth) descend(depth - 1);
    round_of_work();
    throw std::runtime_error("bottom");
}

int main() {
    get_company();
    int caught = 0;
    for (int i = 0; i < 1000; i++) {
        try {
            descend(20);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    SHOW(caught);
}
