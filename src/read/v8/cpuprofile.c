// A `.cpuprofile`: the Profile type of the DevTools protocol, or the nested form that came before.
#include "codec/json_job.h"
#include "read/v8/reader.h"
#include "read/v8/recording.h"

enum {
	MAX_WRAPPERS = 2
};

/** The protocol's reply to Profiler.stop, `{"result": {"profile": ...}}`, is often saved whole. */
static bool is_wrapper(const struct tml_json_stream *json)
{
	return json->value->depth <= MAX_WRAPPERS && tml_json_is(json, TML_JSON_OBJECT) &&
	       (tml_json_key_is(json, "profile") || tml_json_key_is(json, "result"));
}

/** Whether the array or object on which @p json stands starts with the node of a CPU profile. */
static bool sniff_node(struct tml_json_stream *json)
{
	bool is_flat = tml_json_is(json, TML_JSON_ARRAY);
	if ((is_flat && !tml_json_step(json)) || !tml_json_is(json, TML_JSON_OBJECT))
		return false;
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_key_is(json, is_flat ? "callFrame" : "functionName"))
			return true;
	}
	return false;
}

static bool sniff_members(struct tml_json_stream *json)
{
	tml_json_each(json, TML_JSON_OBJECT) {
		bool is_tree = tml_json_key_is(json, "nodes") || tml_json_key_is(json, "head");
		if (tml_json_key_is(json, "timeDeltas") ||
		    (is_tree ? sniff_node(json) : is_wrapper(json) && sniff_members(json)))
			return true;
	}
	return false;
}

static enum tml_match judge(struct tml_json_stream *json, struct tml_text head)
{
	if (!tml_json_is(json, TML_JSON_OBJECT))
		return TML_MATCH_NO;
	if (sniff_members(json))
		return TML_MATCH_SURE;
	// Any other object gets a message that says what it is; but '{' may start a folded stack.
	const char *rest = strchr(head.data, '{') + 1;
	return strchr("\"}", rest[strspn(rest, " \t\r\n")]) ? TML_MATCH_MAYBE : TML_MATCH_NO;
}

static enum tml_match sniff(struct tml_text head)
{
	return tml_json_sniff(head, UINT32_MAX, judge);
}

/** Fails the stream if its member belongs to another kind of file. */
static void refuse_strangers(struct tml_json_stream *json)
{
	static const struct {
		const char *key, *verdict;
	} strangers[] = {
		{ "snapshot", "a V8 heap snapshot, which has no CPU samples" TML_V8_HOW_TO_RECORD },
		{ "timeInfo", "a log of energy; give a profile, and add this with --energy" },
		{ "pausedRanges",
		  "a Firefox profile, which is not read; convert it in speedscope" },
		{ "mappings", "a source map, not a profile" TML_V8_HOW_TO_RECORD },
	};
	for (size_t i = 0; i < TML_COUNT(strangers); i++) {
		if (tml_json_key_is(json, strangers[i].key))
			tml_json_stop(json,
				      tml_error_new(TML_ERROR_FORMAT, "%s: this is %s",
						    json->content->path, strangers[i].verdict));
	}
}

static void read_members(struct tml_v8_recording *recording, struct tml_json_stream *json,
			 struct tml_stacks *stacks)
{
	tml_json_each(json, TML_JSON_OBJECT) {
		if (!recording->has_tree)
			refuse_strangers(json);
		if (is_wrapper(json))
			read_members(recording, json, stacks);
		else
			tml_v8_read_member(recording, json, stacks);
	}
}

static struct tml_error *read_cpuprofile(const struct tml_content *content,
					 const struct tml_options *options,
					 struct tml_profile *profile)
{
	const struct tml_json_job job = { content, options, profile };
	TML_AUTO(tml_v8_recording_deinit) struct tml_v8_recording recording = { 0 };
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { content, &options->monitor,
					.max_depth = TML_V8_MAX_JSON_DEPTH };
	tml_json_start(&json);
	read_members(&recording, &json, &profile->stacks);
	struct tml_error *err = tml_json_finish(&json);
	if (!recording.has_tree && !recording.part.offset)
		return err ? err
			   : tml_error_new(
				     TML_ERROR_FORMAT,
				     "%s: this is JSON, but no profile: it has no 'nodes', "
				     "'head', 'traceEvents' or 'profiles'" TML_V8_HOW_TO_RECORD,
				     content->path);
	recording.tree.is_cut = err;
	TML_TRY(tml_profile_damage(profile, options, err));
	TML_TRY(tml_v8_end_part(&recording, &job));
	return tml_v8_deliver(&recording, &job, 0);
}

const struct tml_profile_format tml_cpuprofile_format = { "cpuprofile", sniff,
							  .read = read_cpuprofile };
