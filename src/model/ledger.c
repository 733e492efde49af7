#include "model/ledger.h"

const char *const tml_slot_names[] = { "time", "cpu_energy", "ram_energy" };

struct tml_measure tml_slot_measure(enum tml_ledger_slot slot)
{
	bool is_time = slot == TML_SLOT_TIME;
	return (struct tml_measure){ .name = tml_slot_names[slot],
				     .unit = is_time ? TML_UNIT_NS : TML_UNIT_JOULES,
				     .scale = is_time ? 1 : TML_ENERGY_SCALE };
}

static uint32_t checked(struct tml_ledger *ledger, uint32_t id)
{
	ledger->failed |= !id;
	return id;
}

uint32_t tml_ledger_add_name(struct tml_ledger *ledger, struct tml_text text)
{
	return text.size ? checked(ledger, tml_intern_add(&ledger->names, text)) : 0;
}

uint32_t tml_ledger_add_package(struct tml_ledger *ledger, struct tml_package package)
{
	return checked(ledger, tml_intern_add(&ledger->packages, TML_BYTES_OF(package)));
}

uint32_t tml_ledger_add_routine(struct tml_ledger *ledger, struct tml_routine routine,
				unsigned flags)
{
	uint32_t id = tml_intern_add(&ledger->routines, TML_BYTES_OF(routine));
	if (!tml_vec_cover(&ledger->routine_flags, id))
		return checked(ledger, 0);
	ledger->routine_flags.data[id] |= flags;
	return checked(ledger, id);
}

uint32_t tml_ledger_add_context(struct tml_ledger *ledger, struct tml_context context)
{
	return checked(ledger, tml_intern_add(&ledger->contexts, TML_BYTES_OF(context)));
}

/** The id of the pair in @p ids, which hands them out in order. */
static uint32_t id_of(struct tml_ledger *ledger, struct tml_map *ids, uint32_t a, uint32_t b)
{
	uint64_t key = (uint64_t)a << 32 | b, id = tml_map_get(ids, key);
	if (!id && ids->count < UINT32_MAX && tml_map_set(ids, key, ids->count + 1))
		id = ids->count;
	return checked(ledger, (uint32_t)id);
}

struct tml_account *tml_ledger_account(struct tml_ledger *ledger, uint32_t context,
				       uint32_t routine)
{
	uint32_t id = id_of(ledger, &ledger->account_ids, context, routine);
	if (!id || !checked(ledger, tml_vec_cover(&ledger->accounts, id - 1)))
		return NULL;
	struct tml_account *account = &ledger->accounts.data[id - 1];
	account->context = context;
	account->routine = routine;
	return account;
}

struct tml_reference *tml_ledger_reference(struct tml_ledger *ledger, uint32_t account,
					   uint32_t callee, enum tml_call_kind kind)
{
	if (!checked(ledger, account < UINT32_MAX / TML_CALL_KIND_COUNT))
		return NULL;
	uint32_t id =
		id_of(ledger, &ledger->reference_ids, account * TML_CALL_KIND_COUNT + kind, callee);
	if (!id || !checked(ledger, tml_vec_cover(&ledger->references, id - 1)))
		return NULL;
	struct tml_reference *reference = &ledger->references.data[id - 1];
	reference->account = account;
	reference->callee = callee;
	reference->kind = kind;
	return reference;
}

void tml_ledger_deinit(struct tml_ledger *ledger)
{
	tml_intern_deinit(&ledger->names);
	tml_intern_deinit(&ledger->packages);
	tml_intern_deinit(&ledger->routines);
	tml_intern_deinit(&ledger->contexts);
	tml_vec_deinit(&ledger->routine_flags);
	tml_vec_deinit(&ledger->accounts);
	tml_vec_deinit(&ledger->references);
	tml_map_deinit(&ledger->account_ids);
	tml_map_deinit(&ledger->reference_ids);
}
