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
 * Scopes time a stretch of code exactly, and can be targets:
 *
 *   CORK_SCOPE("name");                                  the rest of the enclosing block
 *   CORK_SCOPE_ENTER("name"), CORK_SCOPE_LEAVE("name")   the code between them, on one thread
 *   CORK_ON_SCOPE_END(callback, context)                 calls a cork_scope_callback as each one ends
 *
 * A `struct cork_async` is a scope for a coroutine or a task. It counts only while it is resumed:
 *
 *   CORK_ASYNC_BEGIN(&scope, "name")                     takes its place under the scope that is open
 *   CORK_ASYNC_RESUME(&scope), CORK_ASYNC_SUSPEND(&scope)   any number of times, each pair on any thread
 *   CORK_ASYNC_END(&scope)
 *
 * CORK_EVENT("name") is a named instant, and CORK_HEAP_SNAPSHOT("name") takes one under cork-record --heap.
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
    CORK_RECORD_STOP_ = 9,
    CORK_SCOPE_ENTER_ = 10,
    CORK_SCOPE_LEAVE_ = 11,
    CORK_SCOPE_CLOSE_ = 12,
    CORK_ASYNC_BEGIN_ = 13,
    CORK_ASYNC_RESUME_ = 14,
    CORK_ASYNC_SUSPEND_ = 15,
    CORK_ASYNC_END_ = 16,
    CORK_ON_SCOPE_END_ = 17,
    CORK_EVENT_ = 18,
    CORK_HEAP_SNAPSHOT_ = 19
};

typedef void cork_scope_callback(const char *name, unsigned long long nanoseconds, void *context);

struct cork_async {
    const char *name_;
    long long scope_, home_, duration_;
};

struct cork_listener_ {
    cork_scope_callback *callback_;
    void *context_;
};

#if defined(CORK_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

#define CORK_MARK_(kind, subject, value) ((void)(subject), (void)(value))
#define CORK_SCOPE(name) ((void)(name))

#else

#ifdef __cplusplus
#define CORK_CAST_(type, value) static_cast<type>(value)
#define CORK_NULL_ nullptr
extern "C" {
#else
#define CORK_CAST_(type, value) ((type)(value))
#define CORK_NULL_ ((void *)0)
#endif

static __UINT64_TYPE__ (*cork_agent_)(int kind, const volatile void *subject, __UINT64_TYPE__ value);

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
    (__builtin_expect(!!cork_agent_, 0)                                                                      \
         ? (void)cork_agent_(kind, subject, CORK_CAST_(__UINT64_TYPE__, value))                              \
         : ((void)(subject), (void)(value)))

static inline __UINT64_TYPE__ cork_scope_open_(const char *name, unsigned is_literal) {
    return __builtin_expect(!!cork_agent_, 0) ? cork_agent_(CORK_SCOPE_ENTER_, name, is_literal) : 0;
}

static inline void cork_scope_close_(const __UINT64_TYPE__ *token) {
    if (__builtin_expect(!!*token, 0)) cork_agent_(CORK_SCOPE_CLOSE_, CORK_NULL_, *token);
}

#define CORK_PASTE_(prefix, number) prefix##number##_
#define CORK_TOKEN_(number) CORK_PASTE_(cork_scope_, number)
#define CORK_SCOPE(name)                                                                                     \
    __attribute__((cleanup(cork_scope_close_), unused)) const __UINT64_TYPE__ CORK_TOKEN_(__COUNTER__) =     \
        cork_scope_open_(name, __builtin_constant_p(name))

#endif

static inline void cork_async_begin_(struct cork_async *scope, const char *name) {
    scope->name_ = name;
    scope->scope_ = scope->home_ = scope->duration_ = 0;
    CORK_MARK_(CORK_ASYNC_BEGIN_, scope, 0);
}

static inline void cork_async_step_(int kind, struct cork_async *scope) {
    (void)kind;
    CORK_MARK_(kind, scope, 0);
}

static inline void cork_listen_(cork_scope_callback *callback, void *context) {
    struct cork_listener_ listener = {callback, context};
    CORK_MARK_(CORK_ON_SCOPE_END_, &listener, 0);
}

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
#define CORK_SCOPE_ENTER(name) CORK_MARK_(CORK_SCOPE_ENTER_, name, 0)
#define CORK_SCOPE_LEAVE(name) CORK_MARK_(CORK_SCOPE_LEAVE_, name, 0)
#define CORK_ASYNC_BEGIN(scope, name) cork_async_begin_(scope, name)
#define CORK_ASYNC_RESUME(scope) cork_async_step_(CORK_ASYNC_RESUME_, scope)
#define CORK_ASYNC_SUSPEND(scope) cork_async_step_(CORK_ASYNC_SUSPEND_, scope)
#define CORK_ASYNC_END(scope) cork_async_step_(CORK_ASYNC_END_, scope)
#define CORK_ON_SCOPE_END(callback, context) cork_listen_(callback, context)
#define CORK_EVENT(name) CORK_MARK_(CORK_EVENT_, name, 0)
#define CORK_HEAP_SNAPSHOT(name) CORK_MARK_(CORK_HEAP_SNAPSHOT_, name, 0)

#endif
