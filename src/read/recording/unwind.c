#include "read/recording/unwind.h"

#include "read/recording/events.h"

/** There is room. The first address is where the thread stopped, and the others follow calls. */
static void add_listed(struct tml_chain *chain, const union tml_value *list, enum tml_domain domain)
{
	for (uint64_t i = 0; i < list->u; i++) {
		uint64_t value = list[1 + i].u;
		chain->addresses.data[chain->addresses.count++] =
			(struct tml_address){ value - (i && value), domain };
	}
}

/** False unless there are registers, and of a machine whose code can be unwound. */
static bool take_snapshot(const char *machine, const union tml_value *const *fields,
			  struct tml_snapshot *ret)
{
	uint64_t mask = fields[TML_FIELD_REGISTER_MASK]->u;
	const union tml_value *value = fields[TML_FIELD_REGISTERS];
	const union tml_value *copy = fields[TML_FIELD_STACK_COPY];
	if (!mask || (uint64_t)__builtin_popcountll(mask) != value->u || !machine)
		return false;
	bool is_x86 = strcmp(machine, "x86_64") == 0;
	*ret = (struct tml_snapshot){
		.registers = { is_x86 ? TML_ARCH_X86_64 : TML_ARCH_ARM64, (uint32_t)mask,
			       .pc = fields[TML_FIELD_USER_STACK][1].u },
		.stack = { (const char *)(copy + 1), copy->u * sizeof(*copy) },
	};
	for (uint32_t left = (uint32_t)mask; left; left &= left - 1)
		ret->registers.values[__builtin_ctz(left)] = (++value)->u;
	return is_x86 || strcmp(machine, "aarch64") == 0;
}

static void add_user(struct tml_recorded_unwinder *self, uint32_t pid,
		     const union tml_value *const *fields)
{
	struct tml_snapshot snapshot;
	bool has_registers = take_snapshot(self->machine, fields, &snapshot);
	if (has_registers && self->has_copies) {
		self->missing.beyond_copy +=
			!tml_symbols_unwind(self->symbols, pid, &snapshot, &self->chain);
		return;
	}
	self->missing.foreign_arch += self->has_copies;
	add_listed(&self->chain, fields[TML_FIELD_USER_STACK], TML_DOMAIN_USER);
	if (has_registers)
		tml_symbols_add_link(self->symbols, pid, &snapshot.registers, &self->chain);
}

bool tml_recorded_unwinder_exec(struct tml_recorded_unwinder *self, uint32_t pid)
{
	tml_symbols_clear(self->symbols, pid);
	return tml_map_set(&self->execs, pid, 1);
}

/** While the kernel loads a program, the user's registers still point into the one that is gone. */
static bool is_stale(struct tml_recorded_unwinder *self, uint32_t pid,
		     const union tml_value *const *fields)
{
	if (tml_likely(!tml_map_get(&self->execs, pid)))
		return false;
	if (fields[TML_FIELD_KERNEL_STACK]->u &&
	    !tml_symbols_is_mapped(self->symbols, pid, fields[TML_FIELD_USER_STACK][1].u))
		return true;
	tml_map_remove(&self->execs, pid);
	return false;
}

bool tml_recorded_unwind(struct tml_recorded_unwinder *self, const union tml_value *const *fields,
			 uint32_t *ret_stack)
{
	const union tml_value *kernel = fields[TML_FIELD_KERNEL_STACK];
	uint64_t user_count = fields[TML_FIELD_USER_STACK]->u;
	uint32_t pid = (uint32_t)fields[TML_FIELD_PID]->u, tid = (uint32_t)fields[TML_FIELD_TID]->u;
	self->chain.addresses.count = 0;
	if (!tml_vec_reserve(&self->chain.addresses, kernel->u + user_count))
		return false;
	add_listed(&self->chain, kernel, TML_DOMAIN_KERNEL);
	if (user_count && !is_stale(self, pid, fields))
		add_user(self, pid, fields);
	*ret_stack = tml_symbols_stack(self->symbols, pid, tid, &self->chain);
	return true;
}

void tml_recorded_unwinder_deinit(struct tml_recorded_unwinder *self)
{
	tml_vec_deinit(&self->chain.addresses);
	tml_map_deinit(&self->execs);
}
