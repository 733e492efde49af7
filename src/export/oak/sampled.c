// From a sampled profile to the ledger of a report.
#include <inttypes.h>

#include "export/oak/report.h"

struct trees {
	struct tml_tree of[TML_SLOT_COUNT];
};

static void drop_trees(struct trees *trees)
{
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++)
		tml_tree_deinit(&trees->of[slot]);
}

static bool has_unit(const struct tml_measure *measure, const char *unit)
{
	return strcmp(measure->unit, unit) == 0;
}

/** The measure that is asked for or the default, if that is a time; else the one that is. */
static struct tml_error *find_time(const struct tml_source *source,
				   const struct tml_request *request, const char **ret_name)
{
	const struct tml_profile *profile = source->profile;
	uint32_t id;
	TML_TRY(tml_profile_find_measure(profile, source->path, request->measure, &id));
	const struct tml_measure *asked = &profile->measures.data[id];
	*ret_name = asked->name;
	if (has_unit(asked, TML_UNIT_NS))
		return NULL;
	if (request->measure && !has_unit(asked, TML_UNIT_JOULES))
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: an Oaklean report holds time and energy, and '%s' is "
				     "neither; leave out --measure, or export to pprof",
				     source->path, asked->name);
	struct tml_error *err = tml_profile_find_measure(profile, source->path, "time", &id);
	if (!err && has_unit(&profile->measures.data[id], TML_UNIT_NS)) {
		*ret_name = profile->measures.data[id].name;
		return NULL;
	}
	tml_error_destroy(err);
	return tml_error_new(
		TML_ERROR_MISSING,
		"%s: an Oaklean report needs one measure of time, and '%s' is not one; "
		"name one with --measure, record with a clock such as cpu-clock, or "
		"export to pprof",
		source->path, asked->name);
}

static bool has_energy(const struct tml_profile *profile, const char *name)
{
	tml_vec_each(measure, &profile->measures) {
		if (strcmp(measure->name, name) == 0)
			return has_unit(measure, TML_UNIT_JOULES);
	}
	return false;
}

static bool is_reached(const struct tml_tree_node *node)
{
	return node->self || node->hits || node->first_callee;
}

static struct tml_error *check_tree(const struct tml_source *source, const struct tml_tree *tree,
				    const struct tml_tree *time)
{
	for (struct tml_walk walk = { 0 }; tml_tree_walk(tree, &walk);) {
		if (tree->nodes[walk.stack].self < 0)
			return tml_error_new(TML_ERROR_FORMAT,
					     "%s: some of its '%s' is negative, which an Oaklean "
					     "report cannot hold; export to pprof",
					     source->path, tree->measure->name);
		if (!is_reached(&time->nodes[walk.stack]) &&
		    walk.stack != source->profile->unattributed_stack)
			return tml_error_new(
				TML_ERROR_MISSING,
				"%s: its '%s' lies on other samples than its '%s', but "
				"an Oaklean report needs both on the same; record with "
				"one event",
				source->path, tree->measure->name, time->measure->name);
	}
	return NULL;
}

static __int128 round_to(__int128 amount, __int128 step)
{
	return (amount + step / 2) / step;
}

/**
 * Turns each `self` into whole @p step, each worth @p worth, before anything is attributed, so that
 * all sums still agree. Laid end to end by function, the stacks have their borders rounded: then
 * neither the total nor the `self` of any function is off by a step.
 */
