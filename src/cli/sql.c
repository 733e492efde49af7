#include <sys/stat.h>
#include <unistd.h>

#include "base/content.h"
#include "cli/command.h"
#include "cli/script.h"

enum {
	MAX_SCRIPT_MIB = 16
};

static struct tml_error *read_file(const char *path, const char *name,
				   const struct tml_monitor *monitor, struct tml_buf *ret)
{
	const uint64_t most = (uint64_t)MAX_SCRIPT_MIB << 20;
	struct stat status;
	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return tml_error_new(TML_ERROR_FORMAT, "%s: it is a folder; name a file of SQL",
				     name);
	TML_AUTO(tml_input_drop) struct tml_input *input = NULL;
	TML_TRY(tml_input_open(&path, 1, monitor, &input));
	if (input->file_count != 1)
		return tml_error_new(TML_ERROR_FORMAT, "%s: it is an archive; unpack it", name);
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	TML_TRY(tml_content_open(input->files, most + 1, monitor, &content));
	if (content.size > most)
		return tml_error_new(TML_ERROR_FORMAT, "%s: it exceeds the limit of %d MiB", name,
				     MAX_SCRIPT_MIB);
	return tml_content_append(&content, 0, SIZE_MAX, ret);
}

static struct tml_error *load(const char *path, const char *name, const struct tml_monitor *monitor,
			      struct tml_buf *ret)
{
	TML_TRY(read_file(path, name, monitor, ret));
	size_t size = strlen(tml_buf_string(ret));
	TML_TRY(tml_buf_check(ret));
	if (size < ret->size)
		return tml_error_at(TML_ERROR_FORMAT, name, size,
				    "it has a NUL, so it is no SQL; save the query as UTF-8 text");
	// To SQLite a lone CR ends no line, so a comment would swallow what follows.
	for (size_t i = 0; i < size; i++) {
		if (ret->data[i] == '\r' && ret->data[i + 1] != '\n')
			ret->data[i] = '\n';
	}
	return NULL;
}

/** @param[out] ret The file to read, which may be "-"; NULL for @p query or for the prompt. */
static struct tml_error *choose_file(const struct tml_args *args, const char *path,
				     const char *query, const char **ret)
{
	*ret = tml_args_get(args, TML_FLAG_FILE);
	if (*ret && query)
		return tml_error_new(TML_ERROR_USAGE, "give either QUERY or --file, not both");
	if (query && strchr(path, ' ') && access(path, F_OK) != 0 && access(query, F_OK) == 0)
		return tml_error_new(TML_ERROR_USAGE,
				     "PATH comes first; write 'tracemill sql %s QUERY'", query);
	if (query && access(query, F_OK) == 0)
		return tml_error_new(
			TML_ERROR_USAGE,
			"'%s' is a file; to run the query in it, write --file before it", query);
	if (query ? strcmp(query, "-") == 0 : !*ret && !isatty(STDIN_FILENO))
		*ret = "-";
	if (*ret && strcmp(*ret, "-") == 0 && strcmp(path, "-") == 0)
		return tml_error_new(TML_ERROR_USAGE, "standard input cannot be both the input and "
						      "the query; give QUERY or --file");
	return NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	const char *text = count > 1 ? operands[1] : NULL, *name = "query", *file;
	TML_TRY(choose_file(session->args, operands[0], text, &file));
	TML_AUTO(tml_buf_deinit) struct tml_buf loaded = { 0 };
	if (file) {
		name = strcmp(file, "-") == 0 ? TML_STDIN_NAME : file;
		TML_TRY(load(file, name, &session->options.monitor, &loaded));
		text = tml_buf_string(&loaded);
	}
	if (text && tml_sql_is_empty(text))
		return tml_error_new(TML_ERROR_QUERY,
				     "%s: it has no statement; try 'SELECT * FROM info'", name);
	TML_TRY(tml_session_open(session, operands[0]));
	TML_AUTO(tml_sql_drop) struct tml_sql *sql = NULL;
	TML_TRY(tml_sql_open(session->source, &session->query.request, &sql));
	return text ? tml_run_script(session, sql, name, text) : tml_run_prompt(session, sql);
}

static const struct tml_example examples[] = {
	{ "my-trace 'select next_comm, count(*) from sched_switch group by 1'",
	  "a question of your own" },
	{ "my-trace 'select * from syscall_log order by duration_ns desc limit 5'",
	  "the slowest calls" },
	{ "my-trace 'select * from event_counts_by_cpu' --end +1s --format csv",
	  "the flags narrow every table" },
	{ 0 },
};

const struct tml_command tml_sql_command = {
	.name = "sql",
	.operands = "PATH [QUERY]",
	.min_operands = 1,
	.max_operands = 2,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_SQL | TML_FLAGS_REPORT | TML_FLAGS_PROFILE,
	.summary = "a query over all tables, or a prompt",
	.details = "Runs SQLite's SQL on the tables that 'tracemill tables' lists, and on one for "
		   "each kind of event, with its fields as columns. In a name, - and : become _. "
		   "There are also percentile(X, P), median(X), histogram(X), time_at('+1s'), "
		   "state_at(PATH, TIME) and overlap_ns(START, END, START, END). Without QUERY or "
		   "--file it reads standard input, with a prompt if that is a terminal.",
	.examples = examples,
	.run = run,
};
