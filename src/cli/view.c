#include "cli/command.h"
#include "query/open.h"
#include "query/profiles.h"
#include "view/browser.h"
#include "view/server.h"

static struct tml_error *read_port(const struct tml_args *args, uint16_t *ret)
{
	const char *text = tml_args_get(args, TML_FLAG_PORT);
	uint64_t port = 0;
	struct tml_error *err = NULL;
	if (text && strcmp(text, "0") != 0)
		err = tml_read_count(args, TML_FLAG_PORT, UINT16_MAX, &port);
	*ret = (uint16_t)port;
	return err ? tml_error_suffix(err, "; 0 picks a free one") : NULL;
}

static void open_browser(struct tml_console *console, const char *url)
{
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_browser_open(url);
	if (!err)
		return;
	err = tml_error_suffix(err, "; open the URL yourself, or name a browser in $BROWSER");
	tml_console_note(console, tml_error_message(err));
}

/** Leaves @p ret alone if none is named. */
static struct tml_error *open_baseline(struct tml_session *session, struct tml_source **ret)
{
	if (!tml_source_has_samples(session->source))
		return tml_args_forbid(session->args, TML_FLAG_BASELINE, "a trace with no samples");
	size_t count = session->args->values[TML_FLAG_BASELINE].count;
	if (!count)
		return NULL;
	struct tml_options options = session->options;
	options.energy_logs = (struct tml_strings){ 0 }; // they are of the other run's time
	TML_TRY(tml_source_open(&session->args->values[TML_FLAG_BASELINE].data[count - 1], 1,
				&options, ret));
	return tml_source_load_stacks(*ret);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)count;
	struct tml_console *console = session->console;
	uint16_t port;
	TML_TRY(read_port(session->args, &port));
	TML_TRY(tml_session_open(session, operands[0]));
	TML_AUTO(tml_source_drop) struct tml_source *baseline = NULL;
	TML_TRY(open_baseline(session, &baseline));

	const atomic_bool *is_interrupted = tml_console_catch_interrupts();
	TML_AUTO(tml_server_drop) struct tml_server *server = NULL;
	TML_TRY(tml_server_open(session->source, baseline, &console->warnings, port, &server));
	tml_buf_printf(&console->out.buf, "%s\n", tml_server_url(server));
	TML_TRY(tml_console_flush(console));
	if (!tml_args_get(session->args, TML_FLAG_NO_OPEN))
		open_browser(console, tml_server_url(server));
	if (console->is_terminal)
		tml_console_note(console, "the viewer runs until you press Ctrl-C");
	tml_server_run(server, is_interrupted);
	return NULL;
}

static const struct tml_example examples[] = {
	{ "my-trace", "a timeline and every table, in your browser" },
	{ "my-trace --no-open --port 8000", "only print the URL, as for a tunnel with ssh -L" },
	{ "new.pb.gz --baseline old.pb.gz", "a flame graph of what changed" },
	{ 0 },
};

const struct tml_command tml_view_command = {
	.name = "view",
	.operands = "PATH",
	.min_operands = 1,
	.max_operands = 1,
	.flag_groups = TML_FLAGS_VIEW | TML_FLAGS_INPUT | TML_FLAGS_PROFILE_INPUT,
	.summary = "explore it in a browser",
	.details = "Serves the viewer to this machine alone, prints its URL and opens that in a "
		   "browser. It runs until Ctrl-C. Whoever has the URL can read the input.",
	.examples = examples,
	.run = run,
};
