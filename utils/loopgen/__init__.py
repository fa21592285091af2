"""A generator of loop programs that are free of undefined behaviour.

A seed makes one case: a kernel, its data, and a hash of all that it computed. Many cases go into
one program, since compiling and launching cost more than running.
"""
