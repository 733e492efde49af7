// From a recording's lists to samples. Each lasts until the next, so it is added one step late.
#include <inttypes.h>

#include "read/v8/recording.h"

/** Times lie within this of zero, so that no sum of two overflows. */
#define MAX_TIME_NS (INT64_C(1) << 62)

enum {
	CANCEL_PERIOD = 1 << 16
};

struct list_reader {
	struct tml_number_reader numbers;
	int64_t item;
	uint64_t offset;
};

struct player {
	const struct tml_v8_recording *recording;
	const struct tml_json_job *job;
	struct list_reader lists[TML_V8_LIST_COUNT];
	struct tml_map line_frames; // by frame and line
	uint32_t measure, thread;
	bool has_origin; // or else only the distances between its times are known
	bool has_end;
	int64_t clock_ns, end_ns;
	int64_t held_ns;
	uint32_t held_stack; // of the sample that waits for its end, or 0
};

static void player_deinit(struct player *player)
{
	for (size_t i = 0; i < TML_V8_LIST_COUNT; i++)
		tml_spool_reader_deinit(&player->lists[i].numbers.blocks);
	tml_map_deinit(&player->line_frames);
}

static struct tml_error *advance(struct list_reader *list)
{
	uint64_t numbers[2];
	TML_TRY(tml_spool_take_numbers(&list->numbers, TML_COUNT(numbers), numbers));
	list->item = tml_unzigzag(numbers[0]);
	list->offset += numbers[1];
	return NULL;
}

/** Adds the sample that waits, which lasted until @p time_ns unless that is earlier. */
static void release(struct player *player, int64_t time_ns)
{
	if (!player->held_stack)
		return;
	struct tml_sample sample = TML_BLANK_SAMPLE;
	sample.time_ns = player->has_origin ? player->held_ns : TML_NO_TIME;
	sample.after_ns = time_ns > player->held_ns ? tml_elapsed(player->held_ns, time_ns) : 0;
	sample.stack = player->held_stack;
	sample.thread = player->thread;
	sample.amounts = &(struct tml_amount){ player->measure, sample.after_ns };
	sample.amount_count = 1;
	tml_profile_add_sample(player->job->profile, &sample);
}

static void hold(struct player *player, uint32_t stack)
{
	release(player, player->clock_ns);
	// A step back in time moves the clock, but never a sample: else the rest would drift.
	if (!player->held_stack || player->clock_ns > player->held_ns)
		player->held_ns = player->clock_ns;
	player->held_stack = stack;
}

/** @p stack, with its innermost function at @p line. */
static uint32_t at_line(struct player *player, uint32_t stack, uint32_t line)
{
	struct tml_stacks *stacks = &player->job->profile->stacks;
	struct tml_stack node = tml_stacks_node(stacks, stack);
	uint64_t key = (uint64_t)node.frame << 32 | line;
	uint32_t frame = (uint32_t)tml_map_get(&player->line_frames, key);
	if (!frame) {
		uint32_t function = tml_stacks_leaf(stacks, stack);
		uint32_t file = tml_stacks_function(stacks, function)->file;
		frame = tml_stacks_add_frame(stacks, (struct tml_frame){ function, file, line });
		stacks->failed |= frame && !tml_map_set(&player->line_frames, key, frame);
	}
	return tml_stacks_push(stacks, node.caller, frame);
}

/** The stack of the current sample, or 0. */
static struct tml_error *find_stack(struct player *player, bool has_lines, uint32_t *ret)
{
	const struct list_reader *samples = &player->lists[TML_V8_SAMPLES];
	const struct tml_v8_node *node = tml_v8_find(&player->recording->tree, samples->item);
	if (!node)
		return tml_json_damage(player->job, samples->offset,
				       "a sample is of node %" PRId64 ", but no node has that id",
				       samples->item);
	int64_t line = has_lines && node->function ? player->lists[TML_V8_LINES].item : 0;
	*ret = line > 0 && line <= UINT32_MAX ? at_line(player, node->stack, (uint32_t)line)
					      : node->stack;
	return NULL;
}

static struct tml_error *move_clock(struct player *player)
{
	const struct list_reader *times = &player->lists[TML_V8_TIMES];
	int64_t time_ns = times->item + (player->recording->has_timestamps ? 0 : player->clock_ns);
	if (time_ns >= MAX_TIME_NS || time_ns <= -MAX_TIME_NS)
		return tml_json_damage(player->job, times->offset,
				       "a sample's time is out of range");
	player->clock_ns = time_ns;
	return NULL;
}

