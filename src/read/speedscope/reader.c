#include "read/speedscope/reader.h"

#include "codec/json_job.h"
#include "read/speedscope/file.h"

/** Whether the object on which @p json stands has one of the lists that make up a file. */
static bool has_list(struct tml_json_stream *json)
{
	if (!tml_json_is(json, TML_JSON_OBJECT))
		return false;
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_key_is(json, "frames") || tml_json_key_is(json, "samples") ||
		    tml_json_key_is(json, "events"))
			return true;
	}
	return false;
}

static bool is_telling(struct tml_json_stream *json)
{
	if (tml_json_key_is(json, "$schema") && tml_json_is(json, TML_JSON_STRING))
		return memmem(json->value->text.data, json->value->text.size, "speedscope",
			      strlen("speedscope"));
	if (tml_json_key_is(json, "shared"))
		return has_list(json);
	return tml_json_key_is(json, "profiles") && tml_json_is(json, TML_JSON_ARRAY) &&
	       tml_json_step(json) && has_list(json);
}

static enum tml_match judge(struct tml_json_stream *json, struct tml_text head)
{
	(void)head;
	tml_json_each(json, TML_JSON_OBJECT) {
		if (is_telling(json))
			return TML_MATCH_SURE;
	}
	return TML_MATCH_NO;
}

static enum tml_match sniff(struct tml_text head)
{
	return tml_json_sniff(head, 0, judge);
}

static void file_deinit(struct tml_speedscope_file *file)
{
	tml_vec_deinit(&file->frames);
	tml_vec_deinit(&file->profiles);
	tml_stacks_deinit(&file->paths);
	tml_vec_deinit(&file->path_offsets);
	for (size_t i = 0; i < TML_SPEEDSCOPE_LIST_COUNT; i++)
		tml_spool_deinit(&file->lists[i]);
}

static struct tml_error *read_file(const struct tml_content *content,
				   const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(file_deinit)
	struct tml_speedscope_file file = { .job = { content, options, profile } };
	TML_TRY(tml_speedscope_parse(&file));
	return tml_speedscope_deliver(&file);
}

const struct tml_profile_format tml_speedscope_format = { "speedscope", sniff, .read = read_file };
