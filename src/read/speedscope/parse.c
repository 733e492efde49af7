#include <inttypes.h>
#include <stdio.h>

#include "read/speedscope/file.h"

/** The end of the schema's URL. Writers differ in what comes before. */
#define SCHEMA "speedscope.app/file-format-schema.json"

enum {
	SCALE_EXPONENT = 12, // of TML_SAMPLES_SCALE
	MAX_QUOTED_SIZE = 100,
};

static const struct tml_speedscope_unit units[] = {
	{ "nanoseconds", 0, { "time", .unit = TML_UNIT_NS } },
	{ "microseconds", 3, { "time", .unit = TML_UNIT_NS } },
	{ "milliseconds", 6, { "time", .unit = TML_UNIT_NS } },
	{ "seconds", 9, { "time", .unit = TML_UNIT_NS } },
	{ "bytes", SCALE_EXPONENT, { "bytes", "bytes", .scale = TML_SAMPLES_SCALE } },
	{ "none", SCALE_EXPONENT, { "samples", TML_UNIT_COUNT, .scale = TML_SAMPLES_SCALE } },
};

struct parser {
	struct tml_speedscope_file *file;
	struct tml_json_stream json;
	struct tml_speedscope_profile profile; // the one that is being read
	uint32_t open_path;		       // of its events
	struct tml_map open_counts; // by frame index: one more than its count on that path
	bool is_refused;	    // the stream's error has been through tml_profile_damage()
};

static void parser_deinit(struct parser *parser)
{
	tml_json_stream_deinit(&parser->json);
	tml_map_deinit(&parser->open_counts);
}

/** Fails the stream, since its string is a @p thing that a later version may have brought. */
static void refuse(struct tml_json_stream *json, const char *thing, const char *known)
{
	struct tml_text text = tml_json_string(json);
	tml_json_fail(json, TML_ERROR_FORMAT, "the %s '%.*s' is unknown; export it with %s", thing,
		      (int)TML_MIN(text.size, MAX_QUOTED_SIZE), text.data, known);
}

static uint32_t read_position(struct tml_json_stream *json)
{
	int64_t position = tml_json_int(json);
	return position > 0 && position <= UINT32_MAX ? (uint32_t)position : 0;
}

static void read_frame(struct tml_speedscope_file *file, struct tml_json_stream *json)
{
	struct tml_stacks *stacks = &file->job.profile->stacks;
	struct tml_function function = { 0 };
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_is(json, TML_JSON_NULL))
			continue;
		if (tml_json_key_is(json, "name"))
			function.name = tml_stacks_add_name(stacks, tml_json_string(json));
		else if (tml_json_key_is(json, "file"))
			function.file = tml_stacks_add_name(stacks, tml_json_string(json));
		else if (tml_json_key_is(json, "line"))
			function.line = read_position(json);
		else if (tml_json_key_is(json, "col"))
			function.column = read_position(json);
	}
	if (!function.name)
		function.name = tml_stacks_add_name(stacks, tml_text_of("(anonymous)"));
	struct tml_frame frame = { .function = tml_stacks_add_function(stacks, function) };
	if (!json->error && !tml_vec_push(&file->frames, tml_stacks_add_frame(stacks, frame)))
		tml_json_stop(json, tml_error_nomem());
}

static void read_shared(struct tml_speedscope_file *file, struct tml_json_stream *json)
{
	tml_json_each(json, TML_JSON_OBJECT) {
		if (!tml_json_key_is(json, "frames"))
			continue;
		if (file->frames.count)
			tml_json_reject(json, "given only once");
		tml_json_each(json, TML_JSON_ARRAY)
			read_frame(file, json);
	}
}

/** An index that cannot be a frame's becomes UINT32_MAX, which is not. */
static uint32_t read_index(struct tml_json_stream *json)
{
	uint64_t index = (uint64_t)tml_json_int(json);
	return (uint32_t)TML_MIN(index, UINT32_MAX);
}

static uint32_t extend(struct parser *parser, uint32_t path, uint32_t index)
{
	struct tml_speedscope_file *file = parser->file;
	path = tml_stacks_push(&file->paths, path, index);
	if (!path || (path > file->path_offsets.count &&
		      !tml_vec_push(&file->path_offsets, parser->json.value->offset)))
		tml_json_stop(&parser->json, tml_error_nomem());
	return path;
}

