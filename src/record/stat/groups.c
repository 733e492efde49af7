#include "record/stat/groups.h"

#include "pmu/metrics/fit.h"

/** An instance of an event, and what decides its group. */
struct entry {
	struct tml_bank_event event;
	size_t *counter;
	uint32_t braces;
	const struct tml_pmu *domain; /**< NULL: the PMUs that count a thread on any CPU. */
	bool is_placed;
};

struct former {
	struct tml_bank *bank;
	struct tml_arena *arena;
	TML_VEC(struct entry) entries;
	TML_VEC(struct tml_bank_event) group;
};

static void former_deinit(struct former *former)
{
	tml_vec_deinit(&former->entries);
	tml_vec_deinit(&former->group);
}

static bool belong_together(const struct entry *first, const struct entry *other)
{
	if (other->is_placed || first->braces != other->braces || first->domain != other->domain)
		return false;
	const struct tml_pmu_instance *a = first->event.instance, *b = other->event.instance;
	return first == other || first->braces ||
	       (tml_is_top_down(a) && tml_is_top_down(b) &&
		a->attr.exclude_user == b->attr.exclude_user &&
		a->attr.exclude_kernel == b->attr.exclude_kernel);
}

static struct tml_error *add_entries(struct former *former, const struct tml_stat_event *wanted)
{
	const struct tml_pmu_event *event = &wanted->event;
	for (size_t i = 0; i < event->instance_count; i++) {
		const struct tml_pmu *pmu = event->instances[i].pmu;
		struct tml_pmus cores = { 0 };
		if (pmu->kind == TML_PMU_CORE)
			TML_TRY(tml_platform_core_pmus(former->bank->platform, &cores));
		struct entry entry = {
			.event = { event->text, &event->instances[i], event->has_privilege,
				   event->wants_max_precise },
			.counter = &wanted->counters[i],
			.braces = event->group,
			.domain = pmu->kind == TML_PMU_UNCORE || cores.count > 1 ? pmu : NULL,
		};
		if (!tml_vec_push(&former->entries, entry))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *place(struct former *former, struct entry *entry)
{
	entry->is_placed = true;
	*entry->counter = former->bank->counters.count + former->group.count;
	return tml_vec_push(&former->group, entry->event) ? NULL : tml_error_nomem();
}

/** It counts the same modes as @p follower. */
static struct tml_error *add_slots(struct former *former, struct tml_bank_event follower)
{
	follower.name = "slots";
	follower.instance = tml_slots_for(follower.instance, former->arena);
	return follower.instance && tml_vec_push(&former->group, follower) ? NULL
									   : tml_error_nomem();
}

static struct tml_error *choose_leader(struct former *former, struct entry *first)
{
	struct entry *slots = NULL, *follower = NULL;
	for (struct entry *entry = first; entry < former->entries.data + former->entries.count;
	     entry++) {
		if (!belong_together(first, entry))
			continue;
		if (entry->event.instance->constraint.needs_slots)
			follower = entry;
		else if (!slots && tml_is_slots(entry->event.instance))
			slots = entry;
	}
	if (!follower)
		return NULL;
	return slots ? place(former, slots) : add_slots(former, follower->event);
}

static struct tml_error *form_group(struct former *former, struct entry *first)
{
	former->group.count = 0;
	TML_TRY(choose_leader(former, first));
	for (struct entry *entry = first; entry < former->entries.data + former->entries.count;
	     entry++) {
		if (belong_together(first, entry))
			TML_TRY(place(former, entry));
	}
	return tml_bank_add_group(former->bank, former->group.data, former->group.count);
}

struct tml_error *tml_stat_form_groups(struct tml_bank *bank, const struct tml_stat_events *events,
				       struct tml_arena *arena)
{
	TML_AUTO(former_deinit) struct former former = { .bank = bank, .arena = arena };
	tml_vec_each(event, &events->list)
		TML_TRY(add_entries(&former, *event));
	tml_vec_each(entry, &former.entries) {
		if (!entry->is_placed)
			TML_TRY(form_group(&former, entry));
	}
	return NULL;
}
