// From the spooled lists to samples, now that frames and units are known.
#include <inttypes.h>

#include "read/speedscope/file.h"

struct player {
	const struct tml_speedscope_file *file;
	struct tml_number_reader lists[TML_SPEEDSCOPE_LIST_COUNT];
	uint32_t *stacks; // by path

	// Of the current profile. If it has no unit, it has no measure and yields nothing.
	const struct tml_speedscope_unit *unit;
	uint32_t measure, thread;
};

/** A weight, or the moment of an event, as an amount of the measure. */
struct value {
	__int128 amount;
	uint64_t offset;
	bool is_good;
};

static void player_deinit(struct player *player)
{
	for (size_t i = 0; i < TML_SPEEDSCOPE_LIST_COUNT; i++)
		tml_spool_reader_deinit(&player->lists[i].blocks);
	free(player->stacks);
}

static struct tml_error *add_stacks(struct player *player)
{
	const struct tml_speedscope_file *file = player->file;
	struct tml_stacks *stacks = &file->job.profile->stacks;
	player->stacks = calloc(file->paths.nodes.count + 1, sizeof(*player->stacks));
	if (!player->stacks)
		return tml_error_nomem();
	for (uint32_t path = 1; path <= file->paths.nodes.count; path++) {
		struct tml_stack step = tml_stacks_node(&file->paths, path);
		uint32_t caller = player->stacks[step.caller];
		if (step.frame < file->frames.count) {
			player->stacks[path] =
				tml_stacks_push(stacks, caller, file->frames.data[step.frame]);
			continue;
		}
		TML_TRY(tml_json_damage(&file->job, file->path_offsets.data[path - 1],
					"this is the index of no frame, as there are %zu",
					file->frames.count));
		player->stacks[path] = tml_json_unknown_stack(&file->job, caller);
	}
	return NULL;
}

static struct tml_error *take_stack(struct player *player, enum tml_speedscope_list list,
				    uint32_t *ret)
{
	uint64_t path;
	TML_TRY(tml_spool_take_numbers(&player->lists[list], 1, &path));
	*ret = player->stacks[path];
	return NULL;
}

static bool to_amount(const struct tml_speedscope_unit *unit, struct tml_number number,
		      __int128 *ret)
{
	__int128 limit = (__int128)TML_MAX_TOTAL * TML_MAX(unit->measure.scale, 1);
	return tml_number_round(number, unit->exponent, ret) && -limit < *ret && *ret < limit;
}

static struct tml_error *take_value(struct player *player, enum tml_speedscope_list list,
				    struct value *ret)
{
	TML_TRY(tml_check_cancel(&player->file->job.options->monitor));
	uint64_t parts[TML_SPEEDSCOPE_VALUE_SIZE];
	TML_TRY(tml_spool_take_numbers(&player->lists[list], TML_COUNT(parts), parts));
	struct tml_number number = { parts[0] + tml_unzigzag(parts[1]) * ((__int128)1 << 64),
				     .exponent = (int)tml_unzigzag(parts[2]) };
	*ret = (struct value){ .offset = parts[3] };
	if (!player->unit)
		return NULL;
	ret->is_good = to_amount(player->unit, number, &ret->amount);
	return ret->is_good ? NULL
			    : tml_json_damage(&player->file->job, ret->offset,
					      "this number is out of range");
}

static void add_sample(const struct player *player, uint32_t stack, __int128 start, __int128 weight)
{
	struct tml_sample sample = TML_BLANK_SAMPLE;
	if (strcmp(player->unit->measure.unit, TML_UNIT_NS) == 0 && start >= TML_MIN_TIME &&
	    start + weight <= TML_MAX_TIME) {
		sample.time_ns = (int64_t)start;
		sample.after_ns = (uint64_t)weight;
	}
	sample.stack = stack;
	sample.thread = player->thread;
	sample.amounts = &(struct tml_amount){ player->measure, weight };
	sample.amount_count = 1;
	tml_profile_add_sample(player->file->job.profile, &sample);
}

