#include "engine/base/tool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char log_name[] = "log";

/* Links stay as they are, since a compiler may go by the name that it was called by. */
static bool is_program(wrp_bytes folder, const char *name, wrp_path *path) {
    wrp_path here = {""};
    struct stat about;
    const char *start = folder.size ? folder.data : name;
    if (*start != '/' && !getcwd(here.text, sizeof here.text)) return false;
    if (wrp_path_format(path, NULL, "%s%s%.*s%s%s", here.text, *here.text ? "/" : "", (int)folder.size,
                        (const char *)folder.data, folder.size ? "/" : "", name) != WRP_OK ||
        stat(path->text, &about) != 0)
        return false;
    errno = EACCES;
    return S_ISREG(about.st_mode) && access(path->text, X_OK) == 0;
}

static bool find(const char *name, wrp_path *path) {
    if (strchr(name, '/')) return is_program((wrp_bytes){"", 0}, name, path);
    const char *folders = secure_getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        wrp_bytes folder = {at, strcspn(at, ":")};
        if (is_program(folder, name, path)) return true;
        at += folder.size;
        if (!*at) break;
    }
    errno = ENOENT;
    return false;
}

static wrp_status refuse_to_run(const wrp_tool_job *job, wrp_error *err) {
    return WRP_FAIL(err, WRP_UNAVAILABLE, "cannot run '%s' %s: %m; %s", job->argv[0], job->purpose, job->remedy);
}

wrp_status wrp_tool_find(const wrp_tool_job *job, wrp_path *path, wrp_error *err) {
    return find(job->argv[0], path) ? WRP_OK : refuse_to_run(job, err);
}

static wrp_status put_input(const char *folder, wrp_named_bytes input, wrp_error *err) {
    wrp_path path;
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, input.name));
    FILE *stream = fopen(path.text, "wxe");
    if (!stream) return wrp_fail_errno(err, "create", path.text);
    bool written = fwrite(input.contents.data, 1, input.contents.size, stream) == input.contents.size;
    return fclose(stream) == 0 && written ? WRP_OK : wrp_fail_errno(err, "write", path.text);
}

static wrp_status spawn(const wrp_tool_job *job, const char *folder, int *exit_status, wrp_error *err) {
    wrp_path program;
    WRP_TRY(wrp_tool_find(job, &program, err));
    char *argv[32] = {program.text};
    for (size_t i = 1; job->argv[i]; i++) argv[i] = (char *)job->argv[i];
    posix_spawn_file_actions_t actions;
    pid_t child;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) return WRP_FAIL_NO_MEMORY(err, "running the compiler");
    failure = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_name, O_WRONLY | O_CREAT, 0600);
    if (!failure) failure = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!failure) failure = posix_spawnp(&child, program.text, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure) return refuse_to_run(job, err);
    /* A host that reaps children itself leaves us no status. The tool then speaks through its product. */
    *exit_status = 0;
    while (waitpid(child, exit_status, 0) < 0 && errno == EINTR) continue;
    return WRP_OK;
}

static wrp_status run_in(const char *folder, const wrp_tool_job *job, wrp_arena *arena, wrp_tool_result *result,
                         wrp_error *err) {
    wrp_path path;
    int exit_status;
    for (size_t i = 0; i < job->input_count; i++) WRP_TRY(put_input(folder, job->inputs[i], err));
    WRP_TRY(spawn(job, folder, &exit_status, err));
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, job->product));
    if (exit_status == 0 && access(path.text, F_OK) == 0) return wrp_read_file(path.text, arena, &result->product, err);
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, log_name));
    return wrp_read_file(path.text, arena, &result->log, err);
}

static void remove_with_files(const char *folder) {
    DIR *files = opendir(folder);
    for (const struct dirent *file; files && (file = readdir(files));) unlinkat(dirfd(files), file->d_name, 0);
    if (files) closedir(files);
    rmdir(folder);
}

wrp_status wrp_tool_run(const wrp_tool_job *job, wrp_arena *arena, wrp_tool_result *result, wrp_error *err) {
    *result = (wrp_tool_result){0};
    wrp_path folder;
    const char *temporary = secure_getenv("TMPDIR");
    WRP_TRY(wrp_path_format(&folder, err, "%s/wrp-tool-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp"));
    if (!mkdtemp(folder.text)) return wrp_fail_errno(err, "create the folder", folder.text);
    wrp_status status = run_in(folder.text, job, arena, result, err);
    remove_with_files(folder.text);
    return status;
}