static void put_value(struct tml_spool *spool, struct tml_number value, uint64_t offset)
{
	tml_spool_put_number(spool, (uint64_t)value.digits);
	tml_spool_put_number(spool, tml_zigzag((int64_t)(value.digits >> 64)));
	tml_spool_put_number(spool, tml_zigzag(value.exponent));
	tml_spool_put_number(spool, offset);
}

static void read_sample(struct parser *parser)
{
	struct tml_json_stream *json = &parser->json;
	uint32_t path = 0;
	tml_json_each(json, TML_JSON_ARRAY) {
		uint32_t index = read_index(json);
		if (!json->error)
			path = extend(parser, path, index);
	}
	if (json->error)
		return;
	tml_spool_put_number(&parser->file->lists[TML_SPEEDSCOPE_SAMPLES], path);
	parser->profile.counts[TML_SPEEDSCOPE_SAMPLES]++;
}

static void read_weight(struct parser *parser)
{
	struct tml_number weight = tml_json_number(&parser->json);
	if (parser->json.error)
		return;
	put_value(&parser->file->lists[TML_SPEEDSCOPE_WEIGHTS], weight, parser->json.value->offset);
	parser->profile.counts[TML_SPEEDSCOPE_WEIGHTS]++;
}

/** Ends the reading if @p err, from tml_json_damage(), is not NULL. */
static void heed(struct parser *parser, struct tml_error *err)
{
	parser->is_refused |= err && !parser->json.error;
	tml_json_stop(&parser->json, err);
}

static void open_frame(struct parser *parser, uint32_t index)
{
	parser->open_path = extend(parser, parser->open_path, index);
	if (!tml_map_add(&parser->open_counts, index,
			 tml_map_get(&parser->open_counts, index) ? 1 : 2))
		tml_json_stop(&parser->json, tml_error_nomem());
}

/** Salvage closes any frames above it too, and ignores the closing of one that is not open. */
static void close_frame(struct parser *parser, uint32_t index, uint64_t offset)
{
	const struct tml_stacks *paths = &parser->file->paths;
	if (tml_map_get(&parser->open_counts, index) < 2) {
		heed(parser, tml_json_damage(&parser->file->job, offset,
					     "frame %" PRIu32 " closes, but is not open", index));
		return;
	}
	struct tml_stack top = tml_stacks_node(paths, parser->open_path);
	if (top.frame != index)
		heed(parser, tml_json_damage(&parser->file->job, offset,
					     "frame %" PRIu32 " closes before frame %" PRIu32
					     ", which it called",
					     index, top.frame));
	do {
		top = tml_stacks_node(paths, parser->open_path);
		tml_map_probe(&parser->open_counts, top.frame)->value--;
		parser->open_path = top.caller;
	} while (top.frame != index);
}

static void read_event(struct parser *parser)
{
	struct tml_json_stream *json = &parser->json;
	uint64_t offset = json->value->offset;
	struct tml_number at = { 0 };
	uint32_t index = 0;
	bool opens = false, has_type = false, has_at = false, has_frame = false;
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_key_is(json, "type")) {
			has_type = true;
			opens = tml_json_string_is(json, "O");
			if (!opens && !tml_json_string_is(json, "C"))
				refuse(json, "type of event", "'O' and 'C' alone");
		} else if (tml_json_key_is(json, "at")) {
			has_at = true;
			at = tml_json_number(json);
		} else if (tml_json_key_is(json, "frame")) {
			has_frame = true;
			index = read_index(json);
		}
	}
	if (json->error)
		return;
	if (!has_type || !has_at || !has_frame) {
		heed(parser, tml_json_damage(&parser->file->job, offset, "an event has no '%s'",
					     !has_type ? "type"
					     : !has_at ? "at"
						       : "frame"));
		return;
	}
	struct tml_spool *events = &parser->file->lists[TML_SPEEDSCOPE_EVENTS];
	tml_spool_put_number(events, parser->open_path);
	put_value(events, at, offset);
	parser->profile.counts[TML_SPEEDSCOPE_EVENTS]++;
	if (opens)
		open_frame(parser, index);
	else
		close_frame(parser, index, offset);
}

