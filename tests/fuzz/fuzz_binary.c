/** The input is an ELF file. Addresses all over its code are named, and unwound from. */
#include "fuzz/files.h"
#include "symbols/module.h"

enum {
	SITE_COUNT = 48, // in each segment of code
	MOST_SEGMENTS = 8,
	STACK_ADDRESS = 0x7000,
};

static void unwind(const struct tml_cfi_rule *rule, enum tml_arch arch, uint64_t pc)
{
	uint64_t stack[16];
	struct tml_snapshot snapshot = { { arch, UINT32_MAX, .pc = pc },
					 { (const char *)stack, sizeof(stack) } };
	for (size_t i = 0; i < TML_COUNT(stack); i++)
		stack[i] = STACK_ADDRESS + 16 * (i + 1);
	for (size_t i = 0; i < TML_MAX_REGISTERS; i++)
		snapshot.registers.values[i] = STACK_ADDRESS;
	struct tml_unwinder unwinder;
	tml_unwinder_init(&unwinder, &snapshot);
	if (tml_unwinder_step(&unwinder, rule))
		tml_unwinder_step(&unwinder, rule);
}

static void visit(struct tml_modules *modules, struct tml_module *module, uint64_t offset)
{
	struct tml_site *site = tml_modules_known_site(modules, module, offset);
	if (!site)
		site = tml_modules_unknown_site(modules, module, offset);
	require(site && site->frame_count);
	for (size_t i = 0; i < site->frame_count; i++)
		require(site->frames[i] &&
			site->frames[i] <= modules->namer.stacks->frames.texts.count);
	// The recording says which it is, whatever the file does.
	enum tml_arch arch = offset / 8 % 2 ? TML_ARCH_ARM64 : TML_ARCH_X86_64;
	unwind(tml_modules_rule(modules, site, arch), arch, offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	unsetenv("DEBUGINFOD_URLS");
	put_file("a.so", input_text(data, size));
	const struct tml_options options = { .symfs = own_folder(), .no_inline = size % 4 == 1 };
	TML_AUTO(tml_stacks_deinit) struct tml_stacks stacks = { 0 };
	TML_AUTO(tml_modules_deinit)
	struct tml_modules modules = { &options, .namer.stacks = &stacks };
	struct tml_module *module =
		tml_modules_get(&modules, TML_MODULE_BINARY, "/a.so", (struct tml_build_id){ 0 });
	visit(&modules, module, 0);
	const struct tml_binary *binary = &module->file->binary;
	for (size_t i = 0; i < TML_MIN(binary->segments.count, (size_t)MOST_SEGMENTS); i++) {
		const GElf_Phdr *segment = &binary->segments.data[i];
		for (size_t k = 0; segment->p_flags & PF_X && k < SITE_COUNT; k++)
			visit(&modules, module,
			      segment->p_offset + segment->p_filesz * k / SITE_COUNT);
	}
	require(!stacks.failed);
	return 0;
}