static struct tml_error *play_part(struct player *player, const struct tml_v8_part *part)
{
	uint64_t samples = part->counts[TML_V8_SAMPLES], times = part->counts[TML_V8_TIMES];
	uint64_t lines = part->counts[TML_V8_LINES], timed = TML_MAX(samples, times);
	for (uint64_t i = 0; i < TML_MAX(timed, lines); i++) {
		if (i % CANCEL_PERIOD == 0)
			TML_TRY(tml_check_cancel(&player->job->options->monitor));
		for (size_t list = 0; list < TML_V8_LIST_COUNT; list++) {
			if (i < part->counts[list])
				TML_TRY(advance(&player->lists[list]));
		}
		if (i < times)
			TML_TRY(move_clock(player));
		if (player->recording->has_timestamps && i >= samples && i + 1 == times) {
			player->end_ns = player->clock_ns;
			player->has_end = true;
		} else if (i < timed) {
			uint32_t stack = 0;
			if (i < samples && i < times)
				TML_TRY(find_stack(player, lines == samples, &stack));
			hold(player, stack ? stack : tml_json_unknown_stack(player->job, 0));
		}
	}
	return NULL;
}

/** With no times, each node gets the part of the duration that its hits are of all hits. */
static void share_by_hits(const struct player *player)
{
	const struct tml_v8_tree *tree = &player->recording->tree;
	uint64_t all_hits = 0, hits = 0, given_ns = 0;
	tml_vec_each(node, &tree->nodes)
		all_hits += node->hits;
	if (!all_hits)
		return;
	tml_warn(&player->job->options->monitor,
		 "%s: it has no times of samples, so its duration is shared by the hit counts",
		 player->job->content->path);
	uint64_t duration_ns = player->has_end && player->end_ns > player->clock_ns
				       ? tml_elapsed(player->clock_ns, player->end_ns)
				       : 0;
	tml_vec_each(node, &tree->nodes) {
		if (!node->hits)
			continue;
		hits += node->hits;
		uint64_t due_ns = (uint64_t)((unsigned __int128)duration_ns * hits / all_hits);
		struct tml_sample sample = TML_BLANK_SAMPLE;
		sample.stack = node->stack;
		sample.thread = player->thread;
		sample.hits = node->hits;
		sample.amounts = &(struct tml_amount){ player->measure, due_ns - given_ns };
		sample.amount_count = 1;
		tml_profile_add_sample(player->job->profile, &sample);
		given_ns = due_ns;
	}
}

/** Converts the start or the end, which is absent if @p offset is 0. */
static struct tml_error *read_bound(const struct player *player, struct tml_number bound,
				    uint64_t offset, bool *ret_is_known, int64_t *ret_ns)
{
	__int128 ns;
	if (!offset)
		return NULL;
	if (!tml_number_round(bound, player->recording->is_nested ? 9 : 3, &ns) ||
	    ns >= MAX_TIME_NS || ns <= -MAX_TIME_NS)
		return tml_json_damage(player->job, offset, "this time is out of range");
	*ret_is_known = true;
	*ret_ns = (int64_t)ns;
	return NULL;
}

static struct tml_error *set_clock(struct player *player)
{
	const struct tml_v8_recording *recording = player->recording;
	// Beside timestamps, the bounds are too coarse to be of use.
	player->has_origin = recording->has_timestamps;
	if (recording->has_timestamps)
		return NULL;
	TML_TRY(read_bound(player, recording->start, recording->start_offset, &player->has_origin,
			   &player->clock_ns));
	if (!player->has_origin)
		return NULL;
	return read_bound(player, recording->end, recording->end_offset, &player->has_end,
			  &player->end_ns);
}

struct tml_error *tml_v8_deliver(struct tml_v8_recording *recording, const struct tml_json_job *job,
				 uint32_t thread)
{
	TML_AUTO(player_deinit) struct player player = { recording, job, .thread = thread };
	TML_TRY(tml_profile_add_measure(job->profile, job->content->path,
					(struct tml_measure){ .name = "time", .unit = TML_UNIT_NS },
					&player.measure));
	TML_TRY(tml_v8_link(&recording->tree, job));
	TML_TRY(set_clock(&player));
	for (size_t i = 0; i < TML_V8_LIST_COUNT; i++) {
		TML_TRY(tml_spool_check(&recording->lists[i]));
		player.lists[i].numbers.blocks.spool = &recording->lists[i];
	}
	if (tml_v8_goes_by_hits(recording)) {
		share_by_hits(&player);
		return NULL;
	}
	tml_vec_each(part, &recording->parts)
		TML_TRY(play_part(&player, part));
	release(&player, player.has_end ? player.end_ns : player.held_ns);
	return NULL;
}