static struct tml_error *quantize(struct tml_tree *tree, __int128 step, __int128 worth)
{
	const struct tml_stacks *stacks = tree->stacks;
	size_t count = stacks->functions.texts.count + 1;
	TML_AUTO_FREE __int128 *ends = calloc(count, sizeof(*ends));
	if (!ends)
		return tml_error_nomem();
	for (uint32_t id = 1; id <= stacks->nodes.count; id++) {
		ends[tml_stacks_leaf(stacks, id)] += tree->nodes[id].self;
		tree->nodes[id].total = 0;
	}
	for (size_t function = 1; function < count; function++)
		ends[function] += ends[function - 1];
	tree->nodes[0].total = 0;
	for (uint32_t id = (uint32_t)stacks->nodes.count; id; id--) {
		struct tml_tree_node *node = &tree->nodes[id];
		__int128 *end = &ends[tml_stacks_leaf(stacks, id)], steps = round_to(*end, step);
		*end -= node->self;
		node->self = (steps - round_to(*end, step)) * worth;
		node->total += node->self;
		tree->nodes[tml_stacks_node(stacks, id).caller].total += node->total;
	}
	return NULL;
}

static struct tml_error *weigh(const struct tml_source *source, const struct tml_request *request,
			       struct trees *ret)
{
	const char *name;
	struct tml_tree *time = &ret->of[TML_SLOT_TIME];
	TML_TRY(find_time(source, request, &name));
	TML_TRY(tml_tree_init(time, source, request, name));
	TML_TRY(check_tree(source, time, time));
	for (size_t slot = TML_SLOT_CPU_ENERGY; slot < TML_SLOT_COUNT; slot++) {
		struct tml_tree *tree = &ret->of[slot];
		if (!has_energy(source->profile, tml_slot_names[slot]))
			continue;
		TML_TRY(tml_tree_init(tree, source, request, tml_slot_names[slot]));
		TML_TRY(check_tree(source, tree, time));
		int64_t scale = tree->measure->scale; // a power of ten
		if (scale != TML_ENERGY_SCALE)
			TML_TRY(quantize(tree, TML_MAX(scale / TML_ENERGY_SCALE, 1),
					 TML_MAX(TML_ENERGY_SCALE / scale, 1)));
	}
	return quantize(time, (__int128)time->measure->scale * TML_OAK_NS_PER_US,
			TML_OAK_NS_PER_US);
}

static bool has_scripts(const struct tml_stacks *stacks)
{
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++) {
		if (tml_stacks_function(stacks, id)->kind == TML_CODE_SCRIPT)
			return true;
	}
	return false;
}

/** A profile does not tell of its machine, but Oaklean merges no report that lacks these. */
static const char no_system[] = "{\"system\":{},\"baseBoard\":{},\"chassis\":{},"
				"\"cpu\":{\"cache\":{}},\"memory\":{},\"memoryLayout\":[],"
				"\"battery\":{},\"os\":{}}";

/** A profile has no date, and today's would make each export differ. */
static void put_details(struct tml_buf *buf, const struct tml_tree *time)
{
	bool has_times = time->bounds.first_ns != TML_NO_TIME;
	tml_buf_printf(buf,
		       "{\"origin\":\"pure\",\"timestamp\":0,"
		       "\"highResolutionBeginTime\":\"%" PRId64 "\","
		       "\"highResolutionStopTime\":\"%" PRId64 "\",\"systemInformation\":%s,"
		       "\"languageInformation\":{\"name\":\"%s\",\"version\":\"%s\"},"
		       "\"runTimeOptions\":{}}",
		       has_times ? time->bounds.first_ns : 0, has_times ? time->bounds.last_ns : 0,
		       no_system, has_scripts(time->stacks) ? "node" : "unknown",
		       TML_OAK_NO_VERSION);
}

struct tml_error *tml_oak_attribute(struct tml_oak_report *report, const struct tml_source *source,
				    const struct tml_request *request)
{
	TML_AUTO(drop_trees) struct trees trees = { 0 };
	TML_TRY(weigh(source, request, &trees));
	TML_TRY(tml_attribute(source, trees.of, TML_SLOT_COUNT, TML_CHARGE_FUNCTIONS,
			      &report->attribution));
	report->ledger = &report->attribution.ledger;
	put_details(&report->details, &trees.of[TML_SLOT_TIME]);
	return NULL;
}
