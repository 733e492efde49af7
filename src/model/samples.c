// How a profile's samples are spooled: each member as LEB128, and times as differences.
#include "base/bytes.h"
#include "model/profile.h"

enum {
	HEAD_FIELDS = 8,
	AMOUNT_FIELDS = 3,
};

static void count(struct tml_measure *measure, __int128 value)
{
	// A sum that is beyond its limit stops growing, and so cannot wrap.
	__int128 limit = (__int128)TML_MAX_TOTAL * measure->scale;
	if (value > limit || value < -limit || measure->magnitude > limit) {
		measure->magnitude = limit + 1;
		return;
	}
	measure->total += value;
	measure->magnitude += tml_magnitude(value);
	if (measure->scale > 1 && !measure->has_fractions)
		measure->has_fractions = value % measure->scale != 0;
}

static uint32_t stand_in(struct tml_stacks *stacks, const char *name)
{
	return tml_stacks_push(stacks, 0, tml_stacks_add_named_frame(stacks, tml_text_of(name)));
}

uint32_t tml_profile_add_unattributed(struct tml_profile *profile)
{
	return profile->unattributed_stack = stand_in(&profile->stacks, "[unattributed]");
}

void tml_profile_add_reading(struct tml_profile *profile, uint32_t index,
			     struct tml_reading reading)
{
	struct tml_measure *measure = &profile->measures.data[index];
	count(measure, reading.amount);
	if (tml_run_has_measure(&profile->open_run, index)) // though none of its samples has
		profile->open_run.measured.data[index] = false;
	tml_bounds_widen(&profile->logged, reading.range.begin_ns);
	tml_bounds_widen(&profile->logged, reading.range.end_ns);
	tml_profile_add_unattributed(profile);
	profile->stacks.failed |= !tml_vec_push(&measure->readings, reading);
}

void tml_profile_add_sample(struct tml_profile *profile, const struct tml_sample *sample)
{
	struct tml_buf *buf = &profile->samples.tail;
	size_t fields = HEAD_FIELDS + AMOUNT_FIELDS * sample->amount_count;
	uint8_t *out = (uint8_t *)tml_buf_reserve(buf, fields * TML_VARINT_MAX);
	if (!out)
		return;
	const uint64_t head[HEAD_FIELDS] = {
		tml_zigzag((int64_t)tml_elapsed(profile->last_time_ns, sample->time_ns)),
		sample->before_ns,
		sample->after_ns,
		sample->stack ? sample->stack : stand_in(&profile->stacks, "[no stack]"),
		sample->thread,
		tml_zigzag(sample->cpu),
		sample->hits,
		sample->amount_count,
	};
	for (size_t i = 0; i < HEAD_FIELDS; i++)
		out = tml_varint_put(out, head[i]);
	for (size_t i = 0; i < sample->amount_count; i++) {
		const struct tml_amount *amount = &sample->amounts[i];
		struct tml_measure *measure = &profile->measures.data[amount->measure];
		count(measure, amount->value);
		measure->has_stretches |= sample->before_ns || sample->after_ns;
		out = tml_varint_put(out, amount->measure);
		out = tml_varint_put(out, (uint64_t)amount->value);
		out = tml_varint_put(out, tml_zigzag((int64_t)(amount->value >> 64)));
	}
	tml_buf_commit(buf, (char *)out);
	tml_spool_end_record(&profile->samples);
	profile->last_time_ns = sample->time_ns;
	profile->open_run.has_samples = true;
	profile->open_run.has_cpus |= sample->cpu != TML_NO_CPU;
	tml_bounds_widen(&profile->open_run.bounds, sample->time_ns);
	tml_bounds_widen(&profile->bounds, sample->time_ns);
}

static inline uint64_t take(const uint8_t **pos, const uint8_t *end)
{
	if (tml_likely(*pos < end && **pos < 0x80))
		return *(*pos)++;
	uint64_t value = 0;
	tml_varint_get(pos, end, &value);
	return value;
}

struct tml_error *tml_sample_next(struct tml_sample_reader *reader, const struct tml_sample **ret)
{
	if (!reader->rest.size)
		TML_TRY(tml_spool_next(&reader->blocks, &reader->rest));
	*ret = NULL;
	if (!reader->rest.size)
		return NULL;
	const uint8_t *pos = (const uint8_t *)reader->rest.data, *end = pos + reader->rest.size;
	struct tml_sample *sample = &reader->sample;
	sample->time_ns =
		(int64_t)((uint64_t)sample->time_ns + (uint64_t)tml_unzigzag(take(&pos, end)));
	sample->before_ns = take(&pos, end);
	sample->after_ns = take(&pos, end);
	sample->stack = (uint32_t)take(&pos, end);
	sample->thread = (uint32_t)take(&pos, end);
	sample->cpu = (int32_t)tml_unzigzag(take(&pos, end));
	sample->hits = take(&pos, end);
	sample->amount_count = take(&pos, end);
	if (!tml_vec_reserve(&reader->amounts, sample->amount_count))
		return tml_error_nomem();
	for (size_t i = 0; i < sample->amount_count; i++) {
		struct tml_amount *amount = &reader->amounts.data[i];
		amount->measure = (uint32_t)take(&pos, end);
		amount->value = take(&pos, end);
		amount->value += tml_unzigzag(take(&pos, end)) * ((__int128)1 << 64);
	}
	sample->amounts = reader->amounts.data;
	reader->rest = (struct tml_text){ (const char *)pos, (size_t)(end - pos) };
	*ret = sample;
	return NULL;
}

void tml_sample_reader_deinit(struct tml_sample_reader *reader)
{
	tml_spool_reader_deinit(&reader->blocks);
	tml_vec_deinit(&reader->amounts);
}
