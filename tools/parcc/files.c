/* Files as a compiler treats them. */
#define _GNU_SOURCE
#include "files.h"

#include "complain.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_is_standard(const char *path)
{
    return g_str_equal(path, "-");
}

/* A stream that the caller may close, even for "-". */
static FILE *open_stream(const char *path, const char *mode, int standard)
{
    if (!file_is_standard(path))
        return fopen(path, mode);
    int copy = dup(standard);
    return copy < 0 ? NULL : fdopen(copy, mode);
}

const char *file_read(Arena *arena, const char *path, size_t *size)
{
    FILE *file = open_stream(path, "rb", STDIN_FILENO);
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BUFSIZ];
    while (file && !feof(file) && !ferror(file))
        g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, file));
    bool ok = (file && !ferror(file)) || fail("cannot read '%s': %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    *size = text->len;
    return ok ? arena_copy(arena, text->str, text->len + 1) : NULL;
}

json_t *file_read_json(Arena *arena, const char *path)
{
    size_t size = 0;
    const char *text = file_read(arena, path, &size);
    json_error_t error;
    json_t *json = text ? json_loadb(text, size, 0, &error) : NULL;
    if (text && !json)
        fail("%s:%d:%d: not JSON: %s", path, error.line, error.column, error.text);
    return json;
}

static bool write_in_place(const char *path, const char *text, size_t size)
{
    FILE *file = open_stream(path, "wb", STDOUT_FILENO);
    bool ok = file && fwrite(text, 1, size, file) == size;
    if (file)
        ok &= fclose(file) == 0;
    return ok || fail("cannot write '%s': %s", path, g_strerror(errno));
}

bool file_write(const char *path, const char *text, size_t size)
{
    struct stat status;
    if (file_is_standard(path) || g_regex_match_simple("^/dev/(std|fd/)", path, G_REGEX_RAW, 0) ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return write_in_place(path, text, size);
    g_autofree char *target = realpath(path, NULL);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(target ? target : path, text, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error) ||
           fail("cannot write '%s': %s", path, error->message);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat left;
    struct stat right;
    return stat(file_is_standard(a) ? "/dev/stdin" : a, &left) == 0 && stat(b, &right) == 0 &&
           S_ISREG(left.st_mode) && left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

const char *file_resolve(Arena *arena, const char *folder, const char *path)
{
    g_autofree char *joined =
        g_build_filename(folder && !g_path_is_absolute(path) ? folder : "", path, NULL);
    return arena_printf(arena, "%s", joined);
}

const char *file_with_suffix(Arena *arena, const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return arena_printf(arena, "%.*s%s", (int)stem, path, suffix);
}

const char *scratch_new(Arena *arena)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("parcc-XXXXXX", &error);
    if (!folder)
        fail("%s", error->message);
    return folder ? arena_printf(arena, "%s", folder) : NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void scratch_remove(const char *folder)
{
    nftw(folder, remove_entry, FOPEN_MAX, FTW_DEPTH | FTW_PHYS);
}
