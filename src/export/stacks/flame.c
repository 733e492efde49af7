#include "export/stacks/flame.h"

/** A branch of the outline. */
struct limb {
	struct tml_box box;
	uint32_t caller;
	struct tml_text name;
	bool is_shown;
	__int128 free_left; // where its next callee goes
};

static int compare_widths(const void *left, const void *right)
{
	// A caller is at least as wide as its callee, and has a lesser index, so it comes first.
	const struct limb *a = *(struct limb *const *)left, *b = *(struct limb *const *)right;
	int order = TML_COMPARE(b->box.width, a->box.width);
	return order ? order : TML_COMPARE(a->box.branch, b->box.branch);
}

static int compare_names(const void *left, const void *right)
{
	const struct limb *a = *(struct limb *const *)left, *b = *(struct limb *const *)right;
	if (a->caller != b->caller)
		return TML_COMPARE(a->caller, b->caller);
	int order = tml_text_compare(a->name, b->name);
	return order ? order : TML_COMPARE(a->box.function, b->box.function);
}

static int compare_places(const void *left, const void *right)
{
	const struct tml_box *a = left, *b = right;
	int order = TML_COMPARE(a->left, b->left);
	return order ? order : TML_COMPARE(a->depth, b->depth);
}

static void measure_limbs(const struct tml_stacks *stacks, const struct tml_outline *outline,
			  struct limb *limbs)
{
	uint32_t count = (uint32_t)outline->branches.count;
	for (uint32_t i = 1; i < count; i++) {
		const struct tml_branch *branch = &outline->branches.data[i];
		limbs[i] = (struct limb){
			.box = { .width = branch->self < 0 ? -branch->self : branch->self,
				 .self = branch->self,
				 .total = branch->self,
				 .function = branch->label,
				 .depth = limbs[branch->caller].box.depth + 1,
				 .branch = i },
			.caller = branch->caller,
			.name = tml_stacks_name(stacks,
						tml_stacks_function(stacks, branch->label)->name),
		};
	}
	for (uint32_t i = count - 1; i; i--) {
		limbs[limbs[i].caller].box.width += limbs[i].box.width;
		limbs[limbs[i].caller].box.total += limbs[i].box.total;
	}
}

/** Marks the widest that the limits allow. @p order is scratch, with room for all. */
static void choose_limbs(struct tml_flame *flame, struct limb *limbs, size_t count,
			 struct limb **order)
{
	__int128 least = limbs->box.width / TML_FLAME_MAX_PARTS;
	size_t chosen = 0;
	for (struct limb *limb = limbs + 1; limb < limbs + count; limb++) {
		if (!limb->box.width)
			continue;
		if (limb->box.depth > TML_FLAME_MAX_DEPTH)
			flame->too_deep++;
		else if (limb->box.width < least)
			flame->too_narrow++;
		else
			order[chosen++] = limb;
	}
	if (chosen > TML_FLAME_MAX_BOXES) {
		qsort(order, chosen, sizeof(struct limb *), compare_widths);
		flame->too_narrow += chosen - TML_FLAME_MAX_BOXES;
		chosen = TML_FLAME_MAX_BOXES;
	}
	limbs->is_shown = true;
	for (size_t i = 0; i < chosen; i++)
		order[i]->is_shown = true;
}

/** A callee that is not shown leaves a gap, so that no box moves with the limits. */
static struct tml_error *place_limbs(struct tml_flame *flame, struct limb *limbs, size_t count,
				     struct limb **order)
{
	size_t placed = 0;
	for (struct limb *limb = limbs + 1; limb < limbs + count; limb++) {
		if (limbs[limb->caller].is_shown)
			order[placed++] = limb;
	}
	qsort(order, placed, sizeof(struct limb *), compare_names);
	if (!tml_vec_push(&flame->boxes, limbs->box))
		return tml_error_nomem();
	for (size_t i = 0; i < placed; i++) {
		struct limb *limb = order[i], *caller = &limbs[limb->caller];
		limb->free_left = limb->box.left = caller->free_left;
		caller->free_left += limb->box.width;
		if (!limb->is_shown)
			continue;
		flame->depth = TML_MAX(flame->depth, limb->box.depth);
		if (!tml_vec_push(&flame->boxes, limb->box))
			return tml_error_nomem();
	}
	tml_vec_sort(&flame->boxes, compare_places);
	return NULL;
}

struct tml_error *tml_flame_lay_out(struct tml_flame *flame, const struct tml_stacks *stacks,
				    const struct tml_outline *outline)
{
	size_t count = outline->branches.count;
	TML_AUTO_FREE struct limb *limbs = calloc(count, sizeof(*limbs));
	TML_AUTO_FREE struct limb **order = calloc(count, sizeof(struct limb *));
	if (!limbs || !order)
		return tml_error_nomem();
	measure_limbs(stacks, outline, limbs);
	choose_limbs(flame, limbs, count, order);
	return place_limbs(flame, limbs, count, order);
}

struct tml_error *tml_flame_init(struct tml_flame *flame, const struct tml_source *source,
				 const struct tml_request *request, bool is_inverted)
{
	*flame = (struct tml_flame){ 0 };
	TML_TRY(tml_tree_init(&flame->tree, source, request, request->measure));
	TML_AUTO(tml_outline_deinit) struct tml_outline outline = { 0 };
	TML_TRY(tml_outline_init(source, &flame->tree, NULL, &outline));
	if (is_inverted)
		TML_TRY(tml_flame_invert(&outline));
	return tml_flame_lay_out(flame, flame->tree.stacks, &outline);
}

void tml_flame_deinit(struct tml_flame *flame)
{
	tml_tree_deinit(&flame->tree);
	tml_vec_deinit(&flame->boxes);
}
