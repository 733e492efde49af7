#include "cli/command.h"
#include "query/live.h"
#include "query/print_events.h"
#include "query/tables.h"

static struct tml_error *print_babeltrace(struct tml_session *session)
{
	TML_TRY(tml_table_check(&tml_events_table, session->source));
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_SORT, "--format babeltrace"));
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_COLUMNS, "--format babeltrace"));
	struct tml_request request;
	TML_TRY(tml_session_event_request(session, &request));
	return tml_print_babeltrace(session->source, &request, session->query.limit,
				    session->console->is_terminal, &session->console->out);
}

static struct tml_error *list_sessions(struct tml_session *session, const char *url)
{
	static const enum tml_flag_id of_events[] = { TML_FLAG_BEGIN,	 TML_FLAG_END,
						      TML_FLAG_DURATION, TML_FLAG_CPU,
						      TML_FLAG_PID,	 TML_FLAG_TID,
						      TML_FLAG_COMM,	 TML_FLAG_NAME };
	for (size_t i = 0; i < TML_COUNT(of_events); i++)
		TML_TRY(tml_args_forbid(session->args, of_events[i], "a list of sessions"));
	if (session->format == TML_FORMAT_BABELTRACE)
		session->format = TML_FORMAT_TEXT;
	struct tml_live_listing listing = { url, &session->options.monitor };
	session->query.request.subject = &listing;
	return tml_session_print(session, &tml_live_sessions_table);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)count;
	const char *path = operands[0];
	TML_TRY(tml_path_is_live(path) ? tml_session_follow(session, path)
				       : tml_session_open(session, path));
	if (!session->source)
		return list_sessions(session, path);
	if (session->format == TML_FORMAT_BABELTRACE)
		return print_babeltrace(session);
	return tml_session_print(session, &tml_events_table);
}

static const struct tml_example examples[] = {
	{ "my-trace --tid 1234 --begin +2s --duration 5ms",
	  "what a thread did, and what was done to it, in 5 ms" },
	{ "my-trace --name 'syscall_exit_*' --where 'ret<0'", "the system calls that failed" },
	{ "my-trace --format babeltrace", "the text of babeltrace2 --clock-seconds --no-delta" },
	{ 0 },
};

const struct tml_command tml_events_command = {
	.name = "events",
	.operands = "PATH",
	.min_operands = 1,
	.max_operands = 1,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_EVENTS,
	.summary = "the events, in time order",
	.details =
		"Prints the events in time order. A thread matches those that it emitted and "
		"those that name it. --where reads fields as well as columns. Besides the usual "
		"formats there is babeltrace. PATH may be net://RELAY/host/HOST/SESSION, to follow "
		"a running LTTng session, or only net://RELAY, to list those.",
	.examples = examples,
	.run = run,
};
