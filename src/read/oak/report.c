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
	struct tml_error *err = tml_error_vnew(TML_ERROR_DAMAGED, format, args);
	va_end(args);
	err = tml_error_prefix(err, "%s: byte %zu: ", reader->document.path, offset);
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

/** Oaklean's compensation can take too much, so the other fields may well be negative. */
static struct tml_error *check_values(struct tml_oak_reader *reader,
				      const struct tml_oak_node *node)
{
	const __int128 *fields = node->values.fields;
	for (size_t i = 0; i < TML_OAK_FIELD_COUNT; i++) {
		bool is_own = i == TML_OAK_HITS ||
			      (i - TML_OAK_FIRST_TIME) % TML_OAK_SHARE_COUNT == TML_OAK_SELF;
		if (is_own && fields[i] < 0)
			return tml_oak_damaged(reader, node->offset, "its %s is negative",
					       tml_oak_field_names[i]);
	}
	if (fields[TML_OAK_HITS] > INT64_MAX - reader->hits)
		return tml_oak_damaged(reader, node->offset, "the hits exceed the limit of 2^63");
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

void tml_oak_add_headless(struct tml_oak_reader *reader, uint64_t version,
			  const struct tml_oak_values *values)
{
	struct tml_shares *headless = reader->profile->ledger.headless;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		const __int128 *fields = values->fields + tml_oak_slot_field(slot);
		// 0.1.4 knew headless code of the runtime only, and kept that in `self`.
		if (version == TML_OAK_VERSION(0, 1, 4))
			headless[slot].lang_internal += fields[TML_OAK_SELF];
		else
			add_shares(&headless[slot], fields);
	}
}

static void snap(__int128 *value, __int128 sum, size_t terms)
{
	if (*value - sum <= (__int128)terms && sum - *value <= (__int128)terms)
		*value = sum;
}

/** Each energy was rounded to picojoules alone. A sum that only this broke is made exact again. */
static struct tml_error *mend_sums(struct tml_ledger *ledger, size_t slot)
{
	TML_AUTO_FREE struct {
		__int128 of_kind[TML_OAK_MAP_COUNT];
		size_t terms;
	} *sums = calloc(ledger->accounts.count, sizeof(*sums));
	if (!sums)
		return tml_error_nomem();
	tml_vec_each(reference, &ledger->references) {
		sums[reference->account].of_kind[reference->kind] += reference->aggregated[slot];
		sums[reference->account].terms++;
	}
	for (size_t i = 0; i < ledger->accounts.count; i++) {
		struct tml_shares *shares = &ledger->accounts.data[i].shares[slot];
		snap(&shares->intern, sums[i].of_kind[TML_CALL_INTERN], sums[i].terms);
		snap(&shares->external, sums[i].of_kind[TML_CALL_EXTERN], sums[i].terms);
		snap(&shares->lang_internal, sums[i].of_kind[TML_CALL_LANG_INTERNAL],
		     sums[i].terms);
		snap(&shares->aggregated,
		     shares->self + shares->intern + shares->external + shares->lang_internal,
		     sums[i].terms + 1);
	}
	return NULL;
}

/** The stack of that routine alone. @p module is scratch space. */
static uint32_t add_stack(struct tml_profile *profile, uint32_t id, struct tml_buf *module)
{
	const struct tml_ledger *ledger = &profile->ledger;
	struct tml_stacks *stacks = &profile->stacks;
	const struct tml_routine *routine = tml_ledger_routine(ledger, id);
	const struct tml_package *package = tml_ledger_package(ledger, routine->package);
	module->size = 0;
	tml_buf_printf(module, "%s%s%s", tml_ledger_name(ledger, package->name).data,
		       package->version ? "@" : "", tml_ledger_name(ledger, package->version).data);
	struct tml_function function = {
		.kind = package->origin == TML_ORIGIN_LANG_INTERNAL ? TML_CODE_RUNTIME
								    : TML_CODE_SCRIPT,
	};
	function.name = tml_stacks_add_name(stacks, tml_ledger_name(ledger, routine->identifier));
	function.module = tml_stacks_add_name(stacks, tml_buf_text(module));
	function.file = tml_stacks_add_name(stacks, tml_ledger_name(ledger, routine->file));
	struct tml_frame frame = { .function = tml_stacks_add_function(stacks, function) };
	return tml_stacks_push(stacks, 0, tml_stacks_add_frame(stacks, frame));
}

static void warn_of_energy(const struct tml_oak_reader *reader, size_t earlier_measures)
{
	const struct tml_monitor *monitor = &reader->options->monitor;
	size_t energies =
		reader->has_slot[TML_SLOT_CPU_ENERGY] + reader->has_slot[TML_SLOT_RAM_ENERGY];
	if (reader->had_sensor && !energies)
		tml_warn(monitor,
			 "%s: no energy was measured, though a sensor was configured; check that "
			 "Oaklean has the rights to run it",
			 reader->document.path);
	size_t all_measures = reader->profile->measures.count;
	if (earlier_measures && (earlier_measures != all_measures || 1 + energies != all_measures))
		tml_warn(monitor,
			 "%s: it and the earlier reports did not measure the same energies, which "
			 "so cover only a part of the time",
			 reader->document.path);
}

struct tml_error *tml_oak_finish(struct tml_oak_reader *reader)
{
	struct tml_profile *profile = reader->profile;
	size_t earlier_measures = profile->measures.count;
	uint32_t measures[TML_SLOT_COUNT] = { 0 };
	reader->has_slot[TML_SLOT_TIME] = true;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		struct tml_measure measure = {
			.name = tml_slot_names[slot],
			.unit = slot == TML_SLOT_TIME ? TML_UNIT_NS : TML_UNIT_JOULES,
			.scale = slot == TML_SLOT_TIME ? 1 : TML_ENERGY_SCALE,
		};
		if (!reader->has_slot[slot])
			continue;
		TML_TRY(tml_profile_add_measure(profile, reader->document.path, measure,
						&measures[slot]));
		if (slot != TML_SLOT_TIME)
			TML_TRY(mend_sums(&profile->ledger, slot));
	}
	warn_of_energy(reader, earlier_measures);

	TML_AUTO(tml_buf_deinit) struct tml_buf module = { 0 };
	tml_vec_each(cost, &reader->costs) {
		struct tml_amount amounts[TML_SLOT_COUNT];
		struct tml_sample sample = TML_BLANK_SAMPLE;
		sample.stack = add_stack(profile, cost->routine, &module);
		sample.hits = cost->hits;
		sample.amounts = amounts;
		for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
			if (reader->has_slot[slot])
				amounts[sample.amount_count++] =
					(struct tml_amount){ measures[slot], cost->self[slot] };
		}
		tml_profile_add_sample(profile, &sample);
	}
	return tml_buf_check(&module);
}
