/* Marks that tell Cork, the causal profiler, what counts as progress in this program.
 *
 *   CORK_PROGRESS("name")        one unit of work is done
 *   CORK_PROGRESS_N("name", n)   n units are done
 *   CORK_BEGIN("name")           a request starts
 *   CORK_END("name")             a request ends, on any thread or in any process
 *
 *   CORK_BEGIN_ID("name", id), CORK_END_ID("name", id)   the same, paired by a 64-bit id, for percentiles
 *
 * For a home-made lock or queue, named by any address:
 *
 *   CORK_WAIT_BEGIN(object), CORK_WAIT_END(object)       around the code that waits for it
 *   CORK_WAKE(object)                                    just before the store that lets a waiter go
 *
 * With cork-record --paused, only what runs between CORK_RECORD_START() and CORK_RECORD_STOP() is recorded.
 *
 * Marks with the same name are one point. There is nothing to link. Without cork-record a mark costs one
 * branch, and with -DCORK_DISABLE, or off Linux, nothing. Arguments are evaluated once in every case.
 *
 * For C99 and C++11 or later. MIT licence. */
#ifndef CORK_H
#define CORK_H

/* Everything that ends in an underscore is private. These numbers are built into programs: never change one.
 */
enum {
    CORK_PROGRESS_ = 0,
    CORK_BEGIN_ = 1,
    CORK_END_ = 2,
    CORK_BEGIN_ID_ = 3,
    CORK_END_ID_ = 4,
    CORK_WAIT_BEGIN_ = 5,
    CORK_WAIT_END_ = 6,
    CORK_WAKE_ = 7,
    CORK_RECORD_START_ = 8,
    CORK_RECORD_STOP_ = 9
};

#if defined(CORK_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

#define CORK_MARK_(kind, subject, value) ((void)(subject), (void)(value))

#else

#ifdef __cplusplus
#define CORK_CAST_(type, value) static_cast<type>(value)
#define CORK_NULL_ nullptr
extern "C" {
#else
#define CORK_CAST_(type, value) ((type)(value))
#define CORK_NULL_ ((void *)0)
#endif

static void (*cork_agent_)(int kind, const volatile void *subject, __UINT64_TYPE__ value);

/* Weak, so that no -ldl is needed with any C library. */
static void *cork_dlsym_(void *, const char *) __attribute__((weakref("dlsym")));
static char *cork_dlerror_(void) __attribute__((weakref("dlerror")));

/* Looks the agent up once, ahead of ordinary constructors, so that a mark is safe in a signal handler. */
__attribute__((constructor(101))) static void cork_connect_(void) {
    void *agent = cork_dlsym_ ? cork_dlsym_(CORK_NULL_, "cork_mark_v1") : CORK_NULL_;
    if (agent)
        __builtin_memcpy(&cork_agent_, &agent, sizeof agent);
    else if (cork_dlerror_)
        cork_dlerror_();
}

#ifdef __cplusplus
}
#endif

#define CORK_MARK_(kind, subject, value)                                                                     \
    (__builtin_expect(!!cork_agent_, 0) ? cork_agent_(kind, subject, CORK_CAST_(__UINT64_TYPE__, value))     \
                                        : ((void)(subject), (void)(value)))

#endif

#define CORK_PROGRESS(name) CORK_MARK_(CORK_PROGRESS_, name, 1)
#define CORK_PROGRESS_N(name, n) CORK_MARK_(CORK_PROGRESS_, name, n)
#define CORK_BEGIN(name) CORK_MARK_(CORK_BEGIN_, name, 1)
#define CORK_END(name) CORK_MARK_(CORK_END_, name, 1)
#define CORK_BEGIN_ID(name, id) CORK_MARK_(CORK_BEGIN_ID_, name, id)
#define CORK_END_ID(name, id) CORK_MARK_(CORK_END_ID_, name, id)
#define CORK_WAIT_BEGIN(object) CORK_MARK_(CORK_WAIT_BEGIN_, object, 0)
#define CORK_WAIT_END(object) CORK_MARK_(CORK_WAIT_END_, object, 0)
#define CORK_WAKE(object) CORK_MARK_(CORK_WAKE_, object, 0)
#define CORK_RECORD_START() CORK_MARK_(CORK_RECORD_START_, "", 0)
#define CORK_RECORD_STOP() CORK_MARK_(CORK_RECORD_STOP_, "", 0)

#endif
