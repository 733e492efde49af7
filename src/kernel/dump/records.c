#include "kernel/dump/records.h"

#include <assert.h>

static_assert(sizeof(struct tml_text) == 2 * sizeof(union tml_value), "a text is two values");

static const struct tml_type number = { TML_TYPE_SINT, 64, .base = 10 };
static const struct tml_type text = { .kind = TML_TYPE_TEXT };

// clang-format off
#define NUMBER(name) { #name, &number },
#define TEXT(name) { #name, &text },
#define MEMBERS(list) ((const struct tml_member[]){ list(NUMBER, TEXT) })
#define FIELDS(list) \
	{ TML_TYPE_STRUCT, .members = MEMBERS(list), .member_count = TML_COUNT(MEMBERS(list)) }
#define NO_FIELDS { .kind = TML_TYPE_STRUCT }

const struct tml_record_class tml_record_classes[TML_RECORD_KIND_COUNT] = {
	[TML_RECORD_START] = { "lttng_statedump_start", NO_FIELDS },
	[TML_RECORD_MACHINE] = { "tracemill_state_machine", FIELDS(TML_MACHINE_RECORD) },
	[TML_RECORD_THREAD] = { "tracemill_state_thread", FIELDS(TML_THREAD_RECORD) },
	[TML_RECORD_CPU] = { "tracemill_state_cpu", FIELDS(TML_CPU_RECORD) },
	[TML_RECORD_HANDLER] = { "tracemill_state_handler", FIELDS(TML_HANDLER_RECORD) },
	[TML_RECORD_FILES] = { "tracemill_state_files", FIELDS(TML_FILES_RECORD) },
	[TML_RECORD_TABLE] = { "tracemill_state_file_table", FIELDS(TML_TABLE_RECORD) },
	[TML_RECORD_OBJECT] = { "tracemill_state_call", FIELDS(TML_OBJECT_RECORD) },
	[TML_RECORD_CLUE] = { "tracemill_state_clue", FIELDS(TML_CLUE_RECORD) },
	[TML_RECORD_PACKET] = { "tracemill_state_packet", FIELDS(TML_PACKET_RECORD) },
	[TML_RECORD_PROCESS] = { "lttng_statedump_process_state", FIELDS(TML_PROCESS_RECORD) },
	[TML_RECORD_FILE] = { "lttng_statedump_file_descriptor", FIELDS(TML_FILE_RECORD) },
	[TML_RECORD_FREQUENCY] = { "power_cpu_frequency", FIELDS(TML_POWER_RECORD) },
	[TML_RECORD_IDLE_STATE] = { "power_cpu_idle", FIELDS(TML_POWER_RECORD) },
	[TML_RECORD_END] = { "lttng_statedump_end", NO_FIELDS },
	[TML_RECORD_CUT_END] = { "tracemill_cut_end", NO_FIELDS },
};
// clang-format on

static bool has_fields(const struct tml_type *payload, const struct tml_type *expected)
{
	if (!payload || payload->member_count != expected->member_count)
		return false;
	for (size_t i = 0; i < expected->member_count; i++) {
		if (strcmp(payload->members[i].name, expected->members[i].name) != 0 ||
		    payload->members[i].type->kind != expected->members[i].type->kind)
			return false;
	}
	return true;
}

enum tml_record_kind tml_record_kind_of(const struct tml_event_class *class)
{
	for (enum tml_record_kind kind = TML_RECORD_START; kind < TML_RECORD_KIND_COUNT; kind++) {
		if (strcmp(class->name, tml_record_classes[kind].name) == 0 &&
		    has_fields(class->scopes[TML_SCOPE_PAYLOAD], &tml_record_classes[kind].payload))
			return kind;
	}
	return TML_RECORD_NONE;
}
