#include "read/v8/recording.h"

#include <inttypes.h>

enum {
	NS_PER_US_EXPONENT = 3,
	NS_PER_US = 1000,
};

/** Nearly all times are small differences in whole microseconds. */
static int64_t read_time_ns(struct tml_json_stream *json)
{
	if (tml_json_is(json, TML_JSON_INTEGER) && json->value->integer.bits <= UINT32_MAX)
		return (int64_t)json->value->integer.bits * NS_PER_US;
	return tml_json_scaled(json, NS_PER_US_EXPONENT);
}

static void read_list(struct tml_v8_recording *recording, struct tml_json_stream *json,
		      enum tml_v8_list list)
{
	struct tml_spool *spool = &recording->lists[list];
	if (recording->part.counts[list])
		tml_json_reject(json, "given only once");
	recording->part.offset = json->value->offset;
	tml_json_each(json, TML_JSON_ARRAY) {
		int64_t item = list == TML_V8_TIMES ? read_time_ns(json) : tml_json_int(json);
		if (json->error)
			return;
		tml_spool_put_number(spool, tml_zigzag(item));
		tml_spool_put_number(spool, json->value->offset - recording->last_offsets[list]);
		recording->last_offsets[list] = json->value->offset;
		recording->part.counts[list]++;
	}
}

/** Of a profile that gives its times in both forms, the first counts. */
static void read_times(struct tml_v8_recording *recording, struct tml_json_stream *json)
{
	bool are_timestamps = tml_json_key_is(json, "timestamps");
	if (!recording->last_offsets[TML_V8_TIMES])
		recording->has_timestamps = are_timestamps;
	if (recording->has_timestamps == are_timestamps)
		read_list(recording, json, TML_V8_TIMES);
}

void tml_v8_read_member(struct tml_v8_recording *recording, struct tml_json_stream *json,
			struct tml_stacks *stacks)
{
	if (tml_json_is(json, TML_JSON_NULL))
		return;
	if (tml_json_key_is(json, "nodes")) {
		recording->has_tree = true;
		tml_v8_read_nodes(&recording->tree, json, stacks);
	} else if (tml_json_key_is(json, "head")) {
		recording->has_tree = recording->is_nested = true;
		tml_v8_read_head(&recording->tree, json, stacks);
	} else if (tml_json_key_is(json, "samples")) {
		read_list(recording, json, TML_V8_SAMPLES);
	} else if (tml_json_key_is(json, "timeDeltas") || tml_json_key_is(json, "timestamps")) {
		read_times(recording, json);
	} else if (tml_json_key_is(json, "lines")) {
		read_list(recording, json, TML_V8_LINES);
	} else if (tml_json_key_is(json, "startTime")) {
		recording->start = tml_json_number(json);
		recording->start_offset = json->value->offset;
	} else if (tml_json_key_is(json, "endTime")) {
		recording->end = tml_json_number(json);
		recording->end_offset = json->value->offset;
	}
}

static struct tml_error *check_lengths(const struct tml_v8_recording *recording,
				       const struct tml_json_job *job)
{
	const struct tml_v8_part *part = &recording->part;
	uint64_t samples = part->counts[TML_V8_SAMPLES], times = part->counts[TML_V8_TIMES];
	uint64_t lines = part->counts[TML_V8_LINES];
	// A last timestamp may mark the end.
	if (times != samples && !(recording->has_timestamps && times == samples + 1) &&
	    !tml_v8_goes_by_hits(recording))
		TML_TRY(tml_json_damage(
			job, part->offset,
			"'samples' has a length of %" PRIu64 ", but '%s' of %" PRIu64, samples,
			recording->has_timestamps ? "timestamps" : "timeDeltas", times));
	if (lines && lines != samples)
		TML_TRY(tml_json_damage(job, part->offset,
					"'samples' has a length of %" PRIu64
					", but 'lines' of %" PRIu64,
					samples, lines));
	return NULL;
}

struct tml_error *tml_v8_end_part(struct tml_v8_recording *recording,
				  const struct tml_json_job *job)
{
	TML_TRY(check_lengths(recording, job));
	if (!tml_vec_push(&recording->parts, recording->part))
		return tml_error_nomem();
	recording->part = (struct tml_v8_part){ 0 };
	return NULL;
}

void tml_v8_recording_deinit(struct tml_v8_recording *recording)
{
	tml_v8_tree_deinit(&recording->tree);
	for (size_t i = 0; i < TML_V8_LIST_COUNT; i++)
		tml_spool_deinit(&recording->lists[i]);
	tml_vec_deinit(&recording->parts);
	*recording = (struct tml_v8_recording){ 0 };
}
