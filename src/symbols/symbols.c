// Three things keep a sample cheap. It shares its outer frames with its thread's last stack; each
// other address is most likely among the recent ones; and a module describes an offset only once.
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "symbols/jit.h"
#include "symbols/shortfall.h"
#include "symbols/space.h"

enum {
	RECENT_BITS = 14,
	TRAIL_COUNT = 64,
};

/** The kernel has one too. */
struct process {
	uint32_t pid;
	uint64_t stamp; // no other has it, and it changes with the space
	struct tml_space space;
	struct tml_module *jit;
};

struct recent {
	uint64_t stamp, address;
	struct tml_site *site;
};

struct step {
	uint64_t address;
	enum tml_domain domain;
	uint32_t stack; // that ends here
};

/** The last stack of some thread, from the outermost address in. */
struct trail {
	uint64_t stamp, kernel_stamp;
	TML_VEC(struct step) steps;
};

struct tml_symbols {
	struct tml_profile *profile;
	struct tml_modules modules;
	struct tml_module *kernel_proper, *nowhere;
	struct tml_map processes; // by pid
	struct process kernel;
	uint64_t last_stamp;
	struct trail trails[TRAIL_COUNT];
	struct recent recents[1 << RECENT_BITS];
};

static bool require(struct tml_symbols *self, bool has_memory)
{
	self->profile->stacks.failed |= !has_memory;
	return has_memory;
}

static struct tml_module *module_of(struct tml_symbols *self, enum tml_module_kind kind,
				    const char *path)
{
	return tml_modules_get(&self->modules, kind, path, (struct tml_build_id){ 0 });
}

struct tml_error *tml_symbols_create(struct tml_profile *profile, const struct tml_options *options,
				     struct tml_symbols **ret)
{
	TML_AUTO(tml_symbols_drop) struct tml_symbols *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->profile = profile;
	self->modules.options = options;
	self->modules.namer =
		(struct tml_namer){ &profile->stacks, .no_inline = options->no_inline };
	self->kernel.stamp = ++self->last_stamp;
	self->kernel_proper = module_of(self, TML_MODULE_KERNEL, TML_KERNEL_MODULE);
	self->nowhere = module_of(self, TML_MODULE_NOWHERE, "[unknown]");
	if (!self->kernel_proper || !self->nowhere)
		return tml_error_nomem();
	*ret = TML_TAKE(self);
	return NULL;
}

static void destroy_process(struct process *process)
{
	if (process)
		tml_space_deinit(&process->space);
	free(process);
}

void tml_symbols_destroy(struct tml_symbols *self)
{
	if (!self)
		return;
	for (size_t i = 0; i < self->processes.capacity; i++)
		destroy_process((struct process *)(uintptr_t)self->processes.entries[i].value);
	tml_map_deinit(&self->processes);
	tml_space_deinit(&self->kernel.space);
	for (size_t i = 0; i < TRAIL_COUNT; i++)
		tml_vec_deinit(&self->trails[i].steps);
	tml_modules_deinit(&self->modules);
	free(self);
}

struct tml_error *tml_symbols_finish(struct tml_symbols *self, const char *path)
{
	// A wrong flag is an error, even where it is not needed.
	if (self->modules.options->kallsyms)
		tml_modules_load_kernel(&self->modules);
	TML_TRY(TML_TAKE(self->modules.error));
	if (self->profile->stacks.failed)
		return tml_error_nomem();
	self->profile->unknown_frames += tml_shortfall_warn(&self->modules, path);
	return self->profile->stacks.failed ? tml_error_nomem() : NULL;
}

void tml_symbols_set_kernel(struct tml_symbols *self, const struct tml_kernel_facts *facts)
{
	self->modules.kernel_facts = *facts;
	self->kernel_proper->base = facts->anchor_address;
}

void tml_symbols_expect_names(struct tml_symbols *self)
{
	self->modules.are_names_told = true;
}

/** Finds or adds a process. NULL if memory is short. */
static struct process *process_of(struct tml_symbols *self, uint32_t pid)
{
	struct process *known = tml_map_get_pointer(&self->processes, pid);
	if (tml_likely(known))
		return known;
	TML_AUTO_FREE struct process *process = malloc(sizeof(*process));
	if (!require(self, process && tml_map_set_pointer(&self->processes, pid, process)))
		return NULL;
	*process = (struct process){ pid, .stamp = ++self->last_stamp };
	return TML_TAKE(process);
}

static struct tml_module *jit_of(struct tml_symbols *self, struct process *process)
{
	if (!process->jit) {
		char path[32];
		snprintf(path, sizeof(path), "/tmp/perf-%" PRIu32 ".map", process->pid);
		process->jit = module_of(self, TML_MODULE_JIT, path);
	}
	return process->jit;
}

