// Fork and join in C++20: a condition variable one way, and a semaphore, which is a futex, the other.
#include "knob.h"

#include <condition_variable>
#include <semaphore>
#include <thread>

int main(int argc, char **argv) {
    knob_init(argc, argv);
    std::mutex lock;
    std::condition_variable changed;
    bool started = false;
    std::counting_semaphore<> finished(0);

    std::thread([&] {
        pin(1);
        for (;;) {
            std::unique_lock held(lock);
            changed.wait_for(held, std::chrono::seconds(9), [&] { return started; });
            started = false;
            held.unlock();
            WORK(A, 1500);
            finished.release();
        }
    }).detach();
    for (;;) {
        std::unique_lock held(lock);
        started = true;
        held.unlock();
        changed.notify_one();
        WORK(B, 1000);
        finished.acquire();
        WORK(C, 500);
        DONE();
    }
}
