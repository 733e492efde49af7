#include "read/ctf/counter.h"

struct tml_error *tml_ctf_counter_init(struct tml_ctf_counter *counter, size_t class_count)
{
	*counter = (struct tml_ctf_counter){ .counts = calloc(class_count + 1, sizeof(uint64_t)) };
	return counter->counts ? NULL : tml_error_nomem();
}

void tml_ctf_counter_deinit(struct tml_ctf_counter *counter)
{
	free(TML_TAKE(counter->counts));
	tml_map_deinit(&counter->totals);
}

static struct tml_error *add(struct tml_ctf_counter *counter, uint64_t key, uint64_t count)
{
	return tml_map_add(&counter->totals, key, count) ? NULL : tml_error_nomem();
}

struct tml_error *tml_ctf_counter_switch(struct tml_ctf_counter *counter,
					 const struct tml_ctf_channel *channel, int32_t cpu)
{
	if (channel == counter->channel && cpu == counter->cpu)
		return NULL;
	for (size_t i = 0; counter->channel && i < counter->channel->class->event_class_count;
	     i++) {
		uint64_t class_id = (uint64_t)counter->channel->first_class_id + i;
		TML_TRY(add(counter, class_id << 32 | (uint32_t)counter->cpu,
			    counter->counts[class_id]));
		counter->counts[class_id] = 0;
	}
	counter->channel = channel;
	counter->cpu = cpu;
	return NULL;
}

struct tml_error *tml_ctf_counter_absorb(struct tml_ctf_counter *counter,
					 struct tml_ctf_counter *other)
{
	TML_TRY(tml_ctf_counter_switch(other, NULL, TML_NO_CPU));
	for (size_t i = 0; i < other->totals.capacity; i++)
		TML_TRY(add(counter, other->totals.entries[i].key, other->totals.entries[i].value));
	tml_map_deinit(&other->totals);
	return NULL;
}

static int compare_tallies(const void *left, const void *right)
{
	const struct tml_tally *a = left, *b = right;
	return a->class_id != b->class_id ? TML_COMPARE(a->class_id, b->class_id)
					  : TML_COMPARE(a->cpu, b->cpu);
}

struct tml_error *tml_ctf_counter_finish(struct tml_ctf_counter *counter, struct tml_survey *ret)
{
	TML_TRY(tml_ctf_counter_switch(counter, NULL, TML_NO_CPU));
	for (size_t i = 0; i < counter->totals.capacity; i++) {
		struct tml_map_entry entry = counter->totals.entries[i];
		struct tml_tally tally = { (int32_t)(entry.key >> 32), (int32_t)entry.key,
					   entry.value };
		if (tally.count && !tml_vec_push(&ret->tallies, tally))
			return tml_error_nomem();
	}
	tml_vec_sort(&ret->tallies, compare_tallies);
	return NULL;
}