static uint64_t end_of(const struct tml_mapping *mapping)
{
	return mapping->start + TML_MIN(mapping->size, UINT64_MAX - mapping->start);
}

static void map(struct tml_symbols *self, struct process *process,
		const struct tml_mapping *mapping, struct tml_module *module)
{
	uint64_t end = end_of(mapping);
	if (!module || end == mapping->start)
		return;
	uint64_t offset = module->kind == TML_MODULE_BINARY ? mapping->offset : mapping->start;
	require(self, tml_space_map(&process->space,
				    (struct tml_region){ mapping->start, end, offset, module }));
	process->stamp = ++self->last_stamp;
}

void tml_symbols_map(struct tml_symbols *self, uint32_t pid, const struct tml_mapping *mapping)
{
	struct process *process = process_of(self, pid);
	if (!process)
		return;
	struct tml_module *module;
	if (tml_jit_is_anonymous(mapping->path))
		module = jit_of(self, process);
	else if (strcmp(mapping->path, TML_VDSO) == 0 && mapping->start <= UINT32_MAX)
		module = module_of(self, TML_MODULE_BINARY, "[vdso32]"); // a file of its own
	else
		module = tml_modules_get(&self->modules, TML_MODULE_BINARY, mapping->path,
					 mapping->id);
	map(self, process, mapping, module);
}

void tml_symbols_map_kernel_module(struct tml_symbols *self, const struct tml_mapping *mapping)
{
	struct tml_module *module = module_of(self, TML_MODULE_KERNEL, mapping->path);
	if (module)
		module->base = mapping->start;
	map(self, &self->kernel, mapping, module);
}

void tml_symbols_map_kernel_function(struct tml_symbols *self, const struct tml_mapping *mapping,
				     const char *module)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 };
	tml_buf_printf(&path, "%s\t%s", mapping->path, module);
	const char *string = tml_buf_string(&path);
	if (require(self, !path.failed))
		map(self, &self->kernel, mapping, module_of(self, TML_MODULE_KERNEL_STUB, string));
}

void tml_symbols_add_jit_line(struct tml_symbols *self, uint32_t pid,
			      const struct tml_mapping *mapping)
{
	struct process *process = process_of(self, pid);
	struct tml_module *module = process ? jit_of(self, process) : NULL;
	if (module && !module->is_loaded)
		require(self, tml_listing_add(&module->jit_map, mapping->start, end_of(mapping),
					      mapping->path));
}

void tml_symbols_clear(struct tml_symbols *self, uint32_t pid)
{
	destroy_process(tml_map_get_pointer(&self->processes, pid));
	tml_map_remove(&self->processes, pid);
}

void tml_symbols_fork(struct tml_symbols *self, uint32_t pid, uint32_t parent)
{
	tml_symbols_clear(self, pid);
	const struct process *from = tml_map_get_pointer(&self->processes, parent);
	struct process *to = from ? process_of(self, pid) : NULL;
	if (to)
		to->space = tml_space_copy(&from->space);
}

bool tml_symbols_is_mapped(const struct tml_symbols *self, uint32_t pid, uint64_t address)
{
	const struct process *process = tml_map_get_pointer(&self->processes, pid);
	return process && tml_space_find(&process->space, address);
}

static struct tml_site *locate(struct tml_symbols *self, struct process *process, uint64_t address)
{
	bool is_kernel = process == &self->kernel;
	const struct tml_region *region = tml_space_find(&process->space, address);
	struct tml_module *module = region	? region->module
				    : is_kernel ? self->kernel_proper
						: self->nowhere;
	uint64_t offset = region ? address - region->start + region->offset : address;
	struct tml_site *site = tml_modules_known_site(&self->modules, module, offset);
	// A map also lists code in a stripped runtime, and what a child added to its parent's
	// memory.
	if (!site && !is_kernel && jit_of(self, process))
		site = tml_modules_known_site(&self->modules, process->jit, address);
	return site ? site : tml_modules_unknown_site(&self->modules, module, offset);
}

/** NULL if memory is short. */
static inline struct tml_site *site_of(struct tml_symbols *self, struct process *process,
				       struct tml_address address)
{
	if (tml_unlikely(address.domain == TML_DOMAIN_FOREIGN))
		return tml_modules_unknown_site(&self->modules, self->nowhere, address.value);
	if (address.domain == TML_DOMAIN_KERNEL)
		process = &self->kernel;
	uint64_t hash = (address.value + (process->stamp << 24)) * 0x9e3779b97f4a7c15;
	struct recent *recent = &self->recents[hash >> (64 - RECENT_BITS)];
	if (tml_unlikely(recent->address != address.value || recent->stamp != process->stamp))
		*recent = (struct recent){ process->stamp, address.value,
					   locate(self, process, address.value) };
	return recent->site;
}

