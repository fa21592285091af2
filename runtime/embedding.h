/* The runtime's files compile one by one, and also pasted together after a user's program. So they
 * keep to these rules, which test/Driver/embedding checks:
 *
 * - They build under any -std. Extensions go by their reserved names (__inline__, __aligned__).
 * - Static names are unique across the runtime. Others start with parcc_ and are PARCC_SHARED.
 * - Each linked file brings a copy, so constructors and destructors only call shared functions,
 *   which do their work once.
 * - The program may already have included any libc header with extensions off, which cannot be
 *   undone. Whatever ISO C90 lacks is therefore declared by the runtime, or taken from the kernel.
 */
#ifndef PARCC_EMBEDDING_H
#define PARCC_EMBEDDING_H

/* Marks a definition of which the linker keeps one. */
#define PARCC_SHARED __attribute__((__weak__))

/* Gives `function` the name of one of libc's. With hidden `scope`, it catches the program's calls
 * and not those of shared libraries. The line is left out of a program that defines `name`. */
#define PARCC_INTERPOSE(name, function, scope)                                                     \
    extern __typeof__(function) parcc_wrap_##name __asm__(#name)                                   \
        __attribute__((__weak__, __alias__(#function), __visibility__(scope)))

#endif
