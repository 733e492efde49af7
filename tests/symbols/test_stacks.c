/** Whatever is remembered of earlier stacks, each address is named by what is mapped there now. */
#include <inttypes.h>

#include "support/folder.h"
#include "symbols/symbols.h"

enum {
	PROCESSES = 3,
	KERNEL = PROCESSES,
	PAGES = 3,
	PAGE_SIZE = 0x1000,
	MAX_DEPTH = 4,
};

struct world {
	struct tml_symbols *symbols;
	uint64_t seed;
	unsigned modules[PROCESSES + 1][PAGES]; // their numbers, or 0
};

static void map_page(struct world *world, uint32_t pid, unsigned number)
{
	char path[16];
	snprintf(path, sizeof(path), "/%u", number);
	uint64_t page = random_below(&world->seed, PAGES);
	struct tml_mapping mapping = { page * PAGE_SIZE, PAGE_SIZE, .path = path };
	if (pid == KERNEL)
		tml_symbols_map_kernel_function(world->symbols, &mapping, TML_KERNEL_MODULE);
	else
		tml_symbols_map(world->symbols, pid, &mapping);
	world->modules[pid][page] = number;
}

static void change(struct world *world, unsigned number)
{
	uint32_t pid = (uint32_t)random_below(&world->seed, PROCESSES + 1);
	uint32_t parent = (pid + 1) % PROCESSES;
	uint64_t action = pid == KERNEL ? 2 : random_below(&world->seed, 8);
	if (action == 0) {
		tml_symbols_clear(world->symbols, pid);
		memset(world->modules[pid], 0, sizeof(world->modules[pid]));
	} else if (action == 1) {
		tml_symbols_fork(world->symbols, pid, parent);
		memcpy(world->modules[pid], world->modules[parent], sizeof(world->modules[pid]));
	} else {
		map_page(world, pid, number);
	}
}

static void put_name(const struct world *world, uint32_t pid, struct tml_address address,
		     struct tml_buf *buf)
{
	bool is_kernel = address.domain == TML_DOMAIN_KERNEL;
	unsigned module = world->modules[is_kernel ? KERNEL : pid][address.value / PAGE_SIZE];
	if (module)
		tml_buf_printf(buf, is_kernel ? "/%u" : "%u+0x1", module);
	else if (is_kernel)
		tml_buf_printf(buf, TML_KERNEL_MODULE "+0x%" PRIx64, address.value);
	else
		tml_buf_puts(buf, "[unknown]");
}

static void check_sample(struct world *world, const struct tml_stacks *stacks)
{
	struct tml_address addresses[MAX_DEPTH];
	struct tml_chain chain = { { addresses, random_below(&world->seed, MAX_DEPTH + 1), 0 } };
	tml_vec_each(address, &chain.addresses) {
		address->value = random_below(&world->seed, PAGES) * PAGE_SIZE + 1;
		address->domain =
			random_below(&world->seed, 3) ? TML_DOMAIN_USER : TML_DOMAIN_KERNEL;
	}
	uint32_t pid = (uint32_t)random_below(&world->seed, PROCESSES);
	uint32_t stack = tml_symbols_stack(world->symbols, pid, pid % 2, &chain);
	tml_vec_each(address, &chain.addresses) {
		TML_AUTO(tml_buf_deinit) struct tml_buf wanted = { 0 };
		put_name(world, pid, *address, &wanted);
		uint32_t name = tml_stacks_function(stacks, tml_stacks_leaf(stacks, stack))->name;
		assert_string_equal(tml_stacks_name(stacks, name).data, tml_buf_string(&wanted));
		stack = tml_stacks_node(stacks, stack).caller;
	}
	assert_int_equal(stack, 0);
}

static void stacks_follow_mappings_forks_and_execs(void **state)
{
	const struct tml_options options = { .symfs = *state };
	TML_AUTO(tml_profile_deinit) struct tml_profile profile = TML_EMPTY_PROFILE;
	TML_AUTO(tml_symbols_drop) struct tml_symbols *symbols = NULL;
	assert_ok(tml_symbols_create(&profile, &options, &symbols));
	struct world world = { symbols, .seed = 1 };
	for (unsigned number = 1; number <= 2000; number++) {
		for (uint64_t left = random_below(&world.seed, 20); left; left--)
			check_sample(&world, &profile.stacks);
		change(&world, number);
	}
	assert_ok(tml_symbols_finish(symbols, "recording"));
}

int main(void)
{
	const struct CMUnitTest tests[] = { test_in_folder(
		stacks_follow_mappings_forks_and_execs) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
