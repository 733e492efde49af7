#include "export/export.h"
#include "base/draft.h"
#include "cli/command.h"
#include "cli/paths.h"
#include "query/profiles.h"

static struct tml_error *protect_inputs(const struct tml_session *session, const char *operand,
					const char *output)
{
	static const enum tml_flag_id path_flags[] = { TML_FLAG_WITH, TML_FLAG_ENERGY, TML_FLAG_TOC,
						       TML_FLAG_KALLSYMS, TML_FLAG_METADATA };
	struct stat status;
	if (stat(output, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	bool is_input =
		tml_is_same_file(strcmp(operand, "-") == 0 ? "/dev/stdin" : operand, &status);
	for (size_t i = 0; i < TML_COUNT(path_flags); i++) {
		tml_vec_each(path, &session->args->values[path_flags[i]])
			is_input |= tml_is_same_file(*path, &status);
	}
	const struct tml_input *input = session->source->input;
	for (size_t i = 0; i < input->file_count; i++)
		is_input |= tml_is_same_file(input->files[i].path, &status);
	if (!is_input)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "%s is among the inputs; give -o another path",
			     output);
}

static struct tml_error *check_flags(const struct tml_args *args,
				     const struct tml_exporter *exporter)
{
	if (!exporter->write)
		return tml_args_forbid(args, TML_FLAG_OAK_VERSION, exporter->name);
	TML_TRY(tml_args_forbid(args, TML_FLAG_NAME, exporter->name));
	return tml_args_forbid(args, TML_FLAG_WHERE, exporter->name);
}

static struct tml_error *write_stream(struct tml_session *session,
				      const struct tml_exporter *exporter, struct tml_output *out)
{
	if (exporter->write) {
		TML_TRY(tml_source_load_samples(session->source));
		return tml_export(exporter, session->source, &session->query.request, out);
	}
	struct tml_request request;
	TML_TRY(tml_session_event_request(session, &request));
	TML_TRY(exporter->write_trace(session->source, &request, out));
	return tml_output_flush(out);
}

static struct tml_error *write_file(struct tml_session *session,
				    const struct tml_exporter *exporter, const char *path)
{
	TML_AUTO(tml_draft_close) struct tml_draft draft = TML_NO_DRAFT;
	TML_TRY(tml_draft_open(&draft, path));
	TML_AUTO(tml_output_deinit) struct tml_output out = { .fd = draft.fd, .name = path };
	TML_TRY(write_stream(session, exporter, &out));
	return tml_draft_publish(&draft);
}

static struct tml_error *write_folder(struct tml_session *session,
				      const struct tml_exporter *exporter, const char *path)
{
	struct tml_request request;
	TML_TRY(tml_session_event_request(session, &request));
	TML_AUTO(tml_folder_draft_close) struct tml_folder_draft draft = { 0 };
	TML_TRY(tml_folder_draft_open(&draft, path));
	TML_TRY(exporter->write_folder(session->source, &request, draft.temporary));
	return tml_folder_draft_publish(&draft);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)count;
	const char *format = tml_args_get(session->args, TML_FLAG_TO);
	const char *output = tml_args_get(session->args, TML_FLAG_OUTPUT);
	if (!format)
		return tml_error_new(
			TML_ERROR_USAGE,
			"--to FORMAT is missing; 'tracemill help export' lists the formats");
	const struct tml_exporter *exporter;
	TML_TRY(tml_exporter_find(format, &exporter));
	TML_TRY(check_flags(session->args, exporter));
	bool is_to_file = !tml_is_standard_output(output);
	if (!is_to_file && exporter->write_folder)
		return tml_error_new(TML_ERROR_USAGE, "%s is written as a folder; add -o FOLDER",
				     exporter->name);
	if (!is_to_file && session->console->is_terminal)
		return tml_error_new(TML_ERROR_USAGE,
				     "an export is not for a terminal; add -o FILE");
	TML_TRY(tml_session_open(session, operands[0]));
	if (output && strcmp(output, "-") != 0)
		TML_TRY(protect_inputs(session, operands[0], output));
	if (exporter->write_folder)
		return write_folder(session, exporter, output);
	if (is_to_file)
		return write_file(session, exporter, output);
	return write_stream(session, exporter, &session->console->out);
}

static const struct tml_example examples[] = {
	{ "perf.data --to svg -o flames.svg", "a flame graph, to open in a browser" },
	{ "app.cpuprofile --to oak --project . --energy app.mcollection -o app.oak",
	  "time and energy by function, for Oaklean's tools" },
	{ 0 },
};

const struct tml_command tml_export_command = {
	.name = "export",
	.operands = "PATH",
	.min_operands = 1,
	.max_operands = 1,
	.flag_groups = TML_FLAGS_SELECTION | TML_FLAGS_INPUT | TML_FLAGS_EXPORT | TML_FLAGS_PROFILE,
	.summary = "a flame graph, or a file for another tool",
	.details =
		"Writes a profile in the format of --to: svg, a flame graph; folded, a line for "
		"each stack; pprof; or oak or oak-json, an Oaklean report. The file appears whole "
		"or not at all.",
	.examples = examples,
	.run = run,
};