/** Samples lie end to end from the profile's start. */
static struct tml_error *play_samples(struct player *player,
				      const struct tml_speedscope_profile *profile)
{
	const struct tml_speedscope_file *file = player->file;
	uint64_t samples = profile->counts[TML_SPEEDSCOPE_SAMPLES];
	uint64_t weights = profile->counts[TML_SPEEDSCOPE_WEIGHTS];
	if (samples != weights)
		TML_TRY(tml_json_damage(&file->job, profile->offset,
					"'samples' has a length of %" PRIu64
					", but 'weights' of %" PRIu64,
					samples, weights));
	__int128 clock = 0;
	if (player->unit && !to_amount(player->unit, profile->start, &clock))
		clock = INT64_MAX; // no sample has a time
	for (uint64_t i = 0; i < TML_MAX(samples, weights); i++) {
		uint32_t stack = 0;
		struct value weight = { 0 };
		if (i < samples)
			TML_TRY(take_stack(player, TML_SPEEDSCOPE_SAMPLES, &stack));
		if (i < weights)
			TML_TRY(take_value(player, TML_SPEEDSCOPE_WEIGHTS, &weight));
		if (!player->unit)
			continue;
		if (weight.is_good && weight.amount < 0)
			TML_TRY(tml_json_damage(&file->job, weight.offset, "a weight is negative"));
		if (!weight.is_good || weight.amount < 0)
			weight = (struct value){ 0 };
		if (!weight.is_good || i >= samples)
			stack = tml_json_unknown_stack(&file->job, 0);
		add_sample(player, stack, clock, weight.amount);
		clock = TML_MIN(clock + weight.amount, INT64_MAX);
	}
	return NULL;
}

/** Each stretch between two events is a sample, unless it is empty or no frame is open. */
static struct tml_error *play_events(struct player *player, uint64_t count)
{
	struct value last = { 0 };
	for (uint64_t i = 0; i < count; i++) {
		uint32_t stack;
		struct value at;
		TML_TRY(take_stack(player, TML_SPEEDSCOPE_EVENTS, &stack));
		TML_TRY(take_value(player, TML_SPEEDSCOPE_EVENTS, &at));
		if (!at.is_good)
			continue;
		if (last.is_good && at.amount < last.amount) {
			TML_TRY(tml_json_damage(&player->file->job, at.offset,
						"an event is earlier than the one before it"));
			continue;
		}
		if (last.is_good && stack && at.amount > last.amount)
			add_sample(player, stack, last.amount, at.amount - last.amount);
		last = at;
	}
	return NULL;
}

static struct tml_error *play(struct player *player, const struct tml_speedscope_profile *profile)
{
	const struct tml_speedscope_file *file = player->file;
	struct tml_profile *result = file->job.profile;
	player->unit = profile->unit;
	if (!profile->unit) {
		TML_TRY(tml_json_damage(&file->job, profile->offset, "a profile has no 'unit'"));
	} else {
		TML_TRY(tml_profile_add_measure(result, file->job.content->path,
						profile->unit->measure, &player->measure));
		player->thread =
			tml_profile_add_thread(result, TML_NO_ID, TML_NO_ID,
					       tml_stacks_name(&result->stacks, profile->name));
		if (!result->run_count && profile - file->profiles.data == file->active_profile)
			result->default_measure = player->measure;
	}
	TML_TRY(play_samples(player, profile));
	return play_events(player, profile->counts[TML_SPEEDSCOPE_EVENTS]);
}

struct tml_error *tml_speedscope_deliver(struct tml_speedscope_file *file)
{
	TML_AUTO(player_deinit) struct player player = { .file = file };
	for (size_t i = 0; i < TML_SPEEDSCOPE_LIST_COUNT; i++) {
		TML_TRY(tml_spool_check(&file->lists[i]));
		player.lists[i].blocks.spool = &file->lists[i];
	}
	TML_TRY(add_stacks(&player));
	tml_vec_each(profile, &file->profiles)
		TML_TRY(play(&player, profile));
	return NULL;
}
