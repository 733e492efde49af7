#include "pmu/metrics/schedule.h"

#include "pmu/metrics/fit.h"

/** Some wants on one PMU. */
struct run {
	struct tml_want **wants;
	size_t count;
};

/** The groups of one PMU. While they are filled, a want's `member` is its group's index. */
struct packer {
	TML_VEC(struct tml_event_set) groups;
	struct tml_schedule_opts opts;
};

/** Returns the set's `count` if it lacks the event. */
static size_t find(const struct tml_event_set *set, const struct tml_want *want)
{
	const struct perf_event_attr *attr = &want->instance->attr;
	size_t i = 0;
	while (i < set->count && memcmp(&set->items[i]->instance->attr, attr, sizeof(*attr)) != 0)
		i++;
	return i;
}

/** Adds what @p set lacks of @p run. False if the result does not fit. */
static bool join(const struct packer *packer, struct tml_event_set *set, struct run run)
{
	size_t before = set->count;
	for (size_t i = 0; i < run.count; i++) {
		if (find(set, run.wants[i]) < set->count)
			continue;
		if (set->count == TML_MAX_GROUP_SIZE)
			return false;
		set->items[set->count++] = run.wants[i];
	}
	return set->count == before || tml_events_fit(set, packer->opts);
}

static bool fits_one_group(const struct packer *packer, struct run run)
{
	return join(packer, &(struct tml_event_set){ 0 }, run);
}

/** Puts all of @p run in the group to which it adds least. False if memory is short. */
static bool place(struct packer *packer, struct run run)
{
	size_t best = packer->groups.count, least_added = SIZE_MAX;
	for (size_t i = 0; i < packer->groups.count && least_added; i++) {
		struct tml_event_set trial = packer->groups.data[i];
		size_t before = trial.count;
		if (join(packer, &trial, run) && trial.count - before < least_added) {
			least_added = trial.count - before;
			best = i;
		}
	}
	if (!tml_vec_cover(&packer->groups, best))
		return false;
	join(packer, &packer->groups.data[best], run);
	for (size_t i = 0; i < run.count; i++)
		run.wants[i]->member = (uint32_t)best;
	return true;
}

static bool is_topdown(const struct tml_want *want)
{
	return tml_is_top_down(want->instance);
}

/** The top-down events stay with their leader. Each other goes wherever it is, or fits. */
static bool scatter(struct packer *packer, struct run run)
{
	struct run topdown = { run.wants, 0 };
	while (topdown.count < run.count && is_topdown(run.wants[topdown.count]))
		topdown.count++;
	size_t done = topdown.count && fits_one_group(packer, topdown) ? topdown.count : 0;
	if (done && !place(packer, topdown))
		return false;
	for (; done < run.count; done++) {
		if (!place(packer, (struct run){ run.wants + done, 1 }))
			return false;
	}
	return true;
}

static struct run bundle_at(struct run all, size_t start)
{
	struct run run = { all.wants + start, 1 };
	while (start + run.count < all.count &&
	       run.wants[run.count]->bundle == run.wants[0]->bundle)
		run.count++;
	return run;
}

/** Bundles that are too large go last, since they can use any room that is left. */
static bool pack(struct packer *packer, struct run all)
{
	for (size_t i = 0; i < all.count;) {
		struct run bundle = bundle_at(all, i);
		if (fits_one_group(packer, bundle) && !place(packer, bundle))
			return false;
		i += bundle.count;
	}
	for (size_t i = 0; i < all.count;) {
		struct run bundle = bundle_at(all, i);
		if (!fits_one_group(packer, bundle) && !scatter(packer, bundle))
			return false;
		i += bundle.count;
	}
	return true;
}

static void put_leader_first(struct tml_event_set *group)
{
	for (size_t i = 1; i < group->count; i++) {
		const struct tml_want *item = group->items[i];
		if (tml_is_slots(item->instance)) {
			group->items[i] = group->items[0];
			group->items[0] = item;
		}
	}
}

static bool append_group(struct tml_schedule *schedule, const struct tml_event_set *group)
{
	size_t count = schedule->members.count;
	uint32_t number = count ? schedule->members.data[count - 1].group + 1 : 1;
	for (size_t i = 0; i < group->count; i++) {
		struct tml_group_member member = { group->items[i]->instance, group->items[i]->text,
						   number };
		if (!tml_vec_push(&schedule->members, member))
			return false;
	}
	return true;
}

static bool schedule_pmu(struct run all, struct tml_schedule_opts opts,
			 struct tml_schedule *schedule)
{
	TML_AUTO(tml_vec_deinit) struct packer packer = { .opts = opts };
	TML_AUTO(tml_vec_deinit) TML_VEC(size_t) starts = { 0 };
	if (!pack(&packer, all))
		return false;
	tml_vec_each(group, &packer.groups) {
		put_leader_first(group);
		if (!tml_vec_push(&starts, schedule->members.count) ||
		    !append_group(schedule, group))
			return false;
	}
	for (size_t i = 0; i < all.count && starts.count; i++) {
		struct tml_want *want = all.wants[i];
		size_t group = want->member;
		want->member =
			(uint32_t)(starts.data[group] + find(&packer.groups.data[group], want));
	}
	return true;
}

static int compare_wants(const void *left, const void *right)
{
	const struct tml_want *a = *(struct tml_want *const *)left;
	const struct tml_want *b = *(struct tml_want *const *)right;
	if (a->instance->pmu != b->instance->pmu)
		return strverscmp(a->instance->pmu->name, b->instance->pmu->name);
	if (a->bundle != b->bundle)
		return TML_COMPARE(a->bundle, b->bundle);
	if (is_topdown(a) != is_topdown(b))
		return is_topdown(a) ? -1 : 1;
	return TML_COMPARE(a, b);
}

struct tml_error *tml_schedule_make(struct tml_want *wants, size_t count,
				    struct tml_schedule_opts opts, struct tml_schedule *ret)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_want *) order = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (!tml_vec_push(&order, &wants[i]))
			return tml_error_nomem();
	}
	tml_vec_sort(&order, compare_wants);
	for (size_t start = 0, end = 0; start < count; start = end) {
		const struct tml_pmu *pmu = order.data[start]->instance->pmu;
		while (end < count && order.data[end]->instance->pmu == pmu)
			end++;
		if (!schedule_pmu((struct run){ order.data + start, end - start }, opts, ret))
			return tml_error_nomem();
	}
	return NULL;
}
