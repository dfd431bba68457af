#include "record/agent/wrap_signal.h"

#include "record/agent/real.h"
#include "record/agent/sampler.h"

#include <pthread.h>

WRAPS(sigaction);
WRAPS(signal);
WRAPS(sigprocmask);
WRAPS(pthread_sigmask);

static bool taken_over;
static struct sigaction programs_action;

static void pass_to_program(int number, siginfo_t *info, ucontext_t *context) {
    struct sigaction action = programs_action;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
    if ((unsigned)action.sa_flags & SA_RESETHAND) programs_action.sa_handler = SIG_DFL;

    sigset_t mask = action.sa_mask;
    for (int other = 1; other < NSIG; other++)
        if (other == number || sigismember(&context->uc_sigmask, other) == 1) sigaddset(&mask, other);
    REAL(pthread_sigmask)(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    if (timers_sent(info))
        sampler_handle(info, context);
    else
        pass_to_program(number, info, context);
}

/* Other signals wait for the handler, so that none can longjmp out of it. */
static void install(int stack_flag, struct sigaction *old) {
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | stack_flag};
    sigfillset(&ours.sa_mask);
    taken_over = !REAL(sigaction)(SAMPLE_SIGNAL, &ours, old);
}

void signal_take_over(void) {
    install(0, &programs_action);
}

static void swap_programs_action(const struct sigaction *action, struct sigaction *old) {
    struct sigaction replaced = programs_action;
    if (action) {
        programs_action = *action;
        install(action->sa_flags & SA_ONSTACK, NULL);
    }
    if (old) *old = replaced;
}

/* A child of vfork has actions of its own, but its parent's memory. */
static bool is_shared(int number) {
    return number == SAMPLE_SIGNAL && taken_over &&
           (!this_thread || !this_thread->lent || thread_take_back(this_thread));
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!is_shared(number)) return REAL(sigaction)(number, action, old);
    swap_programs_action(action, old);
    return 0;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    if (!is_shared(number) || handler == SIG_ERR) return REAL(signal)(number, handler);
    struct sigaction old;
    swap_programs_action(&(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &old);
    return old.sa_handler;
}

/* The signal stays unblocked, unless the program has a handler for it and so may depend on blocking it. */
static const sigset_t *sparing_samples(int how, const sigset_t *set, sigset_t *copy) {
    bool handled = programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN;
    if (!set || how == SIG_UNBLOCK || !taken_over || handled) return set;
    *copy = *set;
    sigdelset(copy, SAMPLE_SIGNAL);
    return copy;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t copy;
    return REAL(sigprocmask)(how, sparing_samples(how, set, &copy), old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t copy;
    return REAL(pthread_sigmask)(how, sparing_samples(how, set, &copy), old);
}
