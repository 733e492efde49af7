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
		int32_t class_id = counter->channel->first_class_id + (int32_t)i;
		TML_TRY(add(counter, tml_tally_key(class_id, counter->cpu),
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

struct tml_error *tml_ctf_counter_finish(struct tml_ctf_counter *counter, struct tml_survey *ret)
{
	TML_TRY(tml_ctf_counter_switch(counter, NULL, TML_NO_CPU));
	return tml_survey_set_tallies(ret, &counter->totals);
}
