// A stub is named by the slot that it jumps through. Its position tells nothing for sure, since
// linkers order and size stubs as they like.
#include "symbols/plt.h"

#include "base/bytes.h"
#include "base/map.h"
#include "base/text.h"

struct reader {
	Elf *elf;
	unsigned machine;
	struct tml_plt targets; // with no ranges
	struct tml_map by_slot; // indexes in that, plus one
	bool failed;
};

static void read_relocations(struct reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *symbols = elf_getscn(reader->elf, header->sh_link);
	GElf_Shdr symbols_header = { 0 };
	gelf_getshdr(symbols, &symbols_header);
	Elf_Data *data = elf_getdata(section, NULL), *symbols_data = elf_getdata(symbols, NULL);
	uint64_t indirect = reader->machine == EM_X86_64 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE;
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		struct tml_plt_entry target = { 0 };
		int index = (int)GELF_R_SYM(relocation.r_info);
		GElf_Sym symbol;
		if (index && gelf_getsym(symbols_data, index, &symbol))
			target.target =
				elf_strptr(reader->elf, symbols_header.sh_link, symbol.st_name);
		else if (GELF_R_TYPE(relocation.r_info) == indirect)
			target.resolver = (uint64_t)relocation.r_addend;
		else
			continue;
		reader->failed |= !tml_vec_push(&reader->targets.entries, target) ||
				  !tml_map_set(&reader->by_slot, relocation.r_offset,
					       reader->targets.entries.count);
	}
}

/** [endbr64] [bnd] jmp *slot(%rip) */
static uint64_t x86_64_slot(const uint8_t *code, size_t size, uint64_t address)
{
	size_t at = size >= 16 && memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
	at += code[at] == 0xf2;
	if (code[at] != 0xff || code[at + 1] != 0x25)
		return 0;
	return address + at + 6 + (uint64_t)(int32_t)tml_le32(code + at + 2);
}

/** [bti c;] adrp x16, page; ldr x17, [x16, offset] */
static uint64_t arm64_slot(const uint8_t *code, size_t size, uint64_t address)
{
	size_t at = size >= 16 && tml_le32(code) == 0xd503245f ? 4 : 0;
	uint32_t adrp = tml_le32(code + at), ldr = tml_le32(code + at + 4);
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), sign = 1 << 20;
	return (((address + at) >> 12) + (pages ^ sign) - sign) * 4096 + (ldr >> 10 & 0xfff) * 8;
}

static void read_stubs(struct reader *reader, Elf_Scn *section, const GElf_Shdr *header,
		       struct tml_plt *plt)
{
	enum {
		STEP = 8 // every stub is a multiple of this
	};
	uint64_t end = header->sh_addr + header->sh_size;
	reader->failed |=
		!tml_vec_push(&plt->entries, (struct tml_plt_entry){ header->sh_addr, .end = end });
	size_t first = plt->entries.count;
	const Elf_Data *data = elf_getdata(section, NULL);
	for (size_t at = 0; data && data->d_buf && at + STEP <= data->d_size; at += STEP) {
		uint64_t address = header->sh_addr + at;
		uint64_t slot = (reader->machine == EM_X86_64 ? x86_64_slot : arm64_slot)(
			(const uint8_t *)data->d_buf + at, data->d_size - at, address);
		uint64_t id = tml_map_get(&reader->by_slot, slot);
		if (!id)
			continue;
		if (plt->entries.count > first)
			plt->entries.data[plt->entries.count - 1].end = address;
		struct tml_plt_entry entry = reader->targets.entries.data[id - 1];
		entry.start = address;
		entry.end = end;
		reader->failed |= !tml_vec_push(&plt->entries, entry);
	}
}

bool tml_plt_read(Elf *elf, struct tml_plt *ret)
{
	GElf_Ehdr file;
	size_t names;
	if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names) < 0)
		return true;
	struct reader reader = { .elf = elf, .machine = file.e_machine };
	bool is_known = file.e_machine == EM_X86_64 || file.e_machine == EM_AARCH64;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; is_known && (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			read_relocations(&reader, section, &header);
	}
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;
		if (name && (tml_after_prefix(name, ".plt") || strcmp(name, ".iplt") == 0))
			read_stubs(&reader, section, &header, ret);
	}
	tml_vec_deinit(&reader.targets.entries);
	tml_map_deinit(&reader.by_slot);
	return !reader.failed;
}
