/* Files, paths and temporary folders. Every function that fails has told the user why. */
#ifndef PARCC_FILES_H
#define PARCC_FILES_H

#include "Support/arena.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* "-" stands for standard input or output. */
bool file_is_standard(const char *path);

/* The text has a null byte after its `size` bytes. Returns NULL on failure. */
const char *file_read(Arena *arena, const char *path, size_t *size);

json_t *file_read_json(Arena *arena, const char *path);

/* Replaces a regular file atomically or not at all. Writes through links, and into devices. */
bool file_write(const char *path, const char *text, size_t size);

/* Whether the paths lead to one regular file. */
bool file_is_same(const char *a, const char *b);

/* `path` as seen from `folder`, which may be NULL for the working folder. */
const char *file_resolve(Arena *arena, const char *folder, const char *path);

/* "dir/a.c" with ".d" is "dir/a.d". */
const char *file_with_suffix(Arena *arena, const char *path, const char *suffix);

/* A new temporary folder, or NULL, having said why. */
const char *scratch_new(Arena *arena);
void scratch_remove(const char *folder);

#endif
