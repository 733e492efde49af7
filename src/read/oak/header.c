// What a report says of itself: its version, its project and how it was made.
#include "read/oak/report.h"

struct tml_error *tml_oak_check_version(const struct tml_oak_reader *reader, size_t offset,
					struct tml_text text, enum tml_oak_layout *ret)
{
	*ret = tml_oak_layout_of(text);
	if (*ret == TML_OAK_INVALID)
		return tml_oak_damaged(reader, offset, "the report has no valid version");
	if (*ret != TML_OAK_UNKNOWN)
		return NULL;
	return tml_error_at(TML_ERROR_FORMAT, reader->document.path, offset,
			    "the report's version, %.*s, is unknown; make it with an Oaklean "
			    "from " TML_OAK_KNOWN_VERSIONS,
			    (int)TML_MIN(text.size, 40), text.data);
}

/** Appends the object that starts at @p json, which is known to be valid, less its white space. */
static void put_compact(struct tml_buf *buf, const char *json)
{
	size_t depth = 0;
	bool in_string = false;
	do {
		char c = *json++;
		if (in_string || (unsigned char)c > ' ')
			tml_buf_putc(buf, c);
		if (c == '\\')
			tml_buf_putc(buf, *json++);
		else if (c == '"')
			in_string = !in_string;
		else if (!in_string)
			depth = depth + (c == '{') - (c == '}');
	} while (depth);
}

static uint32_t add_buf(struct tml_ledger *ledger, const struct tml_buf *buf)
{
	ledger->failed |= buf->failed;
	return tml_ledger_add_name(ledger, tml_buf_text(buf));
}

static uint32_t add_string(struct tml_ledger *ledger, const struct tml_json *object,
			   const char *key)
{
	const struct tml_json *value = tml_json_get(object, key);
	return value && value->kind == TML_JSON_STRING ? tml_ledger_add_name(ledger, value->text)
						       : 0;
}

/** The oldest reports do not name their language, without which Oaklean loads none today. */
static uint32_t add_details(struct tml_oak_reader *reader, const struct tml_json *details)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	bool has_members = details && details->kind == TML_JSON_OBJECT && details->count;
	put_compact(&text, has_members ? reader->document.text.data + details->offset : "{}");
	if (!tml_json_get(details, "languageInformation") && !text.failed) {
		text.size--;
		tml_buf_puts(&text, has_members ? "," : "");
		tml_buf_puts(&text, "\"languageInformation\":{\"name\":\"node\","
				    "\"version\":\"" TML_OAK_NO_VERSION "\"}}");
	}
	return add_buf(&reader->profile->ledger, &text);
}

/** @p root leads from the report's folder. */
static uint32_t add_root(struct tml_oak_reader *reader, struct tml_text root)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 };
	const char *slash = strrchr(reader->document.path, '/');
	if (slash && root.size && root.data[0] != '/')
		tml_buf_put(&path, reader->document.path,
			    (size_t)(slash + 1 - reader->document.path));
	tml_buf_put(&path, root.data, root.size);
	return add_buf(&reader->profile->ledger, &path);
}

static void compare(const struct tml_oak_reader *reader, const char *what, uint32_t own,
		    uint32_t first)
{
	const struct tml_ledger *ledger = &reader->profile->ledger;
	if (own != first)
		tml_warn(
			&reader->options->monitor,
			"%s: its %s is %.60s, but that of the first report is %.60s; a function of "
			"one may have another name in the other",
			reader->document.path, what,
			own ? tml_ledger_name(ledger, own).data : "unknown",
			first ? tml_ledger_name(ledger, first).data : "unknown");
}

static struct tml_error *read_our_members(struct tml_oak_reader *reader,
					  const struct tml_json *project)
{
	reader->has_our_energy = tml_json_get(project, TML_OAK_ENERGY_BY);
	for (size_t slot = TML_SLOT_CPU_ENERGY; slot < TML_SLOT_COUNT; slot++) {
		const struct tml_json *value =
			tml_json_get(project, tml_oak_unattributed_keys[slot]);
		int places = tml_oak_field_places(tml_oak_slot_field(slot));
		__int128 picojoules = 0;
		if (!value || (tml_json_fixed(value, places, &picojoules) && picojoules >= 0))
			reader->unattributed.self[slot] = picojoules;
		else
			TML_TRY(tml_oak_skip(reader, tml_oak_damaged(reader, value->offset,
								     "its %s is no possible energy",
								     value->key)));
	}
	return NULL;
}

struct tml_error *tml_oak_add_header(struct tml_oak_reader *reader,
				     const struct tml_oak_header *header)
{
	struct tml_ledger *ledger = &reader->profile->ledger;
	const struct tml_json *sensor =
		tml_json_get(tml_json_get(header->details, "runTimeOptions"), "sensorInterface");
	reader->had_sensor = sensor && sensor->kind == TML_JSON_OBJECT;
	uint32_t version = tml_ledger_add_name(ledger, header->version);
	uint32_t commit = add_string(ledger, header->details, "commitHash");
	uint32_t project_id = add_string(ledger, header->project, "projectID");
	ledger->is_merged = header->is_merged || reader->profile->run_count;
	if (reader->profile->run_count) {
		compare(reader, "version", version, ledger->report_version);
		compare(reader, "project", project_id, ledger->project_id);
		compare(reader, "commit", commit, ledger->commit);
	} else {
		ledger->report_version = version;
		ledger->commit = commit;
		ledger->execution_details = add_details(reader, header->details);
		ledger->project_id = project_id;
		ledger->root = add_root(reader, header->root);
	}
	return ledger->failed ? tml_error_nomem() : read_our_members(reader, header->project);
}
