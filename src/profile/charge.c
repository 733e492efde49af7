// The rule of attribute.h, in one walk of the tree. What a frame passes on to its caller is known
// when it is left: its `live` weight, which is all below it but for callbacks. The nearest frame of
// the same routine above it then gives that much up, since it is not the deepest.
#include "profile/attribute.h"

struct level {
	uint32_t routine, account, context;
	uint32_t own_package; // its own or, in the runtime, that of its nearest other caller
	enum tml_origin origin;
	bool is_callback, has_project_frame;
	size_t cut;	 // the depth of the nearest callback, or 0
	size_t previous; // the depth of the nearest frame of its routine above it, or 0
	__int128 live;
	__int128 given_up; // from the callee that is being walked
};

struct charger {
	const struct tml_tree *tree;
	enum tml_ledger_slot slot;
	struct tml_attribution *result;
	TML_VEC(struct level) path; // level 0 stands above the roots
	size_t *deepest;	    // by routine: the depth of its frame on the path, or 0
};

static void charger_deinit(struct charger *charger)
{
	tml_vec_deinit(&charger->path);
	free(charger->deepest);
}

static bool enter(struct charger *charger, uint32_t routine)
{
	struct tml_ledger *ledger = &charger->result->ledger;
	size_t depth = charger->path.count;
	const struct level *caller = &charger->path.data[depth - 1];
	uint32_t package = tml_ledger_routine(ledger, routine)->package;
	struct level level = {
		.routine = routine,
		.context = caller->context,
		.own_package = package,
		.origin = tml_ledger_package(ledger, package)->origin,
		.previous = charger->deepest[routine],
	};
	if (level.origin == TML_ORIGIN_LANG_INTERNAL)
		level.own_package = caller->own_package;
	else if (level.origin == TML_ORIGIN_PROJECT)
		level.context = level.own_package = 0;
	else if (package != caller->own_package && !charger->result->is_flat)
		level.context = tml_ledger_add_context(
			ledger, (struct tml_context){ caller->context, package });
	level.is_callback =
		level.origin == TML_ORIGIN_PROJECT && caller->origin == TML_ORIGIN_EXTERN;
	level.has_project_frame = level.origin == TML_ORIGIN_PROJECT || caller->has_project_frame;
	level.cut = level.is_callback ? depth : caller->cut;

	const struct tml_account *account = tml_ledger_account(ledger, level.context, routine);
	if (!account)
		return false;
	level.account = (uint32_t)(account - ledger->accounts.data);
	charger->deepest[routine] = depth;
	return tml_vec_push(&charger->path, level);
}

static __int128 *share_of(struct tml_shares *shares, enum tml_call_kind kind)
{
	return kind == TML_CALL_INTERN	 ? &shares->intern
	       : kind == TML_CALL_EXTERN ? &shares->external
					 : &shares->lang_internal;
}

static void charge_self(struct charger *charger, const struct level *level,
			const struct tml_tree_node *node)
{
	struct tml_ledger *ledger = &charger->result->ledger;
	struct tml_account *account = &ledger->accounts.data[level->account];
	uint64_t hits = charger->slot ? 0 : node->hits;
	account->hits += hits;
	account->shares[charger->slot].self += node->self;
	account->shares[charger->slot].aggregated += node->self;
	if (level->has_project_frame)
		return;
	*share_of(&ledger->headless[charger->slot],
		  level->origin == TML_ORIGIN_EXTERN ? TML_CALL_EXTERN : TML_CALL_LANG_INTERNAL) +=
		node->self;
}

static bool charge_call(struct charger *charger, const struct level *caller,
			const struct level *callee, const struct tml_tree_node *node)
{
	struct tml_ledger *ledger = &charger->result->ledger;
	enum tml_call_kind kind = callee->origin == TML_ORIGIN_LANG_INTERNAL
					  ? TML_CALL_LANG_INTERNAL
				  : callee->own_package == caller->own_package ? TML_CALL_INTERN
									       : TML_CALL_EXTERN;
	__int128 weight = callee->live - caller->given_up;
	struct tml_shares *shares = &ledger->accounts.data[caller->account].shares[charger->slot];
	shares->aggregated += weight;
	*share_of(shares, kind) += weight;
	if (charger->result->is_flat)
		return true;
	struct tml_reference *reference =
		tml_ledger_reference(ledger, caller->account, callee->routine, kind);
	if (!reference)
		return false;
	reference->hits += charger->slot ? 0 : node->hits;
	reference->self[charger->slot] += node->self;
	reference->aggregated[charger->slot] += weight;
	return true;
}

static bool leave(struct charger *charger, const struct tml_tree_node *node)
{
	struct level *level = &charger->path.data[--charger->path.count], *caller = level - 1;
	charger->deepest[level->routine] = level->previous;
	level->live += node->self;
	charge_self(charger, level, node);

	bool recurs = level->previous && level->previous >= level->cut;
	if (recurs)
		charger->path.data[level->previous].given_up += level->live;
	if (!charger->slot) {
		struct tml_compensation *made =
			&charger->result->compensations.data[level->routine];
		made->recursion += recurs ? level->live : 0;
		made->callbacks += level->previous ? 0 : node->total;
		made->callbacks -= recurs ? 0 : level->live;
	}
	if (level->is_callback || !caller->routine)
		return true;
	caller->live += level->live;
	bool is_charged =
		caller->routine == level->routine || charge_call(charger, caller, level, node);
	caller->given_up = 0;
	return is_charged;
}

struct tml_error *tml_charge(const struct tml_tree *tree, enum tml_ledger_slot slot,
			     const uint32_t *routines, struct tml_attribution *ret)
{
	size_t routine_count = ret->ledger.routines.texts.count;
	TML_AUTO(charger_deinit)
	struct charger charger = { tree, slot, ret,
				   .deepest = calloc(routine_count + 1, sizeof(size_t)) };
	if (!charger.deepest || !tml_vec_cover(&ret->compensations, routine_count) ||
	    !tml_vec_push(&charger.path, (struct level){ .origin = TML_ORIGIN_LANG_INTERNAL }))
		return tml_error_nomem();
	for (struct tml_walk walk = { 0 }; tml_tree_walk(tree, &walk);) {
		const struct tml_tree_node *node = &tree->nodes[walk.stack];
		uint32_t routine = routines[tml_stacks_leaf(tree->stacks, walk.stack)];
		if (!routine)
			ret->ledger.unattributed[slot] = node->self;
		else if (!(walk.is_leaving ? leave(&charger, node) : enter(&charger, routine)))
			return tml_error_nomem();
	}
	return ret->ledger.failed ? tml_error_nomem() : NULL;
}