static const struct tml_speedscope_unit *read_unit(struct tml_json_stream *json)
{
	for (size_t i = 0; i < TML_COUNT(units); i++) {
		if (tml_json_string_is(json, units[i].name))
			return &units[i];
	}
	refuse(json, "unit", "nanoseconds, microseconds, milliseconds, seconds, bytes or none");
	return NULL;
}

/** Earlier versions of dotnet-trace put it in quotes. */
static struct tml_number read_start(struct tml_json_stream *json)
{
	if (!tml_json_is(json, TML_JSON_STRING))
		return tml_json_number(json);
	struct tml_text quoted = json->value->text;
	char text[MAX_QUOTED_SIZE + 1];
	snprintf(text, sizeof(text), "%.*s", (int)TML_MIN(quoted.size, MAX_QUOTED_SIZE),
		 quoted.data);
	struct tml_number start = { 0 };
	if (strlen(text) == quoted.size && tml_number_parse(text, &start) && !start.has_unit)
		return start;
	tml_json_reject(json, "a number");
	return (struct tml_number){ 0 };
}

static void read_each(struct parser *parser, void (*read_item)(struct parser *))
{
	tml_json_each(&parser->json, TML_JSON_ARRAY)
		read_item(parser);
}

static void read_profile(struct parser *parser)
{
	struct tml_json_stream *json = &parser->json;
	struct tml_speedscope_profile *profile = &parser->profile;
	*profile = (struct tml_speedscope_profile){ .offset = json->value->offset };
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_is(json, TML_JSON_NULL))
			continue;
		if (tml_json_key_is(json, "type") && !tml_json_string_is(json, "sampled") &&
		    !tml_json_string_is(json, "evented"))
			refuse(json, "type of profile", "the type 'sampled' or 'evented'");
		else if (tml_json_key_is(json, "name"))
			profile->name = tml_stacks_add_name(&parser->file->job.profile->stacks,
							    tml_json_string(json));
		else if (tml_json_key_is(json, "unit"))
			profile->unit = read_unit(json);
		else if (tml_json_key_is(json, "startValue"))
			profile->start = read_start(json);
		else if (tml_json_key_is(json, "samples"))
			read_each(parser, read_sample);
		else if (tml_json_key_is(json, "weights"))
			read_each(parser, read_weight);
		else if (tml_json_key_is(json, "events"))
			read_each(parser, read_event);
	}
	if (parser->open_path && !json->error)
		heed(parser,
		     tml_json_damage(
			     &parser->file->job, json->value->offset,
			     "the profile ends while frame %" PRIu32 " is open",
			     tml_stacks_node(&parser->file->paths, parser->open_path).frame));
	parser->open_path = 0;
	tml_map_deinit(&parser->open_counts);
	if (!tml_vec_push(&parser->file->profiles, *profile))
		tml_json_stop(json, tml_error_nomem());
}

struct tml_error *tml_speedscope_parse(struct tml_speedscope_file *file)
{
	TML_AUTO(parser_deinit)
	struct parser parser = { file, .json = { file->job.content,
						 .monitor = &file->job.options->monitor } };
	struct tml_json_stream *json = &parser.json;
	tml_json_start(json);
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_key_is(json, "$schema") &&
		    !tml_text_ends_with(tml_json_string(json), SCHEMA))
			refuse(json, "version of the schema", "the schema " SCHEMA);
		else if (tml_json_key_is(json, "shared"))
			read_shared(file, json);
		else if (tml_json_key_is(json, "profiles"))
			read_each(&parser, read_profile);
		else if (tml_json_key_is(json, "activeProfileIndex") &&
			 !tml_json_is(json, TML_JSON_NULL))
			file->active_profile = tml_json_int(json);
	}
	struct tml_error *err = tml_json_finish(json);
	if (parser.is_refused)
		return err;
	if (!file->profiles.count)
		return err ? err
			   : tml_error_new(TML_ERROR_FORMAT,
					   "%s: this is a speedscope file with no profile in it; "
					   "record for longer",
					   file->job.content->path);
	return tml_profile_damage(file->job.profile, file->job.options, err);
}