uint32_t tml_symbols_stack(struct tml_symbols *self, uint32_t pid, uint32_t tid,
			   const struct tml_chain *chain)
{
	struct process *process = process_of(self, pid);
	struct trail *trail = &self->trails[tid % TRAIL_COUNT];
	size_t count = chain->addresses.count;
	if (!process || !require(self, tml_vec_reserve(&trail->steps, count)))
		return 0;
	bool is_valid = trail->stamp == process->stamp && trail->kernel_stamp == self->kernel.stamp;
	size_t depth = 0, most = is_valid ? TML_MIN(trail->steps.count, count) : 0;
	const struct tml_address *addresses = chain->addresses.data;
	struct step *steps = trail->steps.data;
	while (depth < most && steps[depth].address == addresses[count - 1 - depth].value &&
	       steps[depth].domain == addresses[count - 1 - depth].domain)
		depth++;

	uint32_t stack = depth ? steps[depth - 1].stack : 0;
	for (; depth < count; depth++) {
		struct tml_address address = addresses[count - 1 - depth];
		const struct tml_site *site = site_of(self, process, address);
		for (uint32_t i = 0; site && i < site->frame_count; i++)
			stack = tml_stacks_push(&self->profile->stacks, stack, site->frames[i]);
		steps[depth] = (struct step){ address.value, address.domain, stack };
	}
	trail->steps.count = count;
	trail->stamp = process->stamp;
	trail->kernel_stamp = self->kernel.stamp;
	return stack;
}

bool tml_symbols_unwind(struct tml_symbols *self, uint32_t pid, const struct tml_snapshot *snapshot,
			struct tml_chain *chain)
{
	struct process *process = process_of(self, pid);
	struct tml_unwinder unwinder;
	tml_unwinder_init(&unwinder, snapshot);
	struct tml_address address = { unwinder.registers.pc, TML_DOMAIN_USER };
	for (size_t depth = 0; process && depth < TML_MAX_UNWOUND_FRAMES; depth++) {
		struct tml_site *site = site_of(self, process, address);
		if (!site || !require(self, tml_vec_push(&chain->addresses, address)))
			break;
		const struct tml_cfi_rule *rule =
			tml_modules_rule(&self->modules, site, unwinder.registers.arch);
		if (!tml_unwinder_step(&unwinder, rule))
			return !rule || !unwinder.is_beyond_copy;
		address.value = unwinder.registers.pc - !tml_cfi_rule_is_signal(rule);
		// What passed for a frame pointer may have been any number.
		if (!rule && !tml_space_find(&process->space, address.value))
			break;
	}
	return true;
}

void tml_symbols_add_link(struct tml_symbols *self, uint32_t pid,
			  const struct tml_registers *registers, struct tml_chain *chain)
{
	size_t user = tml_chain_first_user(chain), count = chain->addresses.count;
	if (registers->arch != TML_ARCH_ARM64 || user == count)
		return;
	struct tml_snapshot snapshot = { .registers = *registers };
	snapshot.registers.pc = chain->addresses.data[user].value;
	tml_symbols_unwind(self, pid, &snapshot, chain);
	bool has_caller = chain->addresses.count >= count + 2;
	chain->addresses.count = count;
	if (!has_caller)
		return;
	struct tml_address caller = chain->addresses.data[count + 1],
			   *place = &chain->addresses.data[user + 1];
	if (user + 1 < count && place->value == caller.value)
		return;
	memmove(place + 1, place, (count - user - 1) * sizeof(*place));
	*place = caller;
	chain->addresses.count++;
}

static void warn_of_callers(const struct tml_monitor *monitor, const char *path, uint64_t count,
			    const char *cause)
{
	if (count)
		tml_warn(monitor, "%s: callers are missing from %s stack%s, since %s", path,
			 tml_count_label(count).text, tml_plural(count), cause);
}

void tml_missing_callers_warn(const struct tml_missing_callers *missing, const char *path,
			      const struct tml_monitor *monitor)
{
	warn_of_callers(
		monitor, path, missing->beyond_copy,
		"too little of the stack was copied; record with '--call-graph dwarf,65528'");
	warn_of_callers(monitor, path, missing->foreign_arch,
			"only x86-64 and arm64 code can be unwound; record with '--call-graph fp'");
	warn_of_callers(monitor, path, missing->deferred,
			"deferred call chains are not read; record without 'defer'");
}
