#include "query/diff/tree.h"

#include <assert.h>

#include "profile/tree.h"
#include "query/diff/matcher.h"
#include "query/profiles.h"

/** What is known of one run. */
struct strand {
	TML_VEC(uint32_t) things; // by function, in the matcher; 0 if no selected sample has it
	TML_VEC(struct step {
		uint32_t function; // 0 to return to the caller
		__int128 self;
	}) walk;
	int64_t scale;
};

struct builder {
	struct tml_diff_runs runs;
	struct strand *strands;
	struct tml_matcher matcher;
	uint32_t *frames;	     // by match
	TML_VEC(long double) values; // by stack, then run
};

static void builder_deinit(struct builder *builder)
{
	for (size_t run = 0; builder->strands && run < builder->runs.count; run++) {
		tml_vec_deinit(&builder->strands[run].things);
		tml_vec_deinit(&builder->strands[run].walk);
	}
	free(builder->strands);
	tml_matcher_deinit(&builder->matcher);
	free(builder->frames);
	tml_vec_deinit(&builder->values);
}

static uint32_t add_thing(struct tml_matcher *matcher, const struct tml_stacks *stacks, uint32_t id,
			  size_t run)
{
	const struct tml_function *function = tml_stacks_function(stacks, id);
	uint32_t prefix = tml_matcher_extend(matcher, 0, tml_stacks_name(stacks, function->name));
	prefix = tml_matcher_extend_by_paths(matcher, prefix,
					     tml_stacks_name(stacks, function->file),
					     tml_stacks_name(stacks, function->module));
	return tml_matcher_add(matcher, prefix, run);
}

static struct tml_error *read_run(struct builder *builder, size_t run)
{
	const struct tml_diff_run *input = &builder->runs.list[run];
	struct strand *strand = &builder->strands[run];
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	TML_TRY(tml_tree_init(&tree, input->source, input->request, input->request->measure));
	strand->scale = tree.measure->scale;
	for (struct tml_walk walk = { 0 }; tml_tree_walk(&tree, &walk);) {
		uint32_t id = walk.is_leaving ? 0 : tml_stacks_leaf(tree.stacks, walk.stack);
		if (!tml_vec_cover(&strand->things, id) ||
		    !tml_vec_push(&strand->walk, (struct step){ id, tree.nodes[walk.stack].self }))
			return tml_error_nomem();
		if (id && !strand->things.data[id])
			strand->things.data[id] =
				add_thing(&builder->matcher, tree.stacks, id, run);
	}
	return builder->matcher.failed ? tml_error_nomem() : NULL;
}

/** Its place is left out, since it may stand for several functions of one name. */
static uint32_t copy_function(struct tml_stacks *to, const struct tml_stacks *from, uint32_t id)
{
	const struct tml_function *function = tml_stacks_function(from, id);
	struct tml_function copy = { .kind = function->kind };
	copy.name = tml_stacks_add_name(to, tml_stacks_name(from, function->name));
	copy.module = tml_stacks_add_name(to, tml_stacks_name(from, function->module));
	copy.file = tml_stacks_add_name(to, tml_stacks_name(from, function->file));
	return tml_stacks_add_frame(
		to, (struct tml_frame){ .function = tml_stacks_add_function(to, copy) });
}

static struct tml_error *add_run(struct builder *builder, size_t run, struct tml_stacks *stacks)
{
	const struct tml_stacks *own = &builder->runs.list[run].source->profile->stacks;
	const struct strand *strand = &builder->strands[run];
	size_t width = builder->runs.count;
	uint32_t at = 0;
	tml_vec_each(step, &strand->walk) {
		if (!step->function) {
			at = tml_stacks_node(stacks, at).caller;
			continue;
		}
		uint32_t *frame = &builder->frames[tml_matcher_match(
			&builder->matcher, strand->things.data[step->function])];
		if (!*frame)
			*frame = copy_function(stacks, own, step->function);
		at = tml_stacks_push(stacks, at, *frame);
		if (stacks->failed || !tml_vec_cover(&builder->values, (at + 1) * width - 1))
			return tml_error_nomem();
		builder->values.data[at * width + run] += (long double)step->self / strand->scale;
	}
	return NULL;
}

