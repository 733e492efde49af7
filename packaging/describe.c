/** Prints the program's commands, flags and tables as JSON, for interface.py. Not installed. */
#include <stdio.h>
#include <tracemill/tracemill.h>

#include "cli/command.h"
#include "cli/help.h"
#include "cli/platform.h"
#include "export/export.h"
#include "query/registry.h"
#include "write/json.h"

static void put_names(struct tml_buf *json, const char *key, const char *const *names)
{
	tml_json_open_array(json, key);
	for (; names && *names; names++)
		tml_json_put_string(json, NULL, *names);
	tml_json_close_array(json);
}

static void put_passages(struct tml_buf *json, const char *key, const struct tml_passage *passage)
{
	tml_json_open_array(json, key);
	for (; passage->text; passage++) {
		tml_json_open_object(json, NULL);
		tml_json_put_uint(json, "groups", passage->groups);
		tml_json_put_string(json, "text", passage->text);
		tml_json_close_object(json);
	}
	tml_json_close_array(json);
}

static void put_command(struct tml_buf *json, const struct tml_command *command)
{
	tml_json_open_object(json, NULL);
	tml_json_put_string(json, "name", command->name);
	tml_json_put_string(json, "operands", command->operands);
	tml_json_put_uint(json, "groups", command->flag_groups);
	tml_json_put_bool(json, "has_target", command->flag_groups & TML_FLAGS_TARGET);
	tml_json_put_string(json, "summary", command->summary);
	tml_json_put_string(json, "details", command->details);
	tml_json_open_object(json, "examples");
	for (const struct tml_example *example = command->examples; example->words; example++)
		tml_json_put_string(json, example->words, example->doc);
	tml_json_close_object(json);
	tml_json_close_object(json);
}

static void put_flag(struct tml_buf *json, const struct tml_flag *flag)
{
	tml_json_open_object(json, NULL);
	tml_json_put_string(json, "name", flag->name);
	tml_json_put_string(json, "alias", flag->alias);
	tml_json_put_string(json, "value", flag->value);
	tml_json_put_uint(json, "groups", flag->group);
	tml_json_put_bool(json, "repeats", flag->repeats);
	tml_json_put_string(json, "doc", flag->doc);
	tml_json_put_string(json, "target_doc", flag->target_doc);
	tml_json_close_object(json);
}

static void put_table(struct tml_buf *json, const struct tml_table *table)
{
	tml_json_open_object(json, NULL);
	tml_json_put_string(json, "name", table->name);
	tml_json_put_string(json, "doc", table->doc);
	put_names(json, "groupings", table->groupings);
	tml_json_open_object(json, "columns");
	for (size_t i = 0; i < table->column_count; i++)
		tml_json_put_string(json, table->columns[i].name, table->columns[i].doc);
	tml_json_close_object(json);
	tml_json_close_object(json);
}

static void put_choices(struct tml_buf *json)
{
	put_names(json, "formats", tml_format_names);
	put_names(json, "dialects", tml_dialect_names);
	tml_json_open_array(json, "exporters");
	for (const struct tml_exporter *const *exporter = tml_exporters; *exporter; exporter++)
		tml_json_put_string(json, NULL, (*exporter)->name);
	tml_json_close_array(json);
	tml_json_open_array(json, "actions");
	for (size_t i = 0; tml_pmu_action_name(i); i++)
		tml_json_put_string(json, NULL, tml_pmu_action_name(i));
	tml_json_close_array(json);
}

static void put_program(struct tml_buf *json)
{
	tml_json_open_object(json, NULL);
	tml_json_put_string(json, "version", tml_version());
	tml_json_put_string(json, "summary", tml_help_summary);
	tml_json_put_uint(json, "shared_groups", TML_FLAGS_SHARED);
	tml_json_put_uint(json, "own_groups", TML_FLAGS_PROGRAM);
	put_passages(json, "sections", tml_help_sections);
	put_passages(json, "notes", tml_help_notes);
	tml_json_open_array(json, "commands");
	for (const struct tml_command *const *command = tml_commands; *command; command++)
		put_command(json, *command);
	tml_json_close_array(json);
	tml_json_open_array(json, "flags");
	for (size_t i = 0; i < TML_FLAG_COUNT; i++)
		put_flag(json, &tml_flags[i]);
	tml_json_close_array(json);
	tml_json_open_array(json, "tables");
	for (const struct tml_table *const *table = tml_tables; *table; table++)
		put_table(json, *table);
	tml_json_close_array(json);
	put_choices(json);
	tml_json_close_object(json);
}

int main(void)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
	put_program(&json);
	const char *text = tml_buf_string(&json);
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_buf_check(&json);
	return err || puts(text) == EOF || fflush(stdout) == EOF;
}
