#include "read/perf/chain.h"

/** A cookie follows it, in place of the user's addresses. Older kernel headers lack it. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

enum {
	WORD = sizeof(uint64_t),
	X86_IP = 8,
	ARM64_PC = 32,
	NO_NUMBER = 0xff,
};

/** DWARF's numbers for perf's registers: ax to sp, ip, flags, six segments, and r8 to r15. */
static const uint8_t x86_64_numbers[] = {
	0,	   3,	      2,	 1,	    4,	       5,	  6,	     7,
	NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER,
	8,	   9,	      10,	 11,	    12,	       13,	  14,	     15,
};

/** There is always room: see tml_perf_chainer_run(). */
static void add(struct tml_chain *chain, uint64_t value, enum tml_domain domain)
{
	chain->addresses.data[chain->addresses.count++] = (struct tml_address){ value, domain };
}

static enum tml_domain domain_of(unsigned mode)
{
	switch (mode) {
	case PERF_RECORD_MISC_KERNEL:
		return TML_DOMAIN_KERNEL;
	case PERF_RECORD_MISC_USER:
	case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
		return TML_DOMAIN_USER;
	default:
		return TML_DOMAIN_FOREIGN;
	}
}

/** Each context starts with the address at which it was stopped. Return addresses follow that. */
static void add_recorded(struct tml_perf_chainer *self, struct tml_text words,
			 enum tml_domain domain)
{
	bool is_return = false;
	for (size_t at = 0; at < words.size; at += WORD) {
		uint64_t value = tml_le64(words.data + at);
		if (tml_likely(value < PERF_CONTEXT_MAX)) {
			add(&self->chain, value - (is_return && value), domain);
			is_return = true;
		} else if (value == CONTEXT_USER_DEFERRED) {
			self->missing.deferred++;
			return;
		} else if (value == PERF_CONTEXT_USER || value == PERF_CONTEXT_KERNEL) {
			domain = value == PERF_CONTEXT_USER ? TML_DOMAIN_USER : TML_DOMAIN_KERNEL;
			is_return = false;
		} else if (value % 32 == 0) { // as every marker is; any other is a stray value
			domain = TML_DOMAIN_FOREIGN;
		}
	}
}

/** The processor kept a stack of the user's calls, the latest first. */
static void add_branches(struct tml_chain *chain, struct tml_text branches)
{
	size_t user = tml_chain_first_user(chain);
	if (user < chain->addresses.count)
		chain->addresses.count = user + 1;
	else
		add(chain, tml_le64(branches.data + WORD), TML_DOMAIN_USER);
	for (size_t at = 0; at < branches.size; at += TML_PERF_BRANCH_SIZE)
		add(chain, tml_le64(branches.data + at), TML_DOMAIN_USER);
}

/** A file whose writer was killed names no machine, but each has its own set of registers. */
static bool find_arch(const struct tml_perf_header *header, uint64_t mask, enum tml_arch *ret)
{
	const char *arch = header->arch;
	if (!arch)
		arch = mask == 0xff0fff ? "x86_64" : (uint32_t)mask == UINT32_MAX ? "aarch64" : "";
	*ret = strcmp(arch, "x86_64") == 0 ? TML_ARCH_X86_64 : TML_ARCH_ARM64;
	return *ret == TML_ARCH_X86_64 || strcmp(arch, "aarch64") == 0 ||
	       strcmp(arch, "arm64") == 0;
}

static bool take_snapshot(const struct tml_perf_header *header, const struct tml_perf_event *event,
			  const struct tml_perf_sample *sample, struct tml_snapshot *ret)
{
	*ret = (struct tml_snapshot){ .stack = sample->stack };
	struct tml_registers *registers = &ret->registers;
	if (sample->abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !find_arch(header, event->user_registers, &registers->arch))
		return false;
	bool is_x86 = registers->arch == TML_ARCH_X86_64;
	const char *next = sample->registers.data;
	for (uint64_t left = event->user_registers; left; left &= left - 1, next += WORD) {
		unsigned index = (unsigned)__builtin_ctzll(left), number = index;
		if (is_x86)
			number = index < TML_COUNT(x86_64_numbers) ? x86_64_numbers[index]
								   : NO_NUMBER;
		if (index == (is_x86 ? X86_IP : ARM64_PC))
			registers->pc = tml_le64(next);
		if (number < TML_MAX_REGISTERS) {
			registers->values[number] = tml_le64(next);
			registers->known |= UINT32_C(1) << number;
		}
	}
	return true;
}

static void add_unwound(struct tml_perf_chainer *self, const struct tml_perf_event *event,
			const struct tml_perf_sample *sample)
{
	struct tml_snapshot snapshot;
	if (!take_snapshot(self->header, event, sample, &snapshot))
		self->missing.foreign_arch++;
	else if (snapshot.registers.pc)
		self->missing.beyond_copy +=
			!tml_symbols_unwind(self->symbols, sample->pid, &snapshot, &self->chain);
}

static void add_link_register(struct tml_perf_chainer *self, const struct tml_perf_event *event,
			      const struct tml_perf_sample *sample)
{
	struct tml_snapshot snapshot;
	if (take_snapshot(self->header, event, sample, &snapshot))
		tml_symbols_add_link(self->symbols, sample->pid, &snapshot.registers, &self->chain);
}

/** A precise event knows its place better than its chain does, and a chain may lack the kernel. */
static bool set_leaf(struct tml_chain *chain, struct tml_address leaf)
{
	size_t count = chain->addresses.count;
	if (!count || chain->addresses.data[0].domain != leaf.domain) {
		if (!tml_vec_push(&chain->addresses, leaf))
			return false;
		memmove(chain->addresses.data + 1, chain->addresses.data, count * sizeof(leaf));
	}
	chain->addresses.data[0] = leaf;
	return true;
}

bool tml_perf_chainer_run(struct tml_perf_chainer *self, const struct tml_perf_event *event,
			  const struct tml_perf_sample *sample)
{
	struct tml_chain *chain = &self->chain;
	chain->addresses.count = 0;
	if (!tml_vec_reserve(&chain->addresses,
			     (sample->chain.size + sample->branches.size) / WORD + 1))
		return false;
	struct tml_address leaf = { sample->ip, domain_of(sample->mode) };
	add_recorded(self, sample->chain, leaf.domain);
	if (sample->branches.size && event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) {
		add_branches(chain, sample->branches);
	} else if (sample->registers.size) {
		if (tml_chain_first_user(chain) < chain->addresses.count)
			add_link_register(self, event, sample);
		else if (event->sample_type & PERF_SAMPLE_STACK_USER)
			add_unwound(self, event, sample);
	}
	return !(event->sample_type & PERF_SAMPLE_IP) || set_leaf(chain, leaf);
}

void tml_perf_chainer_deinit(struct tml_perf_chainer *self)
{
	tml_vec_deinit(&self->chain.addresses);
}