/** Callees have greater ids, so a stack has all of its total by its turn. */
static struct tml_error *compare(struct builder *builder, long double step,
				 struct tml_diff_tree *tree)
{
	size_t count = tree->stacks.nodes.count + 1, width = builder->runs.count;
	tree->selves = calloc(count, sizeof(*tree->selves));
	tree->totals = calloc(count, sizeof(*tree->totals));
	if (!tree->selves || !tree->totals || !tml_vec_cover(&builder->values, width - 1))
		return tml_error_nomem();
	long double *values = builder->values.data;
	for (size_t id = 0; id < count; id++)
		tree->selves[id] = tml_change_of(values + id * width, builder->runs, step);
	for (size_t id = count; id--;) {
		tree->totals[id] = tml_change_of(values + id * width, builder->runs, step);
		if (!id)
			break;
		size_t caller = tml_stacks_node(&tree->stacks, (uint32_t)id).caller;
		for (size_t run = 0; run < width; run++)
			values[caller * width + run] += values[id * width + run];
	}
	TML_TRY(tml_changes_adjust(tree->selves, count));
	return tml_changes_adjust(tree->totals, count);
}

struct tml_error *tml_diff_tree_init(struct tml_diff_tree *tree, struct tml_diff_runs runs)
{
	assert(runs.count >= TML_SIDE_COUNT);
	*tree = (struct tml_diff_tree){ 0 };
	for (size_t run = 0; run < runs.count; run++)
		TML_TRY(tml_source_load_stacks(runs.list[run].source));
	struct tml_diff_weight weight;
	TML_TRY(tml_diff_weight_find(runs, &weight));
	tree->measure = weight.measure;

	TML_AUTO(builder_deinit)
	struct builder builder = { runs, .strands = calloc(runs.count, sizeof(struct strand)) };
	if (!builder.strands)
		return tml_error_nomem();
	for (size_t run = 0; run < runs.count; run++)
		TML_TRY(read_run(&builder, run));
	builder.frames = calloc(builder.matcher.prefixes.count + 1, sizeof(*builder.frames));
	if (!builder.frames)
		return tml_error_nomem();
	for (size_t run = runs.count; run--;)
		TML_TRY(add_run(&builder, run, &tree->stacks));
	return compare(&builder, weight.step, tree);
}

static void take_part_out(struct tml_change *change, long double scale)
{
	change->means[TML_OLD] = (change->means[TML_OLD] - change->means[TML_NEW]) * scale;
}

struct tml_error *tml_diff_tree_init_rest(struct tml_diff_tree *tree, struct tml_source *source,
					  const struct tml_request *request)
{
	struct tml_request whole = *request;
	whole.range = TML_ALL_TIME;
	const struct tml_diff_run runs[] = { { source, &whole }, { source, request } };
	TML_TRY(tml_diff_tree_init(tree, (struct tml_diff_runs){ runs, TML_COUNT(runs), 1 }));
	long double part = tree->totals->means[TML_NEW], rest = -tml_change_delta(tree->totals);
	if (part <= 0 || rest <= 0)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s: no weight lies %s the range, so there is nothing to "
				     "compare; select another",
				     source->path, part <= 0 ? "within" : "outside");
	for (size_t id = 0; id <= tree->stacks.nodes.count; id++) {
		take_part_out(&tree->selves[id], part / rest);
		take_part_out(&tree->totals[id], part / rest);
	}
	tree->totals->means[TML_OLD] = part; // whatever the rounding
	return NULL;
}

void tml_diff_tree_deinit(struct tml_diff_tree *tree)
{
	tml_stacks_deinit(&tree->stacks);
	free(tree->selves);
	free(tree->totals);
}
