// Once all of a report is in the ledger, its costs become measures and samples too.
#include "read/oak/report.h"

static void snap(__int128 *value, __int128 sum, size_t terms)
{
	if (*value - sum <= (__int128)terms && sum - *value <= (__int128)terms)
		*value = sum;
}

/** Each energy was rounded to picojoules alone. A sum that only this broke is made exact again. */
static struct tml_error *mend_sums(struct tml_ledger *ledger, size_t slot)
{
	TML_AUTO_FREE struct {
		__int128 of_kind[TML_CALL_KIND_COUNT];
		size_t terms;
	} *sums = calloc(ledger->accounts.count + 1, sizeof(*sums));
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

static void warn_of_energy(const struct tml_oak_reader *reader, bool has_energy)
{
	const struct tml_monitor *monitor = &reader->options->monitor;
	const char *path = reader->document.path;
	if (reader->had_sensor && !has_energy)
		tml_warn(monitor,
			 "%s: no energy was measured, though a sensor was configured; check that "
			 "Oaklean has the rights to run it",
			 path);
	if (has_energy && !reader->has_our_energy && reader->layout >= TML_OAK_0_1_5)
		tml_warn(monitor,
			 "%s: its energy is as Oaklean stored it, a thousand or more times "
			 "too low; for true figures, open the profile with --energy FILE",
			 path);
}

/** Fills @p ret, by slot, for the slots that the report has. */
static struct tml_error *add_measures(struct tml_oak_reader *reader, uint32_t *ret)
{
	struct tml_profile *profile = reader->profile;
	bool has_energy = false;
	reader->has_slot[TML_SLOT_TIME] = true;
	TML_TRY(tml_profile_add_measure(profile, reader->document.path,
					tml_slot_measure(TML_SLOT_TIME), &ret[TML_SLOT_TIME]));
	for (size_t slot = TML_SLOT_CPU_ENERGY; slot < TML_SLOT_COUNT; slot++) {
		reader->has_slot[slot] |= reader->unattributed.self[slot] != 0;
		if (!reader->has_slot[slot])
			continue;
		has_energy = true;
		TML_TRY(tml_profile_add_measure(profile, reader->document.path,
						tml_slot_measure(slot), &ret[slot]));
		TML_TRY(mend_sums(&profile->ledger, slot));
	}
	profile->ledger.has_foreign_energy |= has_energy && !reader->has_our_energy;
	warn_of_energy(reader, has_energy);
	return NULL;
}

static void add_cost(const struct tml_oak_reader *reader, const uint32_t *measures,
		     const struct tml_oak_cost *cost, uint32_t stack)
{
	struct tml_amount amounts[TML_SLOT_COUNT];
	struct tml_sample sample = TML_BLANK_SAMPLE;
	sample.stack = stack;
	sample.hits = cost->hits;
	sample.amounts = amounts;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		// What belongs to no function is a sample only of the energy that it has.
		if (cost->routine ? reader->has_slot[slot] : cost->self[slot] != 0)
			amounts[sample.amount_count++] =
				(struct tml_amount){ measures[slot], cost->self[slot] };
	}
	tml_profile_add_sample(reader->profile, &sample);
}

struct tml_error *tml_oak_finish(struct tml_oak_reader *reader)
{
	struct tml_profile *profile = reader->profile;
	uint32_t measures[TML_SLOT_COUNT] = { 0 };
	TML_TRY(add_measures(reader, measures));
	if (reader->has_negative_cost)
		tml_warn(&reader->options->monitor,
			 "%s: Oaklean stored negative costs for some calls; a negative time is "
			 "shown as unknown",
			 reader->document.path);

	TML_AUTO(tml_buf_deinit) struct tml_buf module = { 0 };
	tml_vec_each(cost, &reader->costs)
		add_cost(reader, measures, cost, add_stack(profile, cost->routine, &module));
	const __int128 *rest = reader->unattributed.self;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++)
		profile->ledger.unattributed[slot] += rest[slot];
	if (rest[TML_SLOT_CPU_ENERGY] || rest[TML_SLOT_RAM_ENERGY])
		add_cost(reader, measures, &reader->unattributed,
			 tml_profile_add_unattributed(profile));
	return tml_buf_check(&module);
}
