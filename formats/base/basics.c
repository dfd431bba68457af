#include "formats/base/basics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

_Thread_local jmp_buf *out_of_memory;

static void *or_exit(void *memory) {
    if (memory) return memory;
    if (out_of_memory) longjmp(*out_of_memory, 1);
    fputs("cork: out of memory; free some and try again\n", stderr);
    exit(1);
}

void *must_alloc(size_t size) {
    return or_exit(calloc(1, size ? size : 1));
}

void *must_resize(void *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return or_exit(NULL);
    return or_exit(realloc(memory, bytes ? bytes : 1));
}

char *must_copy(const char *text) {
    return or_exit(strdup(text));
}

char *must_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = must_alloc(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
