#include "cli/runs.h"

#include <glob.h>
#include <sys/resource.h>

#include "cli/paths.h"

struct paths {
	TML_VEC(const char *) list;
};

/** A run that a side has, from @p from on, is not added again: it would seem free of noise. */
static struct tml_error *add_path(struct paths *paths, size_t from, const char *path,
				  struct tml_arena *arena)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	for (size_t i = from; exists && i < paths->list.count; i++) {
		if (tml_is_same_file(paths->list.data[i], &status))
			return NULL;
	}
	const char *copy = tml_arena_strdup(arena, path);
	return copy && tml_vec_push(&paths->list, copy) ? NULL : tml_error_nomem();
}

static struct tml_error *add_matches(struct paths *paths, size_t from, const char *pattern,
				     struct tml_arena *arena)
{
	TML_AUTO(globfree) glob_t found = { 0 };
	int status = access(pattern, F_OK) == 0 ? GLOB_NOMATCH : glob(pattern, 0, NULL, &found);
	if (status == GLOB_NOSPACE)
		return tml_error_nomem();
	if (status != 0)
		return add_path(paths, from, pattern, arena);
	for (char **match = found.gl_pathv; *match; match++)
		TML_TRY(add_path(paths, from, *match, arena));
	return NULL;
}

static struct tml_error *add_side(struct paths *paths, const char *operand,
				  const struct tml_args *args, enum tml_flag_id flag,
				  struct tml_arena *arena)
{
	size_t from = paths->list.count;
	if (operand)
		TML_TRY(add_matches(paths, from, operand, arena));
	tml_vec_each(pattern, &args->values[flag])
		TML_TRY(add_matches(paths, from, *pattern, arena));
	if (paths->list.count > from)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE,
			     "%s is missing; write 'tracemill diff [TABLE] OLD NEW'",
			     flag == TML_FLAG_OLD ? "OLD" : "NEW");
}

static void on_warning(void *context, const char *message)
{
	const struct tml_run_session *run = context;
	const char *rest = tml_after_prefix(message, run->path);
	if (rest && (*rest == ':' || *rest == '/' || tml_has_suffix(run->path, "/")))
		tml_warn(&run->console, "%s", message);
	else
		tml_warn(&run->console, "%s: %s", run->path, message);
}

static void on_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
	const struct tml_monitor *console = &((struct tml_run_session *)context)->console;
	console->progress(console->context, task, done, total);
}

static struct tml_error *open_run(struct tml_run_session *run, bool is_old)
{
	struct tml_session *session = &run->session;
	TML_TRY(tml_session_read_flags(session));
	run->console = session->options.monitor;
	session->options.monitor = (struct tml_monitor){ on_warning, on_progress, .context = run };
	const char *project = tml_args_get(session->args, TML_FLAG_OLD_PROJECT);
	if (is_old && project)
		session->options.project = project;
	struct tml_error *err = tml_session_open(session, run->path);
	// It opened, so what is wrong is a flag, whose message names no input.
	return err && session->source ? tml_error_prefix(err, "%s: ", run->path) : err;
}

/** Every run keeps files open, as if it were the only one. */
static void allow_more_files(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

struct tml_error *tml_run_list_open(struct tml_run_list *list, const struct tml_session *session,
				    const char *const *operands)
{
	const struct tml_args *args = session->args;
	TML_AUTO(tml_vec_deinit) struct paths paths = { 0 };
	TML_TRY(add_side(&paths, operands ? operands[0] : NULL, args, TML_FLAG_OLD, &list->arena));
	list->runs.old_count = paths.list.count;
	TML_TRY(add_side(&paths, operands ? operands[1] : NULL, args, TML_FLAG_NEW, &list->arena));

	struct tml_diff_run *runs = tml_arena_array(&list->arena, paths.list.count, sizeof(*runs));
	list->sessions = tml_arena_array(&list->arena, paths.list.count, sizeof(*list->sessions));
	if (!runs || !list->sessions)
		return tml_error_nomem();
	list->runs.list = runs;
	allow_more_files();
	for (size_t i = 0; i < paths.list.count; i++) {
		struct tml_run_session *run = &list->sessions[list->runs.count++];
		run->session = (struct tml_session){ .args = args, .console = session->console };
		run->path = paths.list.data[i];
		TML_TRY(open_run(run, i < list->runs.old_count));
		runs[i] = (struct tml_diff_run){ run->session.source, &run->session.query.request };
	}
	return NULL;
}

void tml_run_list_deinit(struct tml_run_list *list)
{
	for (size_t i = 0; i < list->runs.count; i++)
		tml_session_deinit(&list->sessions[i].session);
	tml_arena_deinit(&list->arena);
}
