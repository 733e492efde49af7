#include "symbols/symtab.h"

#include "symbols/plt.h"

static void add(struct tml_symtab *symtab, struct tml_areas *areas, struct tml_area area,
		struct tml_symbol symbol)
{
	area.value = (uint32_t)symtab->symbols.count;
	symtab->failed |= !symbol.name || !tml_vec_push(&symtab->symbols, symbol) ||
			  !tml_vec_push(&areas->list, area);
}

static void add_symbol(struct tml_symtab *symtab, Dwfl_Module *module, int index)
{
	GElf_Sym symbol;
	GElf_Addr start;
	GElf_Word section;
	Elf *elf;
	Dwarf_Addr bias;
	const char *name =
		dwfl_module_getsym_info(module, index, &symbol, &start, &section, &elf, &bias);
	// Arm marks the kind of code with names that start with a dollar.
	if (!name || !name[0] || name[0] == '$' || section == SHN_UNDEF)
		return;
	unsigned type = GELF_ST_TYPE(symbol.st_info);
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return;
	struct tml_area area = { start, start + symbol.st_size, .is_open = !symbol.st_size };
	if (area.is_open || type == STT_NOTYPE) {
		GElf_Shdr header;
		if (!gelf_getshdr(elf_getscn(elf, section), &header) ||
		    !(header.sh_flags & SHF_EXECINSTR) ||
		    start - bias - header.sh_addr >= header.sh_size)
			return;
		if (area.is_open)
			area.end = bias + header.sh_addr + header.sh_size;
	}
	add(symtab, &symtab->areas, area,
	    (struct tml_symbol){ name, GELF_ST_BIND(symbol.st_info) });
}

/** In a stripped binary, what follows a symbol with no size may be any function. */
static void doubt_open_areas(struct tml_symtab *symtab)
{
	tml_vec_each(area, &symtab->areas.list) {
		if (area->is_open)
			area->end = area->start;
	}
}

/** Whether there is more than the dynamic linker's table, whose only locals are sections. */
static bool has_full_table(Dwfl_Module *module)
{
	int locals = dwfl_module_getsymtab_first_global(module);
	for (int i = 1; i < locals; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		if (dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL) &&
		    GELF_ST_TYPE(symbol.st_info) != STT_SECTION)
			return true;
	}
	return false;
}

void tml_symtab_read(struct tml_symtab *symtab, const struct tml_binary *binary)
{
	int count = dwfl_module_getsymtab(binary->module);
	for (int i = 1; i < count; i++)
		add_symbol(symtab, binary->module, i);
	if (!has_full_table(binary->module))
		doubt_open_areas(symtab);
	symtab->failed |= !tml_areas_seal(&symtab->areas);

	TML_AUTO(tml_vec_deinit) struct tml_plt plt = { 0 };
	symtab->failed |= !tml_plt_read(binary->elf, &plt);
	tml_vec_each(entry, &plt.entries) {
		const char *target =
			entry->resolver ? tml_symtab_find(symtab, entry->resolver + binary->bias)
					: entry->target;
		const char *name =
			target ? tml_arena_printf(&symtab->arena, "%s@plt", target) : "[plt]";
		struct tml_area area = { entry->start + binary->bias,
					 .end = entry->end + binary->bias };
		add(symtab, &symtab->stubs, area, (struct tml_symbol){ name, STB_LOCAL });
	}
	symtab->failed |= !tml_areas_seal(&symtab->stubs);
}

/** Positive if @p a names an address that both hold better than @p b does. */
static int compare(const struct tml_symtab *symtab, const struct tml_area *a,
		   const struct tml_area *b)
{
	const struct tml_symbol *x = &symtab->symbols.data[a->value];
	const struct tml_symbol *y = &symtab->symbols.data[b->value];
	const int verdicts[] = {
		TML_COMPARE(!a->is_open, !b->is_open),
		TML_COMPARE(a->start, b->start),
		TML_COMPARE(x->binding != STB_WEAK, y->binding != STB_WEAK),
		TML_COMPARE(x->binding == STB_GLOBAL, y->binding == STB_GLOBAL),
		TML_COMPARE(strspn(y->name, "_"), strspn(x->name, "_")),
		TML_COMPARE(strlen(x->name), strlen(y->name)),
	};
	for (size_t i = 0; i < TML_COUNT(verdicts); i++) {
		if (verdicts[i])
			return verdicts[i];
	}
	return TML_COMPARE(b->value, a->value);
}

const char *tml_symtab_find(const struct tml_symtab *symtab, uint64_t address)
{
	const struct tml_area *best = tml_areas_first(&symtab->areas, address);
	for (const struct tml_area *area = best;
	     area && (area = tml_areas_next(&symtab->areas, area, address));) {
		if (compare(symtab, area, best) > 0)
			best = area;
	}
	if (!best)
		best = tml_areas_greatest(&symtab->stubs, address);
	return best ? symtab->symbols.data[best->value].name : NULL;
}

void tml_symtab_deinit(struct tml_symtab *symtab)
{
	tml_areas_deinit(&symtab->areas);
	tml_areas_deinit(&symtab->stubs);
	tml_vec_deinit(&symtab->symbols);
	tml_arena_deinit(&symtab->arena);
}
