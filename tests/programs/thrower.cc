/* Leaves a scope by an exception, and allocates with each form of new. Prints the size of what it keeps. */
#include <cork.h>
#include <cstdio>
#include <memory>
#include <new>
#include <stdexcept>
#include <vector>

struct alignas(256) Aligned {
    char bytes[4096];
};

static void fail() {
    CORK_SCOPE("throws");
    throw std::runtime_error("as meant");
}

static void *volatile kept;

int main() {
    CORK_SCOPE("main");
    for (int i = 0; i < 7; i++) {
        try {
            fail();
        } catch (const std::exception &) {
            CORK_SCOPE("catches");
        }
    }
    try {
        kept = ::operator new (std::size_t{1} << 60);
    } catch (const std::bad_alloc &) {
        std::puts("too large");
    }
    for (int i = 0; i < 1000; i++) {
        kept = new Aligned;
        kept = new (std::nothrow) char[3000];
        std::unique_ptr<std::vector<char>> brief(new std::vector<char>(20000));
        kept = brief->data();
    }
    return 0;
}
