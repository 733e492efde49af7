#include "read/oak/report.h"

void tml_oak_reader_deinit(struct tml_oak_reader *reader)
{
	tml_arena_deinit(&reader->arena);
	tml_vec_deinit(&reader->names);
	tml_map_deinit(&reader->name_ids);
	tml_vec_deinit(&reader->costs);
}

struct tml_error *tml_oak_damaged(const struct tml_oak_reader *reader, size_t offset,
				  const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err =
		tml_error_vat(TML_ERROR_DAMAGED, reader->document.path, offset, format, args);
	va_end(args);
	return tml_error_suffix(err, "; copy or make the report again");
}

struct tml_error *tml_oak_check_nesting(const struct tml_oak_reader *reader, size_t offset,
					size_t depth)
{
	if (depth <= TML_OAK_MAX_NESTING)
		return NULL;
	return tml_oak_damaged(reader, offset, "reports nest deeper than the limit of %d",
			       TML_OAK_MAX_NESTING);
}

/** JavaScript's greatest exact integer. A thousand such reports can still be added up. */
static const uint64_t max_hits = UINT64_C(1) << 53;

/** Oaklean's compensation can take too much, so only a node's own cost must not be negative. */
static struct tml_error *check_values(struct tml_oak_reader *reader,
				      const struct tml_oak_node *node)
{
	const __int128 *fields = node->values.fields;
	for (size_t i = 0; i < TML_OAK_FIELD_COUNT; i++) {
		bool is_own = i == TML_OAK_HITS ||
			      (i - TML_OAK_FIRST_TIME) % TML_OAK_SHARE_COUNT == TML_OAK_SELF;
		if (is_own && fields[i] < 0)
			return tml_oak_damaged(reader, node->offset, "its %s is negative",
					       tml_oak_field_name(reader->layout, i));
		reader->has_negative_cost |= fields[i] < 0;
	}
	if (fields[TML_OAK_HITS] > max_hits - reader->hits)
		return tml_oak_damaged(reader, node->offset, "the hits exceed the limit of 2^53");
	reader->hits += (uint64_t)fields[TML_OAK_HITS];
	return NULL;
}

static uint32_t add_routine(struct tml_ledger *ledger, const struct tml_oak_node *node)
{
	struct tml_package package = node->name.package;
	// The key of a module does not tell a runtime, such as the kernel, from a package.
	if (node->map == TML_OAK_LANG_INTERNAL && package.origin == TML_ORIGIN_EXTERN)
		package.origin = TML_ORIGIN_LANG_INTERNAL;
	struct tml_routine routine = { tml_ledger_add_package(ledger, package), node->name.file,
				       node->name.identifier };
	return tml_ledger_add_routine(ledger, routine, node->name.flags);
}

static void add_shares(struct tml_shares *shares, const __int128 *fields)
{
	shares->self += fields[TML_OAK_SELF];
	shares->aggregated += fields[TML_OAK_AGGREGATED];
	shares->intern += fields[TML_OAK_OF_INTERN];
	shares->external += fields[TML_OAK_OF_EXTERN];
	shares->lang_internal += fields[TML_OAK_OF_LANG_INTERNAL];
}

struct tml_error *tml_oak_add_function(struct tml_oak_reader *reader, uint32_t context,
				       const struct tml_oak_node *node, uint32_t *ret_account)
{
	TML_TRY(check_values(reader, node));
	struct tml_ledger *ledger = &reader->profile->ledger;
	struct tml_oak_cost cost = { add_routine(ledger, node),
				     .hits = (uint64_t)node->values.fields[TML_OAK_HITS] };
	struct tml_account *account = tml_ledger_account(ledger, context, cost.routine);
	if (ledger->failed)
		return tml_error_nomem();
	account->hits += cost.hits;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		const __int128 *fields = node->values.fields + tml_oak_slot_field(slot);
		add_shares(&account->shares[slot], fields);
		cost.self[slot] = fields[TML_OAK_SELF];
		reader->has_slot[slot] |= fields[TML_OAK_SELF] || fields[TML_OAK_AGGREGATED];
	}
	*ret_account = (uint32_t)(account - ledger->accounts.data);
	return tml_vec_push(&reader->costs, cost) ? NULL : tml_error_nomem();
}

struct tml_error *tml_oak_add_reference(struct tml_oak_reader *reader, uint32_t account,
					const struct tml_oak_node *node)
{
	static const enum tml_call_kind kinds[] = {
		[TML_OAK_LANG_INTERNAL] = TML_CALL_LANG_INTERNAL,
		[TML_OAK_INTERN] = TML_CALL_INTERN,
		[TML_OAK_EXTERN] = TML_CALL_EXTERN,
	};
	if (account == TML_OAK_NO_ACCOUNT)
		return NULL;
	TML_TRY(check_values(reader, node));
	struct tml_ledger *ledger = &reader->profile->ledger;
	struct tml_reference *reference =
		tml_ledger_reference(ledger, account, add_routine(ledger, node), kinds[node->map]);
	if (ledger->failed)
		return tml_error_nomem();
	reference->hits += (uint64_t)node->values.fields[TML_OAK_HITS];
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		const __int128 *fields = node->values.fields + tml_oak_slot_field(slot);
		reference->self[slot] += fields[TML_OAK_SELF];
		reference->aggregated[slot] += fields[TML_OAK_AGGREGATED];
	}
	return NULL;
}

void tml_oak_add_headless(struct tml_oak_reader *reader, const struct tml_oak_values *values)
{
	struct tml_shares *headless = reader->profile->ledger.headless;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		const __int128 *fields = values->fields + tml_oak_slot_field(slot);
		if (reader->layout == TML_OAK_0_1_4)
			headless[slot].lang_internal += fields[TML_OAK_SELF];
		else
			add_shares(&headless[slot], fields);
	}
}
