#include "record/sample/registers.h"

/** The kernel has ax, bx, cx, dx, si, di, bp, sp and ip, and after a gap r8 to r15. */
static const struct tml_register_set x86_64 = {
	.kernel_mask = 0xff01ff,
	.dwarf_mask = 0xffff,
	.places = (const uint8_t[]){ 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16 },
	.pc_place = 8,
};

/** Both have x0 to x30 and then sp. */
static const struct tml_register_set arm64 = {
	.kernel_mask = 0x1ffffffff,
	.dwarf_mask = UINT32_MAX,
	.places =
		(const uint8_t[]){ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
				   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
	.pc_place = 32,
};

static const struct tml_register_set arm64_link = {
	.kernel_mask = 1 << 30,
	.dwarf_mask = 1 << 30,
	.places = (const uint8_t[]){ 0 },
};

const struct tml_register_set *tml_registers_for_unwinding(const char *machine)
{
	if (strcmp(machine, "x86_64") == 0)
		return &x86_64;
	return strcmp(machine, "aarch64") == 0 ? &arm64 : NULL;
}

const struct tml_register_set *tml_registers_for_frames(const char *machine)
{
	return strcmp(machine, "aarch64") == 0 ? &arm64_link : NULL;
}
